/* Shares a file's compilation units out among threads, and joins what they read. */
#include <inttypes.h>
#include <stdatomic.h>

#include "build-db/read/debug_sections.h"
#include "build-db/read/dwz.h"
#include "build-db/read/threads.h"
#include "build-db/read/unit.h"

#define BYTES_PER_THREAD (256U << 10)
/* libdw frees nothing of a unit until its handle is closed, so a thread takes a new handle after this much. */
#define BYTES_PER_HANDLE (32U << 20)

struct dwarf_reader {
	struct dwarf_context context;
	struct debug_sections debug, shared;
	struct elf_file dwz;
	VECTOR(struct unit) units;
	atomic_size_t next_unit;
};

struct handles {
	struct dwarf_handle own, shared;
};

static void close_handles(struct handles *handles)
{
	dwarf_handle_close(&handles->own);
	dwarf_handle_close(&handles->shared);
}

static bool open_handles(const struct dwarf_reader *reader, struct handles *handles)
{
	close_handles(handles);
	if (!dwarf_handle_open(&reader->debug, &handles->own))
		return false;
	if (!reader->dwz.elf)
		return true;
	if (!dwarf_handle_open(&reader->shared, &handles->shared))
		return fail_within("its dwz file");
	dwarf_setalt(handles->own.dwarf, handles->shared.dwarf);
	return true;
}

static bool list_units(struct dwarf_reader *reader)
{
	CLEANUP(close_handles) struct handles handles = { 0 };
	size_t header_size;
	int status;

	if (!open_handles(reader, &handles))
		return false;
	for (Dwarf_Off offset = 0, next;
	     (status = dwarf_nextcu(handles.own.dwarf, offset, &next, &header_size, NULL, NULL, NULL)) == 0;
	     offset = next) {
		if (next < offset + header_size || next > reader->debug.sections[DEBUG_INFO].size)
			return fail("a compilation unit's length is damaged");
		vector_push(&reader->units,
			    (struct unit){ .offset = offset + header_size, .size = next - offset - header_size });
	}
	return status > 0 || fail("%s", dwarf_errmsg(-1));
}

static void *read_units(void *context)
{
	struct dwarf_reader *reader = context;
	CLEANUP(close_handles) struct handles handles = { 0 };
	size_t held = SIZE_MAX;

	for (size_t number; (number = reader->next_unit++) < reader->units.count;) {
		struct unit *unit = &reader->units.items[number];

		if (held > BYTES_PER_HANDLE) {
			debug_sections_release_pages(&reader->debug);
			if (!open_handles(reader, &handles)) {
				unit->error = must_copy(error_message());
				continue;
			}
			held = 0;
		}
		read_unit(&reader->context, handles.own.dwarf, unit);
		held += unit->size + unit->libdw_bytes;
	}
	return NULL;
}

static void find_code(const struct object *object, struct dwarf_context *context)
{
	vector_each (section, &object->sections)
		if (section->flags & SECTION_EXECUTABLE && !(section->flags & SECTION_OVERLAY))
			vector_push(&context->code, (struct interval){ section->key, section_end(section), 1 });
	flatten_intervals(&context->code);
	vector_each (symbol, &object->symbols) {
		if (!symbol->key && symbol->flags & SYMBOL_FUNCTION) {
			context->zero_is_code = true;
			context->zero_size = max_u64(context->zero_size, symbol->size);
		}
		if (starts_with(symbol->name, "_ZT") && symbol->flags & SYMBOL_FUNCTION)
			vector_push(&context->thunks, (struct interval){ symbol->key, symbol->key + symbol->size, 1 });
	}
	flatten_intervals(&context->thunks);
}

/* Which unit describes which keys. Where several claim one, as for an inline C++ function, the first has it. */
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
								       (uint32_t)(reader->units.count - number) });
	}
	flatten_intervals(claims);
}

static void append_scopes(struct lines *lines, struct unit *unit)
{
	const struct call_scope *scopes = record_set_items(&unit->scopes);
	uint32_t before = (uint32_t)lines->scopes.count;

	for (uint32_t i = 0; i < record_set_count(&unit->scopes); i++) {
		vector_push(&lines->scopes, scopes[i]);
		vector_last(&lines->scopes)->caller += scopes[i].caller ? before : 0;
	}
	vector_each (row, &unit->rows)
		row->values[MAP_SCOPE] += row->values[MAP_SCOPE] ? before : 0;
	record_set_deinit(&unit->scopes);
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
		scope_count += record_set_count(&unit->scopes);
	}
	vector_reserve(&lines->scopes, scope_count);
	vector_each (unit, &reader->units)
		append_scopes(lines, unit);
	share_out_keys(reader, &claims);
	vector_reserve(&lines->rows, row_count + claims.count);
	prefer_huge_pages(lines->rows.items, lines->rows.capacity * sizeof(struct map_row));
	vector_each (claim, &claims) {
		const map_rows *rows = &reader->units.items[reader->units.count - claim->value].rows;

		for (size_t i = vector_count_up_to(rows, claim->start) - 1; rows->items[i].key < claim->end; i++) {
			struct map_row row = rows->items[i];

			row.key = max_u64(row.key, claim->start);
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

static bool check_units(const struct dwarf_reader *reader, struct shortfall *shortfall)
{
	const struct unit *first = NULL;
	size_t count = 0;

	vector_each (unit, &reader->units)
		if (unit->error) {
			first = first ?: unit;
			count++;
			shortfall->may_pass |= unit->lacks_dwo;
		}
	return !first || fail("%zu of %zu compilation units; in that at 0x%" PRIx64 ", %s", count, reader->units.count,
			      first->offset, first->error);
}

static bool read_dwarf(struct source *source, struct dwarf_reader *reader)
{
	unsigned threads = source->request->threads;

	if (!open_dwz_file(source, &reader->dwz) || !debug_sections_load(source->file, threads, &reader->debug))
		return false;
	if (reader->dwz.elf && !debug_sections_load(&reader->dwz, threads, &reader->shared))
		return fail_within("its dwz file");
	/* A kernel linked with --emit-relocs has relocations too, which the linker has already applied. */
	if (is_relocatable(source) && !debug_sections_relocate(&reader->debug, source))
		return false;
	find_code(source->object, &reader->context);
	/* Only a linker discards code, and what it leaves near 0 cannot reach code that lies high. */
	if (!is_relocatable(source) && vector_count_up_to(&reader->context.code, UINT32_MAX))
		debug_sections_move_dead_lines(&reader->debug, reader->context.zero_is_code);
	debug_sections_release_pages(&reader->debug);
	if (!list_units(reader))
		return false;
	run_on_threads(min_u64(threads, reader->debug.sections[DEBUG_INFO].size / BYTES_PER_THREAD + 1), read_units,
		       reader);
	debug_sections_deinit(&reader->debug);
	debug_sections_release_pages(&reader->debug);
	source->object->strings[OBJECT_BUILD_FOLDER] = build_folder(reader);
	join_units(reader, &source->object->lines);
	return check_units(reader, source->shortfall);
}

void read_lines(struct source *source)
{
	struct dwarf_reader reader = { .context = { .lock = PTHREAD_MUTEX_INITIALIZER, .pool = source->object->pool },
				       .dwz = ELF_FILE_CLOSED };

	if (source->file->has_dwarf && !read_dwarf(source, &reader)) {
		error_prefix("DWARF could not be read");
		source->shortfall->reason = source->object->strings[OBJECT_NOTE] =
			object_string(source->object, error_message());
	}
	vector_each (unit, &reader.units)
		unit_deinit(unit);
	vector_free(&reader.units);
	vector_free(&reader.context.code);
	vector_free(&reader.context.thunks);
	record_set_deinit(&reader.context.functions);
	debug_sections_deinit(&reader.debug);
	debug_sections_deinit(&reader.shared);
	elf_file_close(&reader.dwz);
}
