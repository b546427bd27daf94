/* One pass over a line finds the few rows that could fit it, so that a row costs nothing on lines of other kinds. */
#include <assert.h>
#include <limits.h>

#include "common/bytes.h"
#include "query/parse/report_forms.h"

#define HASH_BITS 14
#define HASHED_LENGTH 3

/* Built on first use. In the chains, rows are counted from 1. */
static struct {
	struct dialect rows[MAX_DIALECTS];
	size_t row_count;
	struct shape shapes[MAX_DIALECTS];
	uint16_t first_with_hash[1 << HASH_BITS], next_in_chain[MAX_DIALECTS];
	uint16_t first_with_short_key;
	uint64_t groups[ROW_GROUP_COUNT][MAX_DIALECTS / 64];
	uint64_t character_bits[UCHAR_MAX + 1];
	uint64_t needed_characters[MAX_DIALECTS];
	bool is_built;
} table;

/* Of the first three of four bytes. */
static unsigned hash_at(const char *bytes)
{
	return (uint32_t)load_integer((const uint8_t *)bytes, sizeof(uint32_t), false) * 0x3779b100U >>
	       (32 - HASH_BITS);
}

static void add_row(uint64_t *rows, size_t row)
{
	rows[row / 64] |= 1ULL << row % 64;
}

static enum row_group group_of(enum meaning meaning)
{
	if (meaning == OMEN)
		return OMEN_ROWS;
	return meaning >= FIRST_STATEMENT ? STATEMENT_ROWS : LOCATION_ROWS;
}

static void add_dialect(const struct dialect *dialect, const struct report_form *form)
{
	size_t row = table.row_count++;
	struct shape *shape = &table.shapes[row];

	assert(row < MAX_DIALECTS);
	table.rows[row] = *dialect;
	table.rows[row].form = form;
	table.rows[row].flags |= form && form->is_by_program ? BY_PROGRAM : 0;
	shape_compile(shape, dialect->shape);
	for (const char *code = shape->code; *code; code++)
		table.needed_characters[row] |= is_literal(*code) ? table.character_bits[(unsigned char)*code] : 0;

	uint16_t *first = shape->key_length < HASHED_LENGTH ? &table.first_with_short_key
							    : &table.first_with_hash[hash_at(shape->key)];

	table.next_in_chain[row] = *first;
	*first = (uint16_t)(row + 1);
	add_row(table.groups[shape->ends_in_place ? PLACE_ROWS : group_of(dialect->meaning)], row);
}

static bool counts_anywhere(const struct dialect *line_of_form)
{
	return line_of_form->meaning >= NOTICE && line_of_form->meaning <= CONSEQUENCE;
}

static void add_forms(bool anywhere)
{
	for (const struct report_form *form = report_forms; form < report_forms + report_form_count; form++)
		for (const struct dialect *line = form->lines; line->shape; line++)
			if (counts_anywhere(line) == anywhere)
				add_dialect(line, form);
}

static void build_table(void)
{
	for (unsigned character = '!'; character <= 'z'; character++)
		table.character_bits[character] = character_bit((char)character);
	for (const struct dialect *line = lookalikes; line->shape; line++)
		add_dialect(line, NULL);
	add_forms(false);
	add_forms(true);
	for (const struct dialect *line = dialects; line->shape; line++)
		add_dialect(line, NULL);
	table.is_built = true;
}

static void add_chain(struct candidates *candidates, unsigned link, const char *start)
{
	for (; link; link = table.next_in_chain[link - 1]) {
		const struct shape *shape = &table.shapes[link - 1];

		if (!(table.needed_characters[link - 1] & ~candidates->characters) &&
		    (!start || strncmp(start, shape->key, shape->key_length) == 0))
			add_row(candidates->rows, link - 1);
	}
}

void find_candidates(const char *line, struct line_context context, struct candidates *candidates)
{
	size_t length = strlen(line);
	uint64_t characters = 0;

	if (unlikely(!table.is_built))
		build_table();
#pragma GCC unroll 8
	for (size_t at = 0; at < length; at++)
		characters |= table.character_bits[(unsigned char)line[at]];
	*candidates =
		(struct candidates){ .line = line, .end = line + length, .characters = characters, .context = context };
	add_chain(candidates, table.first_with_short_key, NULL);
	if (length < HASHED_LENGTH)
		return;
#pragma GCC unroll 8
	for (size_t at = 0; at <= length - HASHED_LENGTH; at++)
		if (unlikely(table.first_with_hash[hash_at(line + at)]))
			add_chain(candidates, table.first_with_hash[hash_at(line + at)], line + at);

	/* A key may end in the line's NUL. */
	const char last[sizeof(uint32_t)] = { line[length - 2], line[length - 1] };

	add_chain(candidates, table.first_with_hash[hash_at(last)], last);
}

const struct dialect *find_dialect(const struct candidates *candidates, enum row_group group, const char *start,
				   const char *end, struct match *match)
{
	for (size_t word = 0; word < ARRAY_COUNT(candidates->rows); word++)
		for (uint64_t rows = candidates->rows[word] & table.groups[group][word]; rows; rows &= rows - 1) {
			size_t row = word * 64 + (size_t)__builtin_ctzll(rows);
			const struct dialect *dialect = &table.rows[row];

			if (!(dialect->flags & candidates->context.unmet) &&
			    (!dialect->form || dialect->form == candidates->context.form || counts_anywhere(dialect)) &&
			    shape_find(&table.shapes[row], start, end, match))
				return dialect;
		}
	return NULL;
}

const struct dialect *dialect_at(size_t row)
{
	if (!table.is_built)
		build_table();
	return row < table.row_count ? &table.rows[row] : NULL;
}
