#include "query/dump/addresses.h"

bool find_address(struct address_cache *cache, uint64_t address, struct space_hit *hit)
{
	struct cached_address *entry = &cache->entries[address % CACHED_ADDRESSES];

	if (!entry->is_filled || entry->address != address) {
		entry->address = address;
		entry->is_filled = space_find(cache->walker->space, address, &entry->hit) != SYMQ_ERROR;
	}
	*hit = entry->hit;
	return entry->is_filled;
}

const char *symbol_starting_at(struct address_cache *cache, uint64_t address)
{
	struct space_hit hit;

	return find_address(cache, address, &hit) && has_one_build(&hit) && !hit.location.offset ? hit.location.symbol
												 : NULL;
}

bool is_code(struct address_cache *cache, uint64_t address)
{
	const struct walker *walker = cache->walker;
	struct space_hit hit;
	/* An error counts as code here: unwinding from this address will meet it again and report it. */
	bool is_in_image = !find_address(cache, address, &hit) || hit.mapping;

	return walker->is_code(walker->context, address, is_in_image);
}

bool lies_in_code(struct address_cache *cache, const struct symq_registers *registers)
{
	return is_code(cache, frame_address(registers)) || is_code(cache, registers->pc);
}

enum return_site judge_frame(struct address_cache *cache, const struct symq_registers *frame)
{
	const struct walker *walker = cache->walker;
	struct symq_registers interrupted = *frame;
	enum return_site site = RETURN_UNCHECKED;
	struct space_hit hit;

	if (!lies_in_code(cache, frame))
		return RETURN_WITHOUT_CALL;
	if (find_address(cache, frame_address(frame), &hit) && has_one_build(&hit))
		site = judge_return(hit.placement->target->index, hit.key + 1);
	if (site == RETURN_AFTER_CALL)
		return site;
	if (!walker->is_kernel && unwind_signal_trampoline(walker->machine, symbol_starting_at(cache, frame->pc),
							   &interrupted) != STEP_NO_RULE)
		return RETURN_TO_TRAMPOLINE;
	return site == RETURN_UNCHECKED && walker->lacks_call && walker->lacks_call(walker->machine, frame->pc)
		       ? RETURN_WITHOUT_CALL
		       : site;
}

enum verdict follows_call(struct address_cache *cache, const struct symq_registers *caller)
{
	enum return_site site = judge_frame(cache, caller);

	return site >= RETURN_TO_FUNCTION_START ? VERDICT_CONTRADICTS
	       : site > RETURN_UNCHECKED        ? VERDICT_FITS
						: VERDICT_UNKNOWN;
}
