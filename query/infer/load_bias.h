/* Where a build must have been loaded, for the frames of one crash to fit it. */
#pragma once

#include "query/crash/location.h"
#include "query/scope/targets.h"

struct bias_estimate {
	uint64_t bias;
	int score;         /* roughly how many bits of coincidence it would take to fit so well by chance */
	bool is_found;     /* one bias fits better than any other */
	bool is_misplaced; /* the build has a function that a frame names, but at no bias could it hold that frame */
};

/*
 * A frame with a module is taken to be in this build, and one without may be anywhere. Some frames may be placed
 * already. With `is_likely` false, only the linker's names are tried. False on an error.
 */
bool estimate_bias(struct targets *targets, struct target *build, const frame_list *frames, bool is_likely,
		   struct bias_estimate *estimate);

static inline bool needs_placing(const struct location *frame)
{
	return (frame->kind == USER_ADDRESS || (frame->kind == USER_SYMBOL && !frame->module)) && !frame->resolution;
}
