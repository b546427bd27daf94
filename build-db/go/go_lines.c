/* From Go's table to the model's symbols, scopes, rows and unwind rules. */
#include "build-db/go/go_lines.h"

#include "build-db/model/intervals.h"
#include "common/bounds.h"
#include "common/error.h"

#define MAX_FRAME_SIZE (3 << 29) /* reflection has a frame of 1 GiB */

struct go_reader {
	const struct go_table *table;
	struct object *object;
	const struct architecture *architecture; /* may be NULL */
	struct record_set functions, scopes;
	VECTOR(uint32_t) depths; /* by scope */
	interval_list code;      /* a value is a section's number */
	uint64_t work; /* functions can share their programs and names, so a small table could give endless rows */
	bool has_lost_chains;
	/* Of the function at hand. */
	struct go_function function;
	go_values files, lines, inlined, frame_sizes;
	struct record_set places;         /* pairs of a place in the tree and a file... */
	VECTOR(uint32_t) scopes_by_place; /* ...and the scope that each is, or 0 */
};

/* -1 where the program gives none. */
static int32_t value_at(const go_values *values, uint64_t address)
{
	size_t passed = vector_count_up_to(values, address);

	return passed < values->count ? values->items[passed].value : -1;
}

static uint32_t line_at(const struct go_reader *reader, uint64_t address)
{
	int32_t line = value_at(&reader->lines, address);

	return line < 0 ? 0 : (uint32_t)line;
}

static const char *keep_string(struct go_reader *reader, const char *string)
{
	reader->work += strlen(or_empty(string));
	return object_string(reader->object, string);
}

static bool is_within_limit(const struct go_reader *reader)
{
	return is_within_expansion(cursor_left(&reader->table->names), reader->work);
}

static uint32_t add_scope(struct go_reader *reader, const char *name, int32_t file, struct call_scope scope)
{
	struct function function = { .name = keep_string(reader, name),
				     .file = keep_string(reader,
							 go_file_name(reader->table, &reader->function, file)) };

	scope.function = record_set_add(&reader->functions, &function, sizeof(function));

	uint32_t number = record_set_add(&reader->scopes, &scope, sizeof(scope));

	if (number > reader->depths.count)
		vector_push(&reader->depths, scope.caller ? reader->depths.items[scope.caller - 1] + 1 : 0);
	return number;
}

/* 0 if the tree cannot be followed. A caller has a lower number than its callee, which ends any cycle. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_INLINE_DEPTH
static uint32_t scope_at(struct go_reader *reader, uint64_t address, int32_t callee, unsigned depth)
{
	int32_t place[] = { value_at(&reader->inlined, address), value_at(&reader->files, address) };
	struct call_scope scope = { 0 };
	const char *name = reader->function.name;
	uint64_t call_address;

	if (place[0] >= callee || depth > MAX_INLINE_DEPTH || !is_within_limit(reader))
		return 0;

	uint32_t number = record_set_add(&reader->places, place, sizeof(place));

	if (number <= reader->scopes_by_place.count)
		return reader->scopes_by_place.items[number - 1];
	vector_push(&reader->scopes_by_place, 0);
	if (place[0] >= 0) {
		if (!go_inlined_call(reader->table, &reader->function, place[0], &name, &call_address) ||
		    !(scope.caller = scope_at(reader, call_address, place[0], depth + 1)) ||
		    reader->depths.items[scope.caller - 1] >= MAX_INLINE_DEPTH)
			return 0;
		scope.call_line = line_at(reader, call_address);
	}
	return reader->scopes_by_place.items[number - 1] = add_scope(reader, name, place[1], scope);
}

static uint64_t next_change(const go_values *values, uint64_t address)
{
	size_t passed = vector_count_up_to(values, address);

	return passed < values->count ? values->items[passed].end : UINT64_MAX;
}

/* Where the chain is not known, the line is given without a function, as it is for DWARF. */
static void add_rows(struct go_reader *reader, uint64_t end)
{
	map_rows *rows = &reader->object->lines.rows;

	record_set_clear(&reader->places);
	reader->scopes_by_place.count = 0;
	for (uint64_t address = reader->function.start; address < end && is_within_limit(reader);) {
		uint32_t scope = reader->table->version >= GO_1_16 ? scope_at(reader, address, INT32_MAX, 0) : 0;

		reader->has_lost_chains |= !scope;
		scope = scope ?: add_scope(reader, NULL, value_at(&reader->files, address), (struct call_scope){ 0 });
		map_append(rows,
			   (struct map_row){ address, { [MAP_SCOPE] = scope, [MAP_LINE] = line_at(reader, address) } });
		address =
			min_u64(next_change(&reader->lines, address),
				min_u64(next_change(&reader->files, address), next_change(&reader->inlined, address)));
	}
	map_append(rows, (struct map_row){ .key = end });
}

/* The rules that Go writes to `.debug_frame`. A link register is saved at the bottom of the frame. */
static void add_unwind_rules(struct go_reader *reader, uint64_t end)
{
	const struct architecture *architecture = reader->architecture;
	struct unwind_rules *rules = &reader->object->unwind;
	uint64_t start = reader->function.start;
	bool is_top = reader->function.is_top_frame;
	struct unwind_rule rule;

	vector_each (size, &reader->frame_sizes) {
		if (start >= end || size->value < 0 || size->value > MAX_FRAME_SIZE)
			return;
		rule_at_entry(architecture, &rule);
		rule.clauses[0].offset += size->value;
		if ((size->value || is_top) && architecture->link_register != REGISTER_NONE) {
			rule.count--;
			rule_add_sum(&rule, UNWIND_PC, is_top ? CLAUSE_IS_UNDEFINED : CLAUSE_AT_SUM,
				     is_top ? 0 : architecture->stack_pointer, 0);
		}
		unwind_rules_cover(rules, start, min_u64(size->end, end), unwind_rules_intern(rules, &rule, FROM_GO));
		start = size->end;
	}
}

/* A function ends with its lines: what follows is padding. One without lines only marks a place. */
static bool add_function(struct go_reader *reader, uint64_t number, bool wants_symbols)
{
	const struct go_table *table = reader->table;
	struct go_function *function = &reader->function;

	if (!go_read_function(table, number, function) ||
	    !go_run_program(table, function, function->files, &reader->files) ||
	    !go_run_program(table, function, function->lines, &reader->lines) ||
	    !go_run_program(table, function, function->inlined, &reader->inlined) ||
	    !go_run_program(table, function, function->frame_sizes, &reader->frame_sizes))
		return fail("it is damaged");

	const struct interval *section = interval_at(&reader->code, function->start);

	reader->work +=
		(reader->files.count + reader->lines.count + reader->inlined.count + reader->frame_sizes.count) *
		sizeof(struct map_row);
	if (!section || !reader->lines.count)
		return true;

	uint64_t end = min_u64(vector_last(&reader->lines)->end, section->end);

	if (wants_symbols && function->name)
		vector_push(&reader->object->symbols, (struct symbol){ .key = function->start,
								       .size = end - function->start,
								       .name = keep_string(reader, function->name),
								       .section = section->value,
								       .flags = SYMBOL_FUNCTION,
								       .origin = ORIGIN_GO_TABLE });
	add_rows(reader, end);
	if (reader->architecture)
		add_unwind_rules(reader, end);
	return true;
}

static void finish(struct go_reader *reader)
{
	struct lines *lines = &reader->object->lines;

	for (uint32_t i = 0; i < record_set_count(&reader->functions); i++)
		vector_push(&lines->functions, ((const struct function *)record_set_items(&reader->functions))[i]);
	for (uint32_t i = 0; i < record_set_count(&reader->scopes); i++)
		vector_push(&lines->scopes, ((const struct call_scope *)record_set_items(&reader->scopes))[i]);
	record_set_deinit(&reader->functions);
	record_set_deinit(&reader->scopes);
	record_set_deinit(&reader->places);
	vector_free(&reader->depths);
	vector_free(&reader->scopes_by_place);
	vector_free(&reader->code);
	vector_free(&reader->files);
	vector_free(&reader->lines);
	vector_free(&reader->inlined);
	vector_free(&reader->frame_sizes);
}

bool add_go_functions(const struct go_table *table, bool wants_symbols, struct object *object)
{
	CLEANUP(finish)
	struct go_reader reader = { .table = table,
				    .object = object,
				    .architecture = architecture_named(object->strings[OBJECT_ARCH]) };

	for (uint32_t number = 1; number <= object->sections.count; number++) {
		const struct section *section = object_section(object, number);

		if (section->flags & SECTION_EXECUTABLE && section->key == section->address)
			vector_push(&reader.code, (struct interval){ section->key, section_end(section), number });
	}
	flatten_intervals(&reader.code);
	object->flags |= OBJECT_LINES_FROM_GO;
	for (uint64_t number = 0; number < table->function_count; number++)
		if (!add_function(&reader, number, wants_symbols) ||
		    !(is_within_limit(&reader) || fail("its names and lines add up to more than the limit")))
			return false;
	flatten_intervals(&object->unwind.ranges);
	if (reader.has_lost_chains)
		object->strings[OBJECT_NOTE] = object_string(
			object, table->version == GO_1_2
					? "inline chains are missing: they are not read from a Go table before 1.16"
					: "inline chains are missing: those of its Go table could not be followed");
	return true;
}
