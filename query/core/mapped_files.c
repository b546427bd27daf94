/* Loads from NT_FILE, which lists every mapping of a file. */
#include "query/core/objects.h"

#define DELETED " (deleted)"
#define MAX_OBJECT_MAPPINGS 4096

struct mapped_file {
	uint64_t start, end, offset;
	const char *path;
};
typedef VECTOR(struct mapped_file) mapped_files;

static bool parse_list(const struct core_file *file, const text *note, mapped_files *list)
{
	unsigned word = file->architecture->address_size;
	struct cursor paths = core_cursor(file, note->items, note->count);
	uint64_t count = cursor_unsigned(&paths, word);
	uint64_t page_size = cursor_unsigned(&paths, word);
	struct cursor ranges = cursor_part(&paths, min_u64(count, note->count) * 3 * word);

	while (cursor_left(&ranges)) {
		struct mapped_file entry;

		entry.start = cursor_unsigned(&ranges, word);
		entry.end = cursor_unsigned(&ranges, word);
		entry.offset = cursor_unsigned(&ranges, word) * page_size;
		entry.path = cursor_string(&paths);
		if (!paths.has_overrun && entry.start < entry.end)
			vector_push(list, entry);
	}
	vector_sort_by_key(list);
	return !paths.has_overrun;
}

/* A program may also map an ELF file as data, to read its symbols. `last` is the last mapping in the load's range. */
static bool is_loaded(const struct load *load, const struct mapped_file *last)
{
	vector_each (segment, &load->segments) {
		const struct program_header *mapping = core_segment(load->file, load->bias + segment->address);

		if ((segment->flags & PF_X && mapping && !(mapping->flags & PF_X)) ||
		    (segment->file_size && load->bias + segment->address >= last->end))
			return false;
	}
	return true;
}

/*
 * Whether a mapping belongs to the same load as the one before. Without the ELF header, a second load shows only by
 * going back to offset 0. lld's programs map that offset several times in a row.
 */
static bool continues_load(const struct mapped_file *entry)
{
	return equal(entry->path, entry[-1].path) && (entry->offset || !entry[-1].offset);
}

/* Adds the load that starts with `*next`, and moves past its mappings. */
static bool add_next(struct objects *objects, const struct mapped_file **next, const struct mapped_file *end)
{
	const struct mapped_file *first = *next;
	const struct mapped_file *last = first;
	struct load load = read_load(objects->file, first->start);
	auto_free char *path = must_copy_part(
		first->path, strlen(first->path) - (ends_with(first->path, DELETED) ? strlen(DELETED) : 0));
	bool is_object = load.segments.count || !first->offset;

	if (load.segments.count) {
		while (last + 1 < end && last[1].start < load.end && last - first < MAX_OBJECT_MAPPINGS)
			last++;
		is_object = equal(last->path, first->path) && is_loaded(&load, last);
	} else {
		while (is_object && last + 1 < end && continues_load(last + 1))
			last++;
		load.end = last->end;
	}
	if (!is_object) {
		last = first;
		vector_free(&load.segments);
		load = (struct load){ .start = first->start, .end = first->end };
	}
	*next = last + 1;
	return add_load(objects, &load, path, is_object ? place_load : NULL);
}

bool add_mapped_files(struct objects *objects)
{
	mapped_files list = { 0 };
	bool is_done = true;

	if (!parse_list(objects->file, &objects->process->files, &list))
		objects->problem = "the core's list of mapped files is damaged";
	for (const struct mapped_file *next = list.items; is_done && next && next < list.items + list.count;)
		is_done = add_next(objects, &next, list.items + list.count);
	vector_free(&list);
	return is_done;
}
