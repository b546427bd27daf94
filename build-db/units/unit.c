/* Joins a unit's line table with its call tree. */
#include "build-db/units/unit.h"

#include "build-db/debug_files/split.h"
#include "build-db/lines/scopes.h"
#include "build-db/variables/reader.h"

struct unit_reader {
	struct dwarf_context *context;
	struct unit_cache cache;
	struct split_unit split;
	struct line_table table;
	struct discarded_code discarded;
	struct call_tree tree;
	struct scope_maker maker;
	struct type_reader *types;
	struct variable_reader variables;
	interval_list extent; /* the code that the unit claims, flattened */
	line_rows lines;      /* of the sequences that were chosen; a row with NO_FILE ends each */
	map_rows rows;
};

struct unit_reader *unit_reader_create(struct dwarf_context *context)
{
	struct unit_reader *reader = must_allocate(1, sizeof(*reader));

	reader->context = context;
	reader->split = SPLIT_UNIT_CLOSED;
	reader->discarded.context = context;
	reader->tree.discarded = &reader->discarded;
	reader->maker = (struct scope_maker){ .context = context, .tree = &reader->tree, .table = &reader->table };
	reader->types = context->types ? type_reader_create(context->types, context->file) : NULL;
	reader->variables.types = reader->types;
	return reader;
}

void unit_reader_destroy(struct unit_reader *reader)
{
	unit_cache_deinit(&reader->cache);
	line_table_deinit(&reader->table);
	discarded_code_deinit(&reader->discarded);
	call_tree_deinit(&reader->tree);
	scope_maker_deinit(&reader->maker);
	type_reader_destroy(reader->types);
	variable_reader_deinit(&reader->variables);
	vector_free(&reader->extent);
	vector_free(&reader->lines);
	vector_free(&reader->rows);
	free(reader);
}

/* Without its `.dwo` file, a skeleton is read for what it has itself: clang can leave inlined calls there. */
static bool read_functions(struct unit_reader *reader, const struct dwarf_unit *linked, struct unit *unit)
{
	struct call_tree *tree = &reader->tree;

	call_tree_reset(tree);
	tree->unit = linked;
	tree->cache = &reader->cache;
	if (reader->context->lacks_supplement)
		return true;
	if (is_skeleton(linked) && open_split_unit(reader->context->split_search, linked, &reader->split)) {
		tree->unit = reader->split.unit;
		tree->cache = &reader->split.cache;
	} else if (is_skeleton(linked)) {
		unit->lacks_dwo = true;
		unit->error = must_copy(error_message());
	}
	return read_call_tree(tree);
}

/* Assembly has no entry to say which function is at 0. Compiled code whose entries are missing is not trusted there. */
static bool is_live_at(const struct unit_reader *reader, const struct unit *unit, uint64_t start, uint64_t end)
{
	const struct call_tree *tree = &reader->tree;
	bool lacks_entries = unit->lacks_dwo || reader->context->lacks_supplement;

	if (start >= end || !interval_at(&reader->context->code, start))
		return false;
	return start || reader->discarded.has_function_at_zero ||
	       ((tree->is_assembly || (!tree->has_functions && !lacks_entries)) &&
		may_be_code_at_zero(reader->context, end));
}

static bool find_extent(struct unit_reader *reader, const struct dwarf_unit *linked, const struct unit *unit)
{
	const interval_list *code = &reader->context->code;
	interval_list *extent = &reader->extent;

	extent->count = 0;
	if (!read_ranges(linked, &linked->root, 1, extent))
		return false;
	vector_each (range, extent)
		range->end = is_live_at(reader, unit, range->start, range->end)
				     ? min_u64(range->end, interval_at(code, range->start)->end)
				     : range->start;
	if (!entry_has(&linked->root, AT_HIGH_PC) && !entry_has(&linked->root, AT_RANGES))
		vector_each (section, code)
			vector_push(extent, (struct interval){ section->start, section->end, 1 });
	vector_each (function, &reader->tree.functions)
		vector_push(extent, (struct interval){ function->start, function->end, 1 });
	flatten_intervals(extent);
	return true;
}

static void keep_live_sequences(struct unit_reader *reader, const struct unit *unit)
{
	struct line_table *table = &reader->table;
	size_t kept = 0;

	vector_each (sequence, &table->sequences)
		if (is_live_at(reader, unit, sequence->start, sequence->end))
			table->sequences.items[kept++] = *sequence;
	table->sequences.count = kept;
	vector_sort_by_key(&table->sequences);
}

/* A sequence ends the one before it, should they overlap. Their rows are never mixed. */
static void append_sequence(line_rows *lines, const struct line_table *table, const struct sequence *sequence)
{
	size_t count = sequence->end_row - sequence->first_row;

	while (lines->count && vector_last(lines)->address >= sequence->start)
		lines->count--;
	vector_reserve(lines, count + 1);
	memcpy(lines->items + lines->count, table->rows.items + sequence->first_row, count * sizeof(*lines->items));
	lines->count += count;
	vector_push(lines, (struct line_row){ .address = sequence->end, .file = NO_FILE });
}

static void choose_lines(struct unit_reader *reader)
{
	const struct line_table *table = &reader->table;
	const struct sequence *sequences = table->sequences.items;

	reader->lines.count = 0;
	for (size_t first = 0, end = 0; first < table->sequences.count; first = end) {
		while (end < table->sequences.count && sequences[end].start == sequences[first].start)
			end++;
		append_sequence(&reader->lines, table,
				choose_sequence(table, &reader->tree, &sequences[first], end - first));
	}
}

static bool has_unclaimed_lines(const struct unit_reader *reader)
{
	const interval_list *calls = &reader->tree.ranges;
	size_t next = 0;

	vector_each (line, &reader->lines) {
		while (next < calls->count && calls->items[next].end <= line->address)
			next++;
		if (line->file != NO_FILE && (next == calls->count || line->address < calls->items[next].start) &&
		    interval_at(&reader->extent, line->address) &&
		    !interval_at(&reader->context->thunks, line->address))
			return true;
	}
	return false;
}

static void join_range(struct unit_reader *reader, const struct interval *range)
{
	static const struct line_row no_line = { .file = NO_FILE };
	const interval_list *calls = &reader->tree.ranges;
	size_t next_line = vector_count_up_to(&reader->lines, range->start);
	size_t next_call = vector_count_up_to(calls, range->start);

	for (uint64_t key = range->start; key < range->end;) {
		const struct line_row *line = next_line ? &reader->lines.items[next_line - 1] : &no_line;
		const struct interval *call =
			next_call && key < calls->items[next_call - 1].end ? &calls->items[next_call - 1] : NULL;
		uint64_t line_change =
			next_line < reader->lines.count ? reader->lines.items[next_line].address : UINT64_MAX;
		uint64_t call_start = next_call < calls->count ? calls->items[next_call].start : UINT64_MAX;
		struct map_row row = { key, { [MAP_LINE] = line->line, [MAP_COLUMN] = line->column } };

		if (call || line->file != NO_FILE)
			row.values[MAP_SCOPE] = scope_of(&reader->maker, call ? call->value : 0, line->file);
		map_append(&reader->rows, row);
		key = min_u64(line_change, call ? call->end : call_start);
		next_line += key == line_change;
		next_call += key == call_start;
	}
	map_append(&reader->rows, (struct map_row){ .key = range->end });
}

static void *copy_items(const void *items, size_t count, size_t size)
{
	return count ? memcpy(must_resize(NULL, count, size), items, count * size) : NULL;
}

static bool make_rows(struct unit_reader *reader, const struct dwarf_unit *linked, struct unit *unit)
{
	const char *folder = entry_string(linked, &linked->root, AT_FOLDER);

	pthread_mutex_lock(&reader->context->lock);
	unit->folder = folder && *folder ? string_pool_add(reader->context->pool, folder, strlen(folder)) : NULL;
	pthread_mutex_unlock(&reader->context->lock);
	scope_maker_start_unit(&reader->maker, unit->folder);
	reader->rows.count = 0;
	vector_each (range, &reader->extent)
		join_range(reader, range);
	if (reader->maker.has_overlong_name)
		return fail("a function's name is longer than the limit of %u bytes", MAX_NAME_LENGTH);
	unit->rows.count = unit->rows.capacity = reader->rows.count;
	unit->rows.items = copy_items(reader->rows.items, unit->rows.count, sizeof(struct map_row));
	unit->scopes.count = unit->scopes.capacity = record_set_count(&reader->maker.scopes);
	unit->scopes.items =
		copy_items(record_set_items(&reader->maker.scopes), unit->scopes.count, sizeof(struct call_scope));
	return true;
}

/* A function that was deferred may be the one at 0, which must be known before any sequence there is dropped. */
static bool needs_whole_tree(const struct unit_reader *reader)
{
	return !reader->discarded.has_function_at_zero && interval_at(&reader->discarded.doubtful, 0) &&
	       may_be_code_at_zero(reader->context, UINT64_MAX);
}

/* A failure here leaves the unit its lines. */
static void read_cold(struct unit_reader *reader, struct unit *unit)
{
	const struct call_tree *tree = &reader->tree;

	start_unit_types(reader->types, tree->cache, unit->header, tree->unit, &reader->table, &unit->types);
	if (!read_unit_variables(&reader->variables, tree, reader->context, &unit->variables))
		unit->cold_error = must_copy(error_message());
	unit->variables.types = &unit->types;
	if (!end_unit_types(reader->types) && !unit->cold_error)
		unit->cold_error = must_copy(error_message());
}

static bool read_rows(struct unit_reader *reader, struct unit *unit)
{
	const struct dwarf_unit *linked = open_unit(&reader->cache, reader->context->file, unit->header);
	struct call_tree *tree = &reader->tree;

	if (!linked)
		return false;
	if (linked->root.abbreviation->tag == DW_TAG_partial_unit || linked->root.abbreviation->tag == DW_TAG_type_unit)
		return true;
	if (!read_line_table(linked, &reader->table))
		return false;
	find_discarded_code(&reader->table, &reader->discarded);
	if (!read_functions(reader, linked, unit) || (needs_whole_tree(reader) && !read_rest_of_call_tree(tree)) ||
	    !find_extent(reader, linked, unit))
		return false;
	keep_live_sequences(reader, unit);
	choose_lines(reader);
	if (!tree->reads_deferred && tree->deferred.count && has_unclaimed_lines(reader)) {
		if (!read_rest_of_call_tree(tree) || !find_extent(reader, linked, unit))
			return false;
		choose_lines(reader);
	}
	list_code_starts(&reader->table, tree, &unit->starts);
	unit->is_unsure_of_zero = !reader->discarded.has_function_at_zero;
	if (reader->types)
		read_cold(reader, unit);
	return !reader->extent.count || make_rows(reader, linked, unit);
}

void read_unit(struct unit_reader *reader, struct unit *unit)
{
	if (!read_rows(reader, unit)) {
		free(unit->error);
		unit->error = must_copy(error_message());
		unit->lacks_dwo = false;
	}
	unit_cache_trim(&reader->cache);
	if (reader->split.unit) {
		scope_maker_forget_names(&reader->maker);
		split_unit_close(&reader->split);
	}
}

bool read_remaining_types(struct unit_reader *reader)
{
	return !reader->types ||
	       read_type_units(reader->types, &reader->cache, &reader->context->split_search->package_dwarf);
}

void unit_deinit(struct unit *unit)
{
	vector_free(&unit->rows);
	vector_free(&unit->starts);
	vector_free(&unit->scopes);
	unit_variables_deinit(&unit->variables);
	free(unit->error);
	free(unit->cold_error);
	unit->error = unit->cold_error = NULL;
}
