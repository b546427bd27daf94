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
	/* The step from there meets the error again, and reports it. */
	bool is_in_image = !find_address(cache, address, &hit) || hit.mapping;

	return walker->is_code(walker->context, address, is_in_image);
}

bool lies_in_code(struct address_cache *cache, const struct symq_registers *registers)
{
	return is_code(cache, frame_address(registers)) || is_code(cache, registers->pc);
}

enum verdict follows_call(struct address_cache *cache, const struct symq_registers *caller)
{
	const struct walker *walker = cache->walker;
	struct symq_registers interrupted = *caller;
	enum verdict verdict = VERDICT_UNKNOWN;
	struct space_hit hit;

	if (!lies_in_code(cache, caller))
		return VERDICT_CONTRADICTS;
	if (find_address(cache, frame_address(caller), &hit) && has_one_build(&hit)) {
		const struct symq_index *index = hit.placement->target->index;

		verdict = check_call_site(index, hit.key + 1);
		if (verdict == VERDICT_FITS || index_is_signal_frame(index, hit.key) == SYMQ_FOUND)
			return VERDICT_FITS;
	}
	if (!walker->is_kernel && unwind_signal_trampoline(walker->machine, symbol_starting_at(cache, caller->pc),
							   &interrupted) != STEP_NO_RULE)
		return VERDICT_FITS;
	return verdict;
}
