/* What is worked out from a resolved crash, for its text, its JSON and its group. */
#pragma once

#include "query/cause/cause.h"
#include "query/crash/crash.h"
#include "query/crash/resolution.h"
#include "query/dump/dump.h"
#include "query/output/output.h"
#include "query/report/signature.h"
#include "query/values/frame.h"

/* An object that some frame is in. */
struct seen_build {
	struct target *target; /* NULL if the build that ran is not indexed */
	/* What the crash itself says of it. With a target, only the name may be set; without, it always is. */
	const char *name, *build_id, *release;
	const struct location *frame; /* the first that is in it */
	unsigned evidence;
	bool is_in_crashed_stack;
	bool has_other_build; /* which is indexed, and was refused */
};

bool is_same_build(const struct seen_build *a, const struct seen_build *b);

/* It points into its crash. */
struct report {
	const char *file;
	const struct crash *crash;
	struct scene scene;
	struct cause cause; /* empty for a group, which does not need it */
	struct signature signature;
	const struct location *culprit; /* the frame that the signature starts with; may be NULL */
	size_t culprit_depth;           /* which of its functions, from 0: inlined ones, then tail calls */
	uint64_t fault_address;         /* at run time, or else in the build; 0 if unknown */
	bool is_kernel;
	VECTOR(struct seen_build) builds;
};

/* `dump` is NULL for a log. */
void report_init(struct report *report, const char *file, const struct crash *crash, const struct dump *dump);
void report_deinit(struct report *report);

/* NULL if nothing has crashed. */
static inline const char *report_signature(const struct report *report)
{
	return report->crash->is_snapshot ? NULL : report->signature.words.items;
}

/* Whether a fault, signal or interrupt stopped the frame, which is then not waiting for a call to return. */
static inline bool was_stopped(const struct location *location)
{
	return !location->resolution->is_return && !location->resolution->is_pointer && !location->is_moved_back;
}

/* NULL unless the location has an answer from a build that fits. */
static inline const struct answer *first_fitting(const struct location *location)
{
	const struct answers *answers = &location->resolution->answers;

	return answers->list.count && !answers->list.items->mismatch && !location->resolution->error
		       ? answers->list.items
		       : NULL;
}

/* The same, if it has no other. */
static inline const struct answer *only_answer(const struct location *location)
{
	return location->resolution->answers.list.count == 1 ? first_fitting(location) : NULL;
}

/* As its build is called if any frame of the report has one, else as the crash names it; NULL if it does not. */
const char *object_name(const struct report *report, const struct location *location);

/* Each returns false if it met a damaged index, which it marks in the output. */
bool put_text_report(struct output *output, const struct report *report);
bool put_json_report(struct output *output, const struct report *report);

/* A build as one line of text without its end, and as the fields of a JSON object. */
void put_text_build(text *buffer, const struct seen_build *build);
void put_json_build(text *buffer, const struct seen_build *build);
