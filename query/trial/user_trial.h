/* A crash in user space, in which every frame speaks for or against each build that its file may be. */
#pragma once

#include "query/resolve/resolve.h"
#include "query/trial/frame_code.h"

/* One build, as the file of some frames. */
struct candidate_build {
	struct target *build;
	unsigned evidence;
	const char *contradiction; /* the first; NULL if there is none */
	size_t calls, non_calls;   /* how many frames do and do not follow a call */
	uint64_t checked_up_to;    /* the highest link address at which a frame has agreed */
	bool starts_without_call;  /* a stack's first frame should follow a call, and does not */
	bool has_excused_frame;    /* a frame follows no call, but may be a fault's or a coroutine's */
};

/* The kinds of evidence that speak for all of a file, and not only for the places that frames have. */
#define WHOLE_FILE_EVIDENCE (EVIDENCE_BUILD_ID | EVIDENCE_VERSION | EVIDENCE_CODE)

/* A file that frames name. */
struct crash_file {
	const struct location *first; /* its first frame, which has its name and build ID */
	VECTOR(struct candidate_build) candidates;
	char *error; /* in finding or reading its builds; usually NULL */
};

struct crash_frame {
	struct location *location;
	size_t file;              /* of the trial's */
	struct frame_code *codes; /* for each of the file's candidates */
	bool is_ordinary;         /* some build shows that the next frame was not interrupted */
	bool is_exact;            /* set with its resolution: it is no return address */
};

struct user_trial {
	struct resolver *resolver;
	VECTOR(struct crash_file) files;
	VECTOR(struct crash_frame) frames;
};

/* Frames are added in the log's order. */
void trial_add_frame(struct user_trial *trial, struct location *location);
/* Settles each candidate's evidence and contradiction, and drops those that the evidence has passed over. */
void trial_weigh(struct user_trial *trial);
void trial_deinit(struct user_trial *trial);

/* The frame that this one called or was interrupted by; NULL for a stack's first. */
const struct crash_frame *inner_frame(const struct user_trial *trial, const struct crash_frame *frame);
