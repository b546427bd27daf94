/* Where a build must have been loaded, for the frames of one crash to fit it. */
#pragma once

#include "query/trial/user_trial.h"

struct bias_estimate {
	uint64_t bias;
	int score;         /* roughly how many bits of coincidence it would take to fit so well by chance */
	bool is_found;     /* one bias fits better than any other */
	bool is_misplaced; /* the build has a function that a frame names, but at no bias could it hold that frame */
};

/*
 * A frame with a module is taken to be in this build, and one without may be anywhere. Some frames may be placed
 * already. `is_suggested` says that the log or the user names this build. Then it is worth trying its link
 * addresses, and every page for a frame without a name. False on an error.
 */
bool estimate_bias(struct targets *targets, struct target *build, const frame_list *frames, bool is_suggested,
		   struct bias_estimate *estimate);
