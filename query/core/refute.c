#include "query/core/refute.h"

#include "query/dump/addresses.h"

/* A coroutine's first return address and a stray function pointer look like this, and say nothing of the build. */
static bool may_start_function(const struct architecture *architecture, const struct symq_index *index, uint64_t key)
{
	struct unwind_rule entry;
	struct unwind_rule rule;

	rule_at_entry(architecture, &entry);
	return index_unwind_rule(index, key, &rule) != SYMQ_FOUND ||
	       (rule.count <= entry.count && rule.clauses[0].offset == entry.clauses[0].offset);
}

static enum verdict judge_frame(struct symq_space *space, const struct architecture *architecture,
				const struct location *frame, struct space_hit *hit)
{
	if (frame->role != ROLE_RETURN || frame->is_unreliable ||
	    space_find(space, frame->address - 1, hit) == SYMQ_ERROR || !has_one_build(hit) ||
	    hit->mapping->image->evidence & (EVIDENCE_BUILD_ID | EVIDENCE_CODE))
		return VERDICT_UNKNOWN;

	const struct symq_index *index = hit->placement->target->index;
	enum verdict verdict = check_call_site(index, hit->key + 1);

	return verdict == VERDICT_CONTRADICTS && may_start_function(architecture, index, hit->key + 1) ? VERDICT_UNKNOWN
												       : verdict;
}

bool refute_one_build(struct symq_space *space, const struct architecture *architecture, const struct crash *crash)
{
	struct space_hit hit;

	vector_each (stack, &crash->stacks)
		vector_each (frame, &stack->locations) {
			enum verdict verdict = judge_frame(space, architecture, frame, &hit);

			if (verdict == VERDICT_FITS)
				hit.mapping->image->evidence |= EVIDENCE_CALLS;
			if (verdict != VERDICT_CONTRADICTS)
				continue;
			if (!image_refuse(hit.mapping->image, hit.placement->target,
					  "in this build, no call precedes a return address of the crash"))
				out_of_memory();
			hit.mapping->image->placements.count = 0;
			hit.mapping->image->evidence = 0;
			return true;
		}
	return false;
}
