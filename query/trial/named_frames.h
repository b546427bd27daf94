/* Frames of the form name+offset/size [module], against indexed builds. Each function returns false on an error. */
#pragma once

#include "query/crash/function_roles.h"
#include "query/crash/location.h"
#include "query/crash/returns.h"
#include "query/resolve/resolve.h"

/* Whether an indexed file should have the frame: BPF programs and trampolines are made at run time. */
bool is_in_a_file(const struct location *location);

/* Whether the frame speaks for or against a kernel. One that was answered from elsewhere does not. */
static inline bool is_on_trial(const struct location *location)
{
	return is_in_a_file(location) && !location->resolution;
}

static inline bool may_lack_module(const struct location *frame)
{
	return is_on_trial(frame) && !frame->has_size && !frame->module;
}

/* crash prints `f at ADDRESS`. */
static inline bool lacks_offset(const struct location *frame)
{
	return frame->kind == KERNEL_ADDRESS && frame->name;
}

static inline bool is_incomplete(const struct location *frame)
{
	return !frame->has_size && (lacks_offset(frame) || may_lack_module(frame));
}

/* A frame's offset, as one build would have it. */
struct offset_estimate {
	uint64_t offset, key, slide;
	unsigned count; /* of the places that fit */
	bool has_name;
};

/* Of the places in the function that have the address's low bits, a known slide picks one, or else a call does. */
bool estimate_offset(const struct symq_index *index, const struct location *frame, const uint64_t *slide,
		     struct offset_estimate *estimate);
/* Appends at least a mismatch, unless the frame may be in code that the build need not have. */
bool answer_frame(struct targets *targets, struct target *build, const struct location *frame, bool is_return,
		  struct answers *answers);
/* As answer_frame(), when only the name and size are on trial. Replaces the answers. */
bool try_frame(struct targets *targets, struct target *build, const struct location *frame, struct answers *answers);

/* After try_frame(), which leaves a mismatch only where nothing fits. */
static inline bool is_misfit(const struct answers *answers)
{
	return answers->list.count && answers->list.items->mismatch;
}
