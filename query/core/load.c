/* What the core holds of one object, and which indexed builds that allows. */
#include "query/core/objects.h"
#include "query/space/loaders.h"

#define MAX_OBJECT_SEGMENTS 128
#define MAX_NOTES_SIZE 4096
#define LARGEST_PAGE (64U << 10)

/* Notes are aligned, and a build ID's header does not occur by chance. False if the core lacks the range. */
static bool find_build_id(struct load *load, uint64_t address, uint64_t size)
{
	uint8_t bytes[MAX_NOTES_SIZE];
	struct cursor range = core_cursor(load->file, bytes, min_u64(size, sizeof(bytes)));

	if (!core_read(load->file, address, bytes, cursor_left(&range)))
		return false;
	for (; !*load->build_id && cursor_left(&range); cursor_bytes(&range, 4)) {
		struct cursor note = range;
		uint64_t owner_size = cursor_unsigned(&note, 4);
		uint64_t id_size = cursor_unsigned(&note, 4);
		uint64_t type = cursor_unsigned(&note, 4);
		const uint8_t *owner = cursor_bytes(&note, 4);
		const uint8_t *id = cursor_bytes(&note, id_size);

		if (!note.has_overrun && type == NT_GNU_BUILD_ID && owner_size == 4 && memcmp(owner, "GNU", 4) == 0 &&
		    id_size <= MAX_BUILD_ID_SIZE)
			bytes_to_hex(id, id_size, load->build_id);
	}
	return true;
}

struct load read_load(const struct core_file *file, uint64_t start)
{
	struct load load = { .file = file, .start = start };
	uint8_t bytes[MAX_OBJECT_SEGMENTS * sizeof(Elf64_Phdr)];
	struct elf_header header;

	if (!core_read(file, start, bytes, sizeof(Elf64_Ehdr)) || !parse_elf_header(bytes, &header) ||
	    header.segment_count > MAX_OBJECT_SEGMENTS)
		return load;
	struct cursor table = core_cursor(file, bytes, (size_t)header.segment_count * program_header_size(&header));

	if (!core_read(file, start + header.segments_offset, bytes, cursor_left(&table)))
		return load;
	for (struct cursor cursor = table; cursor_left(&cursor);) {
		struct program_header segment = parse_program_header(&header, &cursor);

		if (segment.type != PT_LOAD)
			continue;
		if (!load.segments.count)
			load.bias = start - (segment.address - segment.offset);
		load.end = max_u64(load.end, align_up(load.bias + segment_end(&segment), SMALLEST_PAGE));
		vector_push(&load.segments, segment);
	}
	load.has_notes = load.segments.count;
	while (load.segments.count && cursor_left(&table)) {
		struct program_header segment = parse_program_header(&header, &table);

		if (segment.type == PT_NOTE)
			load.has_notes &= find_build_id(&load, load.bias + segment.address, segment.file_size);
	}
	/* Go's linker puts the build ID on the first page, but in no note segment. */
	if (load.segments.count && !*load.build_id)
		find_build_id(&load, start, SMALLEST_PAGE);
	return load;
}

/* The gaps between an object's segments are not its own. */
static bool map_segments(struct symq_space *space, const struct load *load, struct image *image)
{
	struct mapping mapping = { .start = load->start, .image = image };

	for (size_t i = 1; i < load->segments.count; i++) {
		uint64_t gap = align_up(load->bias + segment_end(&load->segments.items[i - 1]), SMALLEST_PAGE);
		uint64_t next = (load->bias + load->segments.items[i].address) & -SMALLEST_PAGE;

		if (gap <= mapping.start || next <= gap || next >= load->end)
			continue;
		mapping.last = gap - 1;
		if (!space_add_mapping(space, mapping))
			return false;
		mapping.start = next;
	}
	mapping.last = load->end - 1;
	return space_add_mapping(space, mapping);
}

/* Whether the process had code just where the segment would be. A core need not list a mapping that it left out. */
static bool code_is_mapped(const struct core_file *file, const struct segment_info *code, uint64_t bias)
{
	uint64_t end = bias + code->address + code->memory_size;
	const struct program_header *first = core_segment(file, bias + code->address);
	const struct program_header *last = core_segment(file, end - 1);

	if (!first || !last)
		return !first && !last;
	for (uint64_t page = SMALLEST_PAGE; first->flags & last->flags & PF_X && page <= LARGEST_PAGE; page *= 4)
		if (segment_end(last) == align_up(end, page))
			return true;
	return false;
}

static bool is_same_segment(const struct program_header *loaded, const struct segment_info *segment, bool has_offsets)
{
	return loaded->address == segment->address && loaded->memory_size == segment->memory_size &&
	       (!has_offsets || loaded->file_size == segment->file_size);
}

/* A linker may put the note where the core has no page. */
static bool would_show_build_id(const struct load *load, const struct symq_index *index, uint64_t bias)
{
	struct section_info note;

	return load->has_notes && index_flags(index) & OBJECT_HAS_BUILD_ID &&
	       (next_section_named(index, ".note.gnu.build-id", &(uint32_t){ 0 }, &note) != SYMQ_FOUND ||
		core_read(load->file, bias + note.address, &(uint8_t){ 0 }, 1));
}

/* Sets `*mismatch` if something refutes the build. */
static bool compare_layout(const struct load *load, const struct symq_index *index, uint64_t bias,
			   const char **mismatch)
{
	struct segment_info segment;
	struct section_info dynamic;
	uint32_t count = index_segment_count(index);

	if (would_show_build_id(load, index, bias))
		*mismatch = "this build has a build ID, and the one that ran has none";
	if (load->segments.count && load->segments.count != count)
		*mismatch = "this build has other segments than the one that ran";
	for (uint32_t number = 1; number <= count && !*mismatch; number++) {
		const struct program_header *loaded = load->segments.count ? &load->segments.items[number - 1] : NULL;

		if (!index_segment(index, number, &segment))
			return false;
		if (loaded ? !is_same_segment(loaded, &segment, index_flags(index) & OBJECT_HAS_FILE_OFFSETS)
			   : segment.executable && !code_is_mapped(load->file, &segment, bias))
			*mismatch = "this build has other segments than the one that ran";
	}

	enum symq_status status =
		load->dynamic ? next_section_named(index, ".dynamic", &(uint32_t){ 0 }, &dynamic) : SYMQ_ABSENT;

	if (status == SYMQ_FOUND && dynamic.address + bias != load->dynamic)
		*mismatch = "this build has its dynamic section elsewhere than the one that ran";
	return status != SYMQ_ERROR;
}

/* Without an ELF header, the load's first mappings may be data. It starts where the build's segments fit NT_FILE. */
static uint64_t find_start(const struct load *load, const struct symq_index *index, uint64_t lowest)
{
	struct segment_info info;

	for (const struct mapped_file *entry = load->first; entry && entry <= load->last && !entry->offset; entry++) {
		bool fits = index_flags(index) & OBJECT_HAS_FILE_OFFSETS;

		for (uint32_t number = 1; fits && number <= index_segment_count(index); number++)
			fits = index_segment(index, number, &info) &&
			       is_mapped_as(load,
					    &(struct program_header){ .address = info.address,
								      .offset = info.file_offset,
								      .file_size = info.file_size,
								      .flags = info.executable ? PF_X : 0 },
					    entry->start - lowest);
		if (fits)
			return entry->start;
	}
	return load->start;
}

static bool place_load(struct image *image, struct candidate *candidate)
{
	const struct load *load = image->context;
	struct target *build = candidate->build;
	uint64_t lowest;

	if (image->build_id)
		return image_place_linked(image, build, image->bias);
	if (!lowest_load_address(build->index, &lowest))
		return false;

	uint64_t bias = image->has_bias ? image->bias : find_start(load, build->index, lowest) - lowest;

	candidate->evidence |= load->segments.count ? EVIDENCE_SIZES : 0;
	return compare_layout(load, build->index, bias, &candidate->contradiction) &&
	       image_place_linked(image, build, bias);
}

bool add_load(struct objects *objects, struct load *load, const char *path, image_placer *place)
{
	struct load *kept = memcpy(must_allocate(1, sizeof(*load)), load, sizeof(*load));

	vector_push(&objects->loads, kept);
	if (load->end <= load->start)
		return true;
	struct image *image =
		space_add_image(objects->space, IMAGE_FILE, path, *load->build_id ? load->build_id : NULL, NULL);

	if (!image)
		return false;
	image->place = place;
	image->place_build = place_load;
	image->context = kept;
	image->bias = load->bias;
	image->has_bias = load->segments.count;
	return map_segments(objects->space, load, image);
}
