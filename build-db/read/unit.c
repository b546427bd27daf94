/* Joins a unit's line table with its call tree. */
#include "build-db/read/unit.h"

#include <dwarf.h>

#include "common/error.h"

#define NO_FILE UINT32_MAX
#define LIBDW_BYTES_PER_LINE 40

struct line_row {
	uint64_t address;
	uint32_t file, line, column;
};

struct unit_reader {
	struct dwarf_context *context;
	struct unit *unit;
	struct call_tree tree;
	VECTOR(struct line_row) lines;
	Dwarf_Files *files;
	size_t file_count;
	const char **paths;            /* by file, in the pool; made when first needed */
	struct record_set named_files; /* pairs of a name and a file... */
	VECTOR(uint32_t) functions;    /* ...and the function that each is */
};

/* libdw joins a file's name to its folder, but not a relative folder to the unit's. */
static const char *path_of(struct unit_reader *reader, uint32_t file)
{
	const char *folder = reader->unit->folder;

	if (file >= reader->file_count)
		return NULL;
	if (reader->paths[file])
		return reader->paths[file];

	const char *name = or_empty(dwarf_filesrc(reader->files, file, NULL, NULL));
	bool is_whole = *name == '/' || !folder || (starts_with(name, folder) && name[strlen(folder)] == '/');
	auto_free char *path = is_whole ? must_copy(name) : must_format("%s/%s", folder, name);

	if (*name && !equal(name, "???"))
		reader->paths[file] = string_pool_add(reader->context->pool, path, strlen(path));
	return reader->paths[file];
}

static uint32_t function_of(struct unit_reader *reader, uint32_t name, uint32_t file)
{
	struct dwarf_context *context = reader->context;
	uint32_t pair[] = { name, file };
	uint32_t number = record_set_add(&reader->named_files, pair, sizeof(pair));

	if (number <= reader->functions.count)
		return reader->functions.items[number - 1];

	struct function_name named = name ? reader->tree.names.items[name - 1] : (struct function_name){ 0 };
	struct function function = { .declared_line = named.declared_line, .unmangled = named.unmangled };

	pthread_mutex_lock(&context->lock);
	function.name =
		named.name && *named.name ? string_pool_add(context->pool, named.name, strlen(named.name)) : NULL;
	function.file = path_of(reader, file);
	vector_push(&reader->functions, record_set_add(&context->functions, &function, sizeof(function)));
	pthread_mutex_unlock(&context->lock);
	return *vector_last(&reader->functions);
}

/* The scope of code that is in `file`, and in call `number`, if that is not 0. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_INLINE_DEPTH
static uint32_t scope_of(struct unit_reader *reader, uint32_t number, uint32_t file)
{
	struct call outside = { 0 };
	struct call *call = number ? &reader->tree.calls.items[number - 1] : &outside;

	if (call->latest_scope && call->latest_file == file)
		return call->latest_scope;

	struct call_scope scope = { .function = function_of(reader, call->name, file) };

	if (call->caller) {
		scope.caller = scope_of(reader, call->caller, call->file);
		scope.call_line = call->line;
		scope.call_column = call->column;
	}
	call->latest_file = file;
	return call->latest_scope = record_set_add(&reader->unit->scopes, &scope, sizeof(scope));
}

static struct line_row describe_line(Dwarf_Line *line)
{
	struct line_row row = { .file = NO_FILE };
	Dwarf_Files *files;
	size_t file;
	bool ends_sequence;
	int number = 0;
	int column = 0;

	dwarf_lineaddr(line, &row.address);
	if (dwarf_lineendsequence(line, &ends_sequence) != 0 || ends_sequence ||
	    dwarf_line_file(line, &files, &file) != 0)
		return row;
	dwarf_lineno(line, &number);
	dwarf_linecol(line, &column);
	return (struct line_row){ row.address, (uint32_t)file, (uint32_t)number, (uint32_t)column };
}

/* Of the rows at one address, the last describes the instruction. */
static bool read_line_table(struct unit_reader *reader, Dwarf_Die *die)
{
	Dwarf_Lines *lines;
	size_t count;

	if (!dwarf_hasattr(die, DW_AT_stmt_list))
		return true;
	if (dwarf_getsrclines(die, &lines, &count) != 0 ||
	    dwarf_getsrcfiles(die, &reader->files, &reader->file_count) != 0)
		return fail("line table: %s", dwarf_errmsg(-1));
	reader->paths = must_allocate(reader->file_count, sizeof(*reader->paths));
	reader->unit->libdw_bytes += count * LIBDW_BYTES_PER_LINE;
	for (size_t i = 0; i < count; i++) {
		struct line_row row = describe_line(dwarf_onesrcline(lines, i));

		if (reader->lines.count && vector_last(&reader->lines)->address == row.address)
			reader->lines.count--;
		vector_push(&reader->lines, row);
	}
	return true;
}

static bool has_unclaimed_lines(const struct unit_reader *reader)
{
	const interval_list *calls = &reader->tree.ranges;
	size_t next = 0;

	vector_each (line, &reader->lines) {
		while (next < calls->count && calls->items[next].end <= line->address)
			next++;
		if (line->file != NO_FILE && (next == calls->count || line->address < calls->items[next].start) &&
		    interval_at(&reader->tree.extent, line->address) &&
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
			row.values[MAP_SCOPE] = scope_of(reader, call ? call->value : 0, line->file);
		map_append(&reader->unit->rows, row);
		key = min_u64(line_change, call ? call->end : call_start);
		next_line += key == line_change;
		next_call += key == call_start;
	}
	map_append(&reader->unit->rows, (struct map_row){ .key = range->end });
}

static bool find_tree_root(struct unit *unit, Dwarf_Die *die, Dwarf_Die *root)
{
	Dwarf_Attribute attribute;
	uint8_t type;

	if (dwarf_cu_info(die->cu, NULL, &type, NULL, root, NULL, NULL, NULL) != 0)
		return fail("%s", dwarf_errmsg(-1));
	if (type != DW_UT_skeleton)
		*root = *die;
	if (root->addr)
		return true;
	unit->lacks_dwo = true;
	return fail("its split DWARF file %s is missing, or is from another build",
		    or_empty(dwarf_formstring(dwarf_attr(die, DW_AT_dwo_name, &attribute)
						      ?: dwarf_attr(die, DW_AT_GNU_dwo_name, &attribute))));
}

static bool read_rows(struct unit_reader *reader, Dwarf *dwarf)
{
	Dwarf_Attribute attribute;
	Dwarf_Die die;
	Dwarf_Die root;

	if (!dwarf_offdie(dwarf, reader->unit->offset, &die) || dwarf_tag(&die) == DW_TAG_invalid)
		return fail("%s", dwarf_errmsg(-1));
	if (dwarf_tag(&die) == DW_TAG_partial_unit || dwarf_tag(&die) == DW_TAG_type_unit)
		return true;
	if (!find_tree_root(reader->unit, &die, &root))
		return false;
	reader->tree.unit_end = root.addr == die.addr ? (const uint8_t *)die.addr + reader->unit->size : NULL;
	if (!read_call_tree(&die, &root, &reader->tree))
		return false;
	if (!reader->tree.extent.count)
		return true;

	const char *folder = dwarf_formstring(dwarf_attr(&die, DW_AT_comp_dir, &attribute));

	pthread_mutex_lock(&reader->context->lock);
	reader->unit->folder =
		folder && *folder ? string_pool_add(reader->context->pool, folder, strlen(folder)) : NULL;
	pthread_mutex_unlock(&reader->context->lock);
	if (!read_line_table(reader, &die) || (has_unclaimed_lines(reader) && !read_rest_of_call_tree(&reader->tree)))
		return false;
	vector_each (range, &reader->tree.extent)
		join_range(reader, range);
	return true;
}

void read_unit(struct dwarf_context *context, Dwarf *dwarf, struct unit *unit)
{
	struct unit_reader reader = { .context = context, .unit = unit, .tree.context = context };

	if (!read_rows(&reader, dwarf))
		unit->error = must_copy(error_message());
	record_set_freeze(&unit->scopes);
	vector_shrink(&unit->rows);
	call_tree_deinit(&reader.tree);
	record_set_deinit(&reader.named_files);
	vector_free(&reader.functions);
	vector_free(&reader.lines);
	free((void *)reader.paths);
}

void unit_deinit(struct unit *unit)
{
	vector_free(&unit->rows);
	record_set_deinit(&unit->scopes);
	free(unit->error);
	unit->error = NULL;
}
