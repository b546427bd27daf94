/*
 * The tables follow each other, each aligned to a word, or in Linux 7 to 4 bytes:
 *
 *   up to 6.3   offsets, base, count, names, markers, [order by name], tokens, token index
 *   from 6.4    count, names, markers, tokens, token index, offsets, base, order by name
 *
 * A name is a length and that many token numbers. A marker gives the offset of every 256th name. The count and the
 * markers are words up to 4.19, and 32 bits after that. Distributions backport such changes, so each form is tried.
 */
#include "build-db/kernel/kallsyms_tables.h"

#include <ctype.h>
#include <elf.h>

#include "common/bounds.h"
#include "common/error.h"
#include "common/text.h"
#include "schema/snapshot.h"

#define TOKEN_COUNT 256
#define NAMES_PER_MARKER 256
#define LONGEST_NAME 1024 /* the kernel allows 512 */
#define MAX_SYMBOLS (1U << 22)
#define MAX_TOKEN_TABLES 16
#define KERNEL_REACH (1ULL << 30)

struct tables {
	const struct kernel_memory *memory;
	const struct memory_span *span;
	const char *tokens[TOKEN_COUNT];
	uint64_t count;
	uint64_t count_at, names_at, tokens_at, tokens_end; /* offsets in the span; the end is that of their index */
	uint64_t steps_left;                                /* of the search for the names */
};

static bool read_tokens(struct tables *tables, uint64_t zero_at, uint64_t index_at)
{
	const struct memory_span *span = tables->span;
	uint64_t start = zero_at - span_integer(span, index_at + 2ULL * '0', 2);
	struct cursor rest = cursor_at(span->bytes, start);

	for (uint64_t token = 0; token < TOKEN_COUNT; token++) {
		if (!rest.next ||
		    span_integer(span, index_at + 2 * token, 2) != (uint64_t)(rest.next - span->bytes.next) - start)
			return false;
		tables->tokens[token] = cursor_string(&rest);
	}
	tables->tokens_at = start;
	tables->tokens_end = index_at + 2ULL * TOKEN_COUNT;
	return !rest.has_overrun;
}

/* `zero_at` is where KALLSYMS_DIGITS are. */
static bool find_tokens(struct tables *tables, uint64_t zero_at)
{
	struct cursor rest = cursor_at(tables->span->bytes, zero_at);

	for (unsigned token = '0'; token < TOKEN_COUNT; token++)
		cursor_string(&rest);

	uint64_t end = (uint64_t)(rest.next - tables->span->bytes.next);

	return read_tokens(tables, zero_at, align_up(end, 4)) || read_tokens(tables, zero_at, align_up(end, 8));
}

/* From Linux 6.1 a length may take two bytes. No older name has 128 tokens. */
static struct cursor next_name(struct cursor *names)
{
	uint64_t length = cursor_byte(names);

	if (length & 0x80)
		length = (length & 0x7f) | (uint64_t)cursor_byte(names) << 7;
	return cursor_part(names, length);
}

/* The markers must lie right after the names, and agree with them. */
static bool has_markers(const struct tables *tables, uint64_t end, const uint64_t *expected, unsigned size,
			unsigned alignment)
{
	for (uint64_t i = 0; i * NAMES_PER_MARKER < tables->count; i++)
		if (span_integer(tables->span, align_up(end, alignment) + i * size, size) != expected[i])
			return false;
	return true;
}

static bool has_names(struct tables *tables, uint64_t *markers)
{
	struct cursor whole = tables->span->bytes;
	struct cursor names = cursor_at(cursor_part(&whole, tables->tokens_at), tables->names_at);
	const uint8_t *start = names.next;

	for (uint64_t i = 0; i < tables->count; i++) {
		if (i % NAMES_PER_MARKER == 0)
			markers[i / NAMES_PER_MARKER] = (uint64_t)(names.next - start);

		struct cursor name = next_name(&names);
		uint8_t type = cursor_left(&name) ? (uint8_t)*tables->tokens[*name.next] : 0;

		if (!tables->steps_left || !(isalpha(type) || type == '?'))
			return false;
		tables->steps_left--;
	}

	uint64_t end = tables->names_at + (uint64_t)(names.next - start);

	return has_markers(tables, end, markers, 4, 8) || has_markers(tables, end, markers, 4, 4) ||
	       has_markers(tables, end, markers, 8, 8);
}

/* Tries each place before the tokens as that of the count. */
static bool find_names(struct tables *tables)
{
	auto_free uint64_t *markers = must_allocate(MAX_SYMBOLS / NAMES_PER_MARKER, sizeof(*markers));

	for (uint64_t at = tables->tokens_at / 4 * 4; at && tables->steps_left;) {
		tables->count_at = at -= 4;
		tables->count = span_integer(tables->span, at, 4);
		tables->names_at = at + (span_integer(tables->span, at + 4, 4) ? 4 : 8);
		if (tables->count > NAMES_PER_MARKER && tables->count <= MAX_SYMBOLS && has_names(tables, markers))
			return true;
	}
	return false;
}

static bool expand_names(const struct tables *tables, struct object *object, kernel_symbols *symbols)
{
	struct cursor names = cursor_at(tables->span->bytes, tables->names_at);
	auto_text text name = { 0 };
	uint64_t total = 0;

	for (uint64_t i = 0; i < tables->count; i++) {
		name.count = 0;
		for (struct cursor tokens = next_name(&names); cursor_left(&tokens) && name.count <= LONGEST_NAME;)
			put(&name, tables->tokens[cursor_byte(&tokens)]);
		total += name.count;
		if (name.count < 2 || name.count > LONGEST_NAME || !is_within_expansion(span_size(tables->span), total))
			return false;
		vector_push(symbols, (struct kernel_symbol){
					     .name = string_pool_add(object->pool, name.items + 1, name.count - 1),
					     .type = *name.items });
	}
	return true;
}

enum address_form {
	ABOVE_BASE,
	BELOW_BASE_IF_NEGATIVE, /* x86-64 before 6.15, whose per-CPU variables are linked at 0 */
	FROM_THE_FIELD,         /* Linux 7, which has no base */
	WHOLE_WORDS,            /* without KALLSYMS_BASE_RELATIVE */
	ADDRESS_FORM_COUNT
};

/* An arm64 image may have its pointers only in relocations: the place, the type and the value. */
static uint64_t pointer_at(const struct tables *tables, uint64_t offset)
{
	const struct memory_span *span = tables->span;
	uint64_t value = span_integer(span, offset, tables->memory->architecture->address_size);
	uint8_t relocation[16];

	if (value)
		return value - tables->memory->slide;
	store_integer(relocation, 8, span->bytes.is_big_endian, span->address + offset);
	store_integer(relocation + 8, 8, span->bytes.is_big_endian, R_AARCH64_RELATIVE);
	return span_integer(span, span_find(span, 0, relocation, sizeof(relocation)) + sizeof(relocation), 8);
}

/* Returns whether the addresses rise, and end near the tables, as they do only under the right form. */
static bool read_addresses(const struct tables *tables, enum address_form form, bool come_first,
			   kernel_symbols *symbols)
{
	const struct memory_span *span = tables->span;
	unsigned word = tables->memory->architecture->address_size;
	unsigned size = form == WHOLE_WORDS ? word : 4;
	uint64_t base_size = form < FROM_THE_FIELD ? word : 0;
	uint64_t at = come_first ? tables->count_at / word * word - base_size - align_up(tables->count * size, word)
				 : tables->tokens_end;
	uint64_t base = base_size ? pointer_at(tables, align_up(at + tables->count * size, word)) : 0;
	uint64_t latest = 0;

	if (at > span_size(span) || tables->count * size > span_size(span) - at)
		return false;
	vector_each (symbol, symbols) {
		uint64_t value = span_integer(span, at, size);

		if (form == FROM_THE_FIELD)
			value = span_relative_address(span, at);
		else if (form == BELOW_BASE_IF_NEGATIVE && value > INT32_MAX)
			value = base - 1 - sign_extend(value, 32);
		else if (form != BELOW_BASE_IF_NEGATIVE)
			value += form == ABOVE_BASE ? base : -tables->memory->slide;
		symbol->address = value & address_mask(tables->memory->architecture);
		if (symbol->address < latest)
			return false;
		latest = symbol->address;
		at += size;
	}
	return latest - span->address + KERNEL_REACH < 2 * KERNEL_REACH &&
	       symbols->items->address < span->address + tables->count_at;
}

static bool read_symbols_of(struct tables *tables, struct object *object, kernel_symbols *symbols)
{
	if (!find_names(tables) || !expand_names(tables, object, symbols))
		return fail("its kallsyms names are damaged, or in a form that is not known");
	for (unsigned form = 0; form < ADDRESS_FORM_COUNT; form++)
		if (read_addresses(tables, form, false, symbols) ||
		    (form != FROM_THE_FIELD && read_addresses(tables, form, true, symbols)))
			return true;
	return fail("its kallsyms addresses are damaged, or in a form that is not known");
}

bool read_kallsyms_tables(const struct kernel_memory *memory, struct object *object, kernel_symbols *symbols)
{
	unsigned tables_left = MAX_TOKEN_TABLES;

	error_set(0, "it has no kallsyms tables, or they are damaged");
	vector_each (span, &memory->spans) {
		struct tables tables = { memory, span, .steps_left = 2 * span_size(span) };

		for (uint64_t at = 0; tables_left && (at = span_find(span, at, KALLSYMS_DIGITS,
								     sizeof(KALLSYMS_DIGITS))) < span_size(span);
		     at++) {
			if (!find_tokens(&tables, at))
				continue;
			if (read_symbols_of(&tables, object, symbols))
				return true;
			symbols->count = 0;
			tables_left--;
		}
	}
	return false;
}
