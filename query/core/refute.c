#include "query/core/refute.h"

#include "query/dump/addresses.h"

static enum return_site judge_in_build(struct symq_space *space, const struct location *frame, struct space_hit *hit)
{
	if (frame->role != ROLE_RETURN || (frame->is_unreliable && !frame->state->follows_no_call) ||
	    space_find(space, frame->address - 1, hit) == SYMQ_ERROR || !has_one_build(hit) ||
	    image_evidence(hit->mapping->image, hit->placement->target) & WHOLE_FILE_EVIDENCE)
		return RETURN_UNCHECKED;
	return judge_return(hit->placement->target->index, hit->key + 1);
}

bool refute_one_build(struct symq_space *space, const struct crash *crash)
{
	struct space_hit hit;

	vector_each (stack, &crash->stacks)
		vector_each (frame, &stack->locations) {
			enum return_site site = judge_in_build(space, frame, &hit);

			if (site == RETURN_AFTER_CALL)
				image_candidate(hit.mapping->image, hit.placement->target)->evidence |= EVIDENCE_CALLS;
			if (site != RETURN_WITHOUT_CALL)
				continue;
			refute(image_candidate(hit.mapping->image, hit.placement->target), NO_CALL);
			image_unplace_refuted(hit.mapping->image);
			return true;
		}
	return false;
}
