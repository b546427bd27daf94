#include "query/lib/witness.h"

#include "common/arch.h"
#include "common/cursor.h"
#include "common/hash.h"
#include "query/lib/range_map.h"

enum verdict check_call_site(const struct symq_index *index, uint64_t key)
{
	const struct architecture *architecture = architecture_named(index->strings[OBJECT_ARCH]);
	uint32_t last_byte[MAP_VALUE_COUNT];
	uint32_t before[MAP_VALUE_COUNT];

	if (!architecture || !index->chunks[CHUNK_CALL_SITES].is_present)
		return VERDICT_UNKNOWN;
	if (architecture->id == ARCH_ARM)
		key &= ~1ULL;
	if (key < 2)
		return VERDICT_CONTRADICTS;
	if (!map_lookup(index, CHUNK_CALL_SITES, key - 1, last_byte) ||
	    !map_lookup(index, CHUNK_CALL_SITES, key - 2, before))
		return VERDICT_ERROR;
	return last_byte[MAP_CALL_PARITY] != before[MAP_CALL_PARITY] ? VERDICT_FITS : VERDICT_CONTRADICTS;
}

uint8_t hash_code_block(const uint8_t *block)
{
	return (uint8_t)(hash_bytes(block, CODE_BLOCK_SIZE, 0) % 255 + 1);
}

const uint8_t *index_code_hashes(const struct symq_index *index, uint64_t first, uint64_t count)
{
	const struct chunk *hashes = &index->chunks[CHUNK_CODE_HASHES];

	if (first > hashes->size || count > hashes->size - first) {
		index_report_damage(index, "a code hash is out of range");
		return NULL;
	}
	return index_check_bytes(index, hashes->offset + first, count);
}

/* Without a list of an architecture's breakpoints, any block may hold one. */
static bool may_hold_breakpoint(const struct architecture *architecture, const uint8_t *block)
{
	struct cursor code = cursor_over(block, CODE_BLOCK_SIZE, architecture && architecture->is_big_endian);

	for (; architecture && cursor_left(&code); cursor_bytes(&code, architecture->instruction_alignment))
		array_each (breakpoint, architecture->breakpoints) {
			struct cursor instruction = code;

			if (breakpoint->size && (cursor_unsigned(&instruction, breakpoint->size) &
						 ~(uint64_t)breakpoint->ignored_bits) == breakpoint->bits)
				return true;
		}
	return !architecture;
}

static enum verdict check_block(const struct symq_index *index, uint64_t address, const uint8_t *block)
{
	uint32_t run[MAP_VALUE_COUNT];

	if (!map_lookup(index, CHUNK_CODE_MAP, address, run))
		return VERDICT_ERROR;
	if (!run[MAP_FIRST_HASH])
		return VERDICT_UNKNOWN;

	uint32_t number = (uint32_t)(address / CODE_BLOCK_SIZE) - run[MAP_FIRST_BLOCK];
	const uint8_t *hash = index_code_hashes(index, run[MAP_FIRST_HASH] - 1ULL + number, 1);

	if (!hash)
		return VERDICT_ERROR;
	if (*hash == hash_code_block(block))
		return VERDICT_FITS;
	if (*hash == CODE_HASH_UNKNOWN || may_hold_breakpoint(architecture_named(index->strings[OBJECT_ARCH]), block))
		return VERDICT_UNKNOWN;
	return VERDICT_CONTRADICTS;
}

enum verdict check_code_bytes(const struct symq_index *index, uint64_t address, const uint8_t *bytes, size_t size)
{
	enum verdict verdict = VERDICT_UNKNOWN;

	for (size_t at = -address % CODE_BLOCK_SIZE; at + CODE_BLOCK_SIZE <= size; at += CODE_BLOCK_SIZE) {
		enum verdict block = check_block(index, address + at, bytes + at);

		if (block == VERDICT_ERROR || block == VERDICT_CONTRADICTS)
			return block;
		if (block == VERDICT_FITS)
			verdict = VERDICT_FITS;
	}
	return verdict;
}
