/* Loads from NT_FILE, which lists every mapping of a file. */
#include "query/core/objects.h"

#define MAX_OBJECT_MAPPINGS 4096

static bool parse_list(const struct core_file *file, const text *note, mapped_files *list)
{
	unsigned word = file->architecture->address_size;
	struct cursor paths = core_cursor(file, note->items, note->count);
	uint64_t count = cursor_unsigned(&paths, word);
	uint64_t page_size = cursor_unsigned(&paths, word);
	struct cursor ranges = cursor_part(&paths, min_u64(count, note->count) * 3 * word);

	while (cursor_left(&ranges)) {
		struct mapped_file entry = { 0 };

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

static bool is_same_file(const struct mapped_file *a, const struct mapped_file *b)
{
	return equal(a->path, b->path);
}

bool is_mapped_as(const struct load *load, const struct program_header *segment, uint64_t bias)
{
	uint64_t address = bias + segment->address;
	const struct program_header *memory = core_segment(load->file, address);

	if (!segment->file_size)
		return true;
	if (segment->flags & PF_X && memory && !(memory->flags & PF_X))
		return false;
	for (const struct mapped_file *entry = load->first; entry <= load->last; entry++)
		if (entry->start <= address && address < entry->end && is_same_file(entry, load->first))
			return entry->start - entry->offset == address - segment->offset;
	/* Some programs copy their code to huge pages, which are not the file's. */
	return memory && address < load->last->end;
}

static bool overlaps_segment(const struct load *load, const struct mapped_file *entry)
{
	vector_each (segment, &load->segments)
		if (entry->start < load->bias + segment_end(segment) && entry->end > load->bias + segment->address)
			return true;
	return false;
}

/*
 * Takes the mappings that the load's ELF header describes. False if they are not there: a program may also map an ELF
 * file, or its first page, as data. Other files may lie in the gaps between segments.
 */
static bool take_described_mappings(struct load *load, struct mapped_file *first, const struct mapped_file *end)
{
	for (struct mapped_file *entry = first; entry < end && entry->start < load->end; entry++)
		if (is_same_file(entry, first))
			load->last = entry;
	vector_each (segment, &load->segments)
		if (!is_mapped_as(load, segment, load->bias))
			return false;
	for (struct mapped_file *entry = first; entry <= load->last; entry++)
		entry->is_taken |= overlaps_segment(load, entry) || (is_same_file(entry, first) && entry->offset);
	return true;
}

/*
 * Without the ELF header, a second load shows only by going back to offset 0. lld's programs map that offset several
 * times in a row.
 */
static void take_following_mappings(struct load *load, struct mapped_file *first, const struct mapped_file *end)
{
	for (struct mapped_file *entry = first + 1;
	     entry < end && is_same_file(entry, first) && (entry->offset || !entry[-1].offset); entry++) {
		entry->is_taken = true;
		load->last = entry;
	}
	load->end = load->last->end;
}

static bool add_file(struct objects *objects, struct mapped_file *first)
{
	const struct mapped_file *end =
		first + min_u64(MAX_OBJECT_MAPPINGS, (size_t)(vector_last(&objects->files) + 1 - first));
	struct load load = read_load(objects->file, first->start);
	bool is_object = !first->offset;

	load.first = load.last = first;
	if (load.segments.count)
		is_object = take_described_mappings(&load, first, end);
	else if (is_object)
		take_following_mappings(&load, first, end);
	if (!is_object) {
		vector_free(&load.segments);
		load = (struct load){ .start = first->start, .end = first->end };
	}
	return add_load(objects, &load, first->path, is_object ? place_candidates : NULL);
}

bool add_mapped_files(struct objects *objects)
{
	if (!parse_list(objects->file, &objects->process->files, &objects->files))
		objects->problem = "the core's list of mapped files is damaged";
	vector_each (entry, &objects->files)
		if (!entry->is_taken && !add_file(objects, entry))
			return false;
	return true;
}
