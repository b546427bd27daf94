/* One pass over a line finds the few rows that could fit it, so that a row costs nothing on lines of other kinds. */
#include "query/parse/dialects.h"

#define HASH_BITS 13
#define HASHED_LENGTH 3

/* Rows are counted from 1 in the chains. */
static struct {
	struct shape shapes[MAX_DIALECTS];
	uint16_t first_with_hash[1 << HASH_BITS], next_in_chain[MAX_DIALECTS];
	uint16_t first_with_short_key;
	uint64_t groups[ROW_GROUP_COUNT][MAX_DIALECTS / 64];
	bool is_built;
} table;

/* Of the three low bytes. */
static unsigned hash_of(uint32_t bytes)
{
	return bytes * 0x3779b100U >> (32 - HASH_BITS);
}

static uint32_t shift_in(uint32_t bytes, char next)
{
	return bytes << 8 | (unsigned char)next;
}

static void add_row(uint64_t *rows, size_t row)
{
	rows[row / 64] |= 1ULL << row % 64;
}

static void build_table(void)
{
	for (size_t row = 0; row < dialect_count; row++) {
		struct shape *shape = &table.shapes[row];
		const char *key = shape->key_bytes;

		shape_compile(shape, dialects[row].shape);

		uint16_t *first = shape->key.length < HASHED_LENGTH
					  ? &table.first_with_short_key
					  : &table.first_with_hash[hash_of(
						    shift_in(shift_in(shift_in(0, key[0]), key[1]), key[2]))];
		enum row_group group = dialects[row].meaning >= FIRST_STATEMENT ? STATEMENT_ROWS : LOCATION_ROWS;

		table.next_in_chain[row] = *first;
		*first = (uint16_t)(row + 1);
		add_row(table.groups[shape->ends_in_place ? PLACE_ROWS : group], row);
	}
	table.is_built = true;
}

static void add_chain(struct candidates *candidates, unsigned link, const char *start)
{
	for (; link; link = table.next_in_chain[link - 1]) {
		struct span key = table.shapes[link - 1].key;

		if (key.length <= (size_t)(candidates->end + 1 - start) &&
		    start[key.length - 1] == key.start[key.length - 1] && memcmp(start, key.start, key.length) == 0)
			add_row(candidates->rows, link - 1);
	}
}

void find_candidates(const char *line, bool is_in_stack, struct candidates *candidates)
{
	size_t length = strlen(line);

	if (unlikely(!table.is_built))
		build_table();
	*candidates = (struct candidates){ .line = line, .end = line + length, .is_in_stack = is_in_stack };
	for (unsigned link = table.first_with_short_key; link; link = table.next_in_chain[link - 1])
		if (memchr(line, *table.shapes[link - 1].key_bytes, length + 1))
			add_row(candidates->rows, link - 1);
	if (length < HASHED_LENGTH - 1)
		return;

	uint32_t bytes = shift_in(shift_in(0, line[0]), line[1]);

#pragma GCC unroll 4
	for (size_t at = 2; at <= length; at++) {
		bytes = shift_in(bytes, line[at]);
		if (unlikely(table.first_with_hash[hash_of(bytes)]))
			add_chain(candidates, table.first_with_hash[hash_of(bytes)], line + at - 2);
	}
}

const struct dialect *find_dialect(const struct candidates *candidates, enum row_group group, const char *start,
				   const char *end, struct match *match)
{
	for (size_t word = 0; word < ARRAY_COUNT(candidates->rows); word++)
		for (uint64_t rows = candidates->rows[word] & table.groups[group][word]; rows; rows &= rows - 1) {
			size_t row = word * 64 + (size_t)__builtin_ctzll(rows);

			if ((candidates->is_in_stack || !(dialects[row].flags & IN_STACK)) &&
			    shape_find(&table.shapes[row], start, end, match))
				return &dialects[row];
		}
	return NULL;
}
