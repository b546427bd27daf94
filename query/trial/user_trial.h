/* A crash in user space, in which every frame speaks for or against each build that its file may be. */
#pragma once

#include "query/crash/function_roles.h"
#include "query/crash/location.h"
#include "query/crash/returns.h"

struct crash_frame {
	struct location *location;
	struct image *file;
	enum return_site *sites; /* for each of the file's candidates */
	bool is_ordinary;        /* some build shows that the next frame was not interrupted */
	bool is_exact;           /* set with its resolution: it is no return address */
};

struct user_trial {
	struct symq_space *space;
	VECTOR(struct crash_frame) frames; /* in the log's order */
};

/* Once the frames have been added. */
void trial_begin(struct user_trial *trial, struct scope *scope);
/* Loads the space with the files that the frames name, and weighs their builds. An error is a frame's resolution. */
void trial_weigh(struct user_trial *trial);
void trial_deinit(struct user_trial *trial);

/* The frame that this one called or was interrupted by; NULL for a stack's first. */
const struct crash_frame *inner_frame(const struct user_trial *trial, const struct crash_frame *frame);

static inline bool needs_placing(const struct location *frame)
{
	return (frame->kind == USER_ADDRESS || !frame->module) && !frame->resolution;
}
