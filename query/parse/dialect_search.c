/* One pass over a line finds the few rows that could fit it, so that a row costs nothing on lines of other kinds. */
#include <assert.h>
#include <limits.h>
#include <pthread.h>

#include "common/bytes.h"
#include "query/parse/lead.h"
#include "query/parse/report_forms.h"

#define HASH_BITS 16
#define MAX_FORMS 64

struct row_range {
	uint16_t first, end;
};

/* Built on first use. In the chains, rows are counted from 1. */
static struct {
	struct dialect rows[MAX_DIALECTS];
	struct shape shapes[MAX_DIALECTS];
	uint64_t needed_characters[MAX_DIALECTS];
	uint16_t next_in_chain[MAX_DIALECTS];
	uint16_t first_with_hash[1 << HASH_BITS];
	/* Of the rows whose keys are too short to hash; at 0, those that may end in any character. */
	uint16_t first_with_ending[UCHAR_MAX + 1];
	uint64_t character_bits[UCHAR_MAX + 1];
	/* The rows that count only within a form of report are compiled when a log first has a report. */
	struct row_range own[MAX_FORMS];
	size_t row_count, lookalike_count, common_count;
} table;

/* Of the first three of four bytes. */
static unsigned hash_at(const char *bytes)
{
	return (uint32_t)load_integer((const uint8_t *)bytes, sizeof(uint32_t), false) * 0x3779b100U >>
	       (32 - HASH_BITS);
}

static enum row_group group_of(size_t row)
{
	if (table.rows[row].meaning >= FIRST_STATEMENT)
		return table.rows[row].meaning == OMEN ? OMEN_ROWS : STATEMENT_ROWS;
	return table.shapes[row].ends_in_place ? PLACE_ROWS : LOCATION_ROWS;
}

static size_t add_row(const struct dialect *dialect, const struct report_form *form)
{
	size_t row = table.row_count++;

	assert(row < MAX_DIALECTS);
	table.rows[row] = *dialect;
	table.rows[row].form = form;
	table.rows[row].flags |= form && form->is_by_program ? BY_PROGRAM : 0;
	shape_compile(&table.shapes[row], dialect->shape);
	for (const char *code = table.shapes[row].code; *code; code++)
		table.needed_characters[row] |= is_literal(*code) ? table.character_bits[(unsigned char)*code] : 0;
	return row;
}

static void add_common_row(const struct dialect *dialect, const struct report_form *form)
{
	size_t row = add_row(dialect, form);
	const struct shape *shape = &table.shapes[row];
	uint16_t *first = shape->key_length < HASHED_LENGTH
				  ? &table.first_with_ending[(unsigned char)shape->ending]
				  : &table.first_with_hash[hash_at(shape->key + shape->rarest)];

	table.next_in_chain[row] = *first;
	*first = (uint16_t)(row + 1);
}

static bool counts_anywhere(const struct dialect *line_of_form)
{
	return line_of_form->meaning >= NOTICE && line_of_form->meaning <= CONSEQUENCE;
}

static void build_table(void)
{
	assert(report_form_count <= MAX_FORMS);
	for (unsigned character = '!'; character <= 'z'; character++)
		table.character_bits[character] = character_bit((char)character);
	for (const struct dialect *line = lookalikes; line->shape; line++)
		add_common_row(line, NULL);
	table.lookalike_count = table.row_count;
	for (const struct report_form *form = report_forms; form < report_forms + report_form_count; form++)
		for (const struct dialect *line = form->lines; line->shape; line++)
			if (counts_anywhere(line))
				add_common_row(line, form);
	for (const struct dialect *line = dialects; line->shape; line++)
		add_common_row(line, NULL);
	table.common_count = table.row_count;
}

static void add_rows_of_forms(void)
{
	for (size_t i = 0; i < report_form_count; i++) {
		table.own[i].first = (uint16_t)table.row_count;
		for (const struct dialect *line = report_forms[i].lines; line->shape; line++)
			if (!counts_anywhere(line))
				add_row(line, &report_forms[i]);
		table.own[i].end = (uint16_t)table.row_count;
	}
}

static struct row_range own_rows_of(const struct report_form *form)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, add_rows_of_forms);
	return table.own[form - report_forms];
}

static bool has_characters_of(const struct candidates *candidates, size_t row)
{
	return !(table.needed_characters[row] & ~candidates->characters);
}

static void add_candidate(struct candidates *candidates, size_t row)
{
	if (table.rows[row].flags & candidates->unmet ||
	    !may_end_so(&table.shapes[row], candidates->line, candidates->end))
		return;
	candidates->rows[row / 64] |= 1ULL << row % 64;
	candidates->words[group_of(row)] |= (uint16_t)(1U << row / 64);
}

static void add_short_keys(struct candidates *candidates, unsigned link)
{
	for (; link; link = table.next_in_chain[link - 1])
		if (has_characters_of(candidates, link - 1))
			add_candidate(candidates, link - 1);
}

/* `hashed` is where the line has what may be the rarest part of their keys. */
static void add_chain(struct candidates *candidates, unsigned link, const char *hashed)
{
	for (; link; link = table.next_in_chain[link - 1]) {
		const struct shape *shape = &table.shapes[link - 1];

		if (has_characters_of(candidates, link - 1) && hashed - candidates->line >= shape->rarest &&
		    strncmp(hashed - shape->rarest, shape->key, shape->key_length) == 0)
			add_candidate(candidates, link - 1);
	}
}

static void add_own_rows(struct candidates *candidates, struct row_range own)
{
	for (size_t row = own.first; row < own.end; row++)
		if (has_characters_of(candidates, row) && strstr(candidates->line, table.shapes[row].key))
			add_candidate(candidates, row);
}

void find_candidates(const char *line, struct line_context context, struct candidates *candidates)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	size_t length = strlen(line);
	uint64_t characters = 0;

	pthread_once(&once, build_table);
#pragma GCC unroll 8
	for (size_t at = 0; at < length; at++)
		characters |= table.character_bits[(unsigned char)line[at]];
	*candidates = (struct candidates){ .line = line,
					   .end = line + length,
					   .characters = characters,
					   .form = context.form,
					   .unmet = context.unmet };
	if (!length)
		return;
	if (context.form)
		add_own_rows(candidates, own_rows_of(context.form));
	add_short_keys(candidates, table.first_with_ending[0]);
	add_short_keys(candidates, table.first_with_ending[(unsigned char)line[length - 1]]);
	if (length < HASHED_LENGTH)
		return;
#pragma GCC unroll 8
	for (size_t at = 0; at <= length - HASHED_LENGTH; at++)
		if (unlikely(table.first_with_hash[hash_at(line + at)]))
			add_chain(candidates, table.first_with_hash[hash_at(line + at)], line + at);

	/* A key may end in the line's NUL. */
	const char last[sizeof(uint32_t)] = { line[length - 2], line[length - 1] };

	add_chain(candidates, table.first_with_hash[hash_at(last)], line + length - 2);
}

static const struct dialect *find_among(const struct candidates *candidates, enum row_group group,
					struct row_range range, struct lead part, struct match *match)
{
	for (unsigned words = candidates->words[group]; words; words &= words - 1) {
		size_t word = (size_t)__builtin_ctz(words);

		for (uint64_t rows = candidates->rows[word]; rows; rows &= rows - 1) {
			size_t row = word * 64 + (size_t)__builtin_ctzll(rows);

			if (row >= range.first && row < range.end && group_of(row) == group &&
			    shape_find(&table.shapes[row], part.start, part.end, match))
				return &table.rows[row];
		}
	}
	return NULL;
}

const struct dialect *find_dialect(const struct candidates *candidates, enum row_group group, const char *start,
				   const char *end, struct match *match)
{
	struct lead part = { start, end };
	uint16_t lookalikes_end = candidates->form ? (uint16_t)table.lookalike_count : 0;
	const struct dialect *found = NULL;

	if (!candidates->words[group])
		return NULL;
	if (candidates->form)
		found = find_among(candidates, group, (struct row_range){ 0, lookalikes_end }, part, match)
				?: find_among(candidates, group, own_rows_of(candidates->form), part, match);
	return found
		       ?: find_among(candidates, group,
				     (struct row_range){ lookalikes_end, (uint16_t)table.common_count }, part, match);
}
