/* Shares a file's compilation units out among threads, and joins what they read. */
#include <inttypes.h>
#include <stdatomic.h>

#include "build-db/debug_files/debug_sections.h"
#include "build-db/debug_files/dwz.h"
#include "build-db/debug_files/split.h"
#include "build-db/units/unit.h"
#include "common/threads.h"

#define UNREADABLE "DWARF could not be read"
#define NO_INLINE_CHAINS "lines were read, but inline chains are missing"
#define NO_COLD "lines were read, but some types, variables or calls are missing"

#define BYTES_PER_THREAD (256U << 10)
/* After this much of .debug_info, a thread lets go of the file's pages. */
#define BYTES_PER_RELEASE (32U << 20)

struct dwarf_reader {
	struct dwarf_context context;
	struct debug_sections debug, shared;
	struct dwarf_file file, supplement;
	struct elf_file dwz;
	struct split_search split_search;
	VECTOR(struct unit) units;
	atomic_size_t next_unit;
	atomic_bool has_damaged_type_units;
};

static void *read_units(void *context)
{
	struct dwarf_reader *reader = context;
	struct unit_reader *unit_reader = unit_reader_create(&reader->context);
	size_t held = 0;

	for (size_t number; (number = reader->next_unit++) < reader->units.count;) {
		struct unit *unit = &reader->units.items[number];

		read_unit(unit_reader, unit);
		held += unit->header->end - unit->header->offset;
		if (held > BYTES_PER_RELEASE) {
			elf_file_release_pages(reader->debug.file);
			held = 0;
		}
	}
	if (!read_remaining_types(unit_reader))
		reader->has_damaged_type_units = true;
	unit_reader_destroy(unit_reader);
	return NULL;
}

static void find_code(const struct object *object, struct dwarf_context *context)
{
	vector_each (section, &object->sections)
		if (section->flags & SECTION_EXECUTABLE && !(section->flags & SECTION_OVERLAY))
			vector_push(&context->code, (struct interval){ section->key, section_end(section), 1 });
	flatten_intervals(&context->code);
	vector_each (symbol, &object->symbols)
		if (symbol->flags & SYMBOL_FUNCTION && starts_with(symbol->name, "_ZT"))
			vector_push(&context->thunks, (struct interval){ symbol->key, symbol->key + symbol->size, 1 });
	flatten_intervals(&context->thunks);
	find_low_functions(object, context);
}

/*
 * Where several units have lines for a key, as for an inline C++ function, the highest rank wins. The first unit has
 * the highest. Lines at 0 that no function vouches for rank below all others. claimant() undoes this numbering.
 */
static uint32_t rank_of_claim(const struct dwarf_reader *reader, size_t number, uint64_t start)
{
	bool is_unsure = !start && reader->units.items[number].is_unsure_of_zero;

	return (uint32_t)((is_unsure ? 1 : 2) * reader->units.count - number);
}

static const struct unit *claimant(const struct dwarf_reader *reader, const struct interval *claim)
{
	return &reader->units.items[(2 * reader->units.count - claim->value) % reader->units.count];
}

static void share_out_keys(const struct dwarf_reader *reader, interval_list *claims)
{
	for (size_t number = 0; number < reader->units.count; number++) {
		const map_rows *rows = &reader->units.items[number].rows;
		uint64_t start = 0;

		for (size_t i = 0; i < rows->count; i++)
			if (!i || !rows->items[i - 1].values[MAP_SCOPE])
				start = rows->items[i].key;
			else if (!rows->items[i].values[MAP_SCOPE])
				vector_push(claims, (struct interval){ start, rows->items[i].key,
								       rank_of_claim(reader, number, start) });
	}
	flatten_intervals(claims);
}

static void append_scopes(struct lines *lines, struct unit *unit)
{
	unit->scopes_before = (uint32_t)lines->scopes.count;
	vector_each (scope, &unit->scopes) {
		scope->caller += scope->caller ? unit->scopes_before : 0;
		vector_push(&lines->scopes, *scope);
	}
	vector_free(&unit->scopes);
}

static void join_units(struct dwarf_reader *reader, struct lines *lines)
{
	const struct function *functions = record_set_items(&reader->context.functions);
	interval_list claims = { 0 };
	size_t row_count = 0;
	size_t scope_count = 0;

	for (uint32_t i = 0; i < record_set_count(&reader->context.functions); i++)
		vector_push(&lines->functions, functions[i]);
	vector_each (unit, &reader->units) {
		row_count += unit->rows.count;
		scope_count += unit->scopes.count;
	}
	vector_reserve(&lines->scopes, scope_count);
	vector_each (unit, &reader->units)
		append_scopes(lines, unit);
	share_out_keys(reader, &claims);
	vector_reserve(&lines->rows, row_count + claims.count);
	prefer_huge_pages(lines->rows.items, lines->rows.capacity * sizeof(struct map_row));
	vector_each (claim, &claims) {
		const struct unit *unit = claimant(reader, claim);
		const map_rows *rows = &unit->rows;

		for (size_t i = vector_count_up_to(rows, claim->start) - 1; rows->items[i].key < claim->end; i++) {
			struct map_row row = rows->items[i];

			row.key = max_u64(row.key, claim->start);
			row.values[MAP_SCOPE] += row.values[MAP_SCOPE] ? unit->scopes_before : 0;
			map_append(&lines->rows, row);
		}
		map_append(&lines->rows, (struct map_row){ .key = claim->end });
	}
	vector_free(&claims);
}

/* The folder of the unit with the most rows: a kernel's assembly files may name another. */
static const char *build_folder(const struct dwarf_reader *reader)
{
	const struct unit *largest = NULL;

	vector_each (unit, &reader->units)
		if (!largest || unit->rows.count > largest->rows.count)
			largest = unit;
	return largest ? largest->folder : NULL;
}

static void find_shared_code(const struct dwarf_reader *reader, struct object *object)
{
	code_starts starts = { 0 };

	vector_each (unit, &reader->units)
		vector_each (start, &unit->starts)
			vector_push(&starts, *start);
	mark_shared_code(&starts, object);
	vector_free(&starts);
}

/* A unit that could not be read is worse news than one that only lacks its `.dwo` file. */
static bool check_units(const struct dwarf_reader *reader, struct shortfall *shortfall)
{
	const struct unit *worst = NULL;
	size_t count = 0;

	vector_each (unit, &reader->units)
		if (unit->error) {
			worst = !worst || (worst->lacks_dwo && !unit->lacks_dwo) ? unit : worst;
			count++;
			shortfall->lacks_file |= unit->lacks_dwo;
		}
	return !worst || fail("%s: %zu of %zu compilation units; in that at 0x%" PRIx64 ", %s",
			      worst->lacks_dwo ? NO_INLINE_CHAINS : UNREADABLE, count, reader->units.count,
			      worst->header->root, worst->error);
}

static bool check_cold(const struct dwarf_reader *reader)
{
	vector_each (unit, &reader->units)
		if (unit->cold_error)
			return fail(NO_COLD ": %s", unit->cold_error);
	return !reader->has_damaged_type_units || fail(NO_COLD ": the entries of some types are damaged");
}

static void store_cold(struct dwarf_reader *reader, struct object *object)
{
	VECTOR(struct unit_variables *) variables = { 0 };

	vector_each (unit, &reader->units)
		vector_push(&variables, &unit->variables);
	store_types(reader->context.types, object);
	store_functions(variables.items, variables.count, object);
	store_globals(variables.items, variables.count, object);
	vector_each (unit, &reader->units)
		unit_variables_deinit(&unit->variables);
	vector_free(&variables);
}

static bool load_supplement(struct source *source, struct dwarf_reader *reader)
{
	if (!debug_sections_load(&reader->dwz, source->request, &reader->shared))
		return false;
	reader->supplement = debug_sections_view(&reader->shared);
	reader->file.supplement = &reader->supplement;
	return dwarf_list_units(&reader->supplement);
}

static bool load_sections(struct source *source, struct dwarf_reader *reader)
{
	if (!debug_sections_load(source->file, source->request, &reader->debug))
		return false;
	/* A kernel linked with --emit-relocs has relocations too, which the linker has already applied. */
	if (is_relocatable(source) && !debug_sections_relocate(&reader->debug, source))
		return false;
	reader->file = debug_sections_view(&reader->debug);
	if (reader->dwz.elf && !load_supplement(source, reader))
		return fail_within("its dwz file");
	if (!dwarf_list_units(&reader->file))
		return false;
	elf_file_release_pages(reader->debug.file);
	return true;
}

static bool read_dwarf(struct source *source, struct dwarf_reader *reader)
{
	auto_free char *why_no_supplement = open_dwz_file(source, &reader->dwz) ? NULL : must_copy(error_message());

	if (!load_sections(source, reader))
		return fail_within(UNREADABLE);
	reader->context.lacks_supplement = why_no_supplement;
	if (!source->request->is_lean && !why_no_supplement)
		reader->context.types = type_graph_create(source->object->kind == KIND_MODULE);
	find_code(source->object, &reader->context);
	vector_each (header, &reader->file.units)
		if (header->type != DW_UT_type && header->type != DW_UT_partial)
			vector_push(&reader->units, (struct unit){ .header = header });
	run_on_threads(
		min_u64(source->request->threads, reader->debug.sections[DEBUG_INFO].size / BYTES_PER_THREAD + 1),
		read_units, reader);
	debug_sections_deinit(&reader->debug);
	elf_file_release_pages(reader->debug.file);
	if (reader->context.types)
		store_cold(reader, source->object);
	source->object->strings[OBJECT_BUILD_FOLDER] = build_folder(reader);
	join_units(reader, &source->object->lines);
	find_shared_code(reader, source->object);
	return check_units(reader, source->shortfall) && check_cold(reader) &&
	       (!why_no_supplement || fail(NO_INLINE_CHAINS ": %s", why_no_supplement));
}

static void dwarf_reader_deinit(struct dwarf_reader *reader)
{
	vector_each (unit, &reader->units)
		unit_deinit(unit);
	vector_free(&reader->units);
	vector_free(&reader->context.code);
	vector_free(&reader->context.thunks);
	vector_free(&reader->context.low_functions);
	record_set_deinit(&reader->context.functions);
	type_graph_destroy(reader->context.types);
	split_search_deinit(&reader->split_search);
	dwarf_file_deinit(&reader->file);
	dwarf_file_deinit(&reader->supplement);
	debug_sections_deinit(&reader->debug);
	debug_sections_deinit(&reader->shared);
	elf_file_close(&reader->dwz);
}

void read_lines(struct source *source)
{
	if (!source->file->has_dwarf)
		return;

	CLEANUP(dwarf_reader_deinit) struct dwarf_reader reader = { .dwz = ELF_FILE_CLOSED };

	reader.context = (struct dwarf_context){ .file = &reader.file,
						 .split_search = &reader.split_search,
						 .lock = PTHREAD_MUTEX_INITIALIZER,
						 .pool = source->object->pool };
	split_search_init(&reader.split_search, source->request->path, source->request->is_lean);
	if (!read_dwarf(source, &reader))
		source->shortfall->reason = source->object->strings[OBJECT_NOTE] =
			object_string(source->object, error_message());
}
