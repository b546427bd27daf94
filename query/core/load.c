/* What the core holds of one object, and which indexed builds that allows. */
#include "query/core/objects.h"
#include "query/space/loaders.h"

#define MAX_OBJECT_SEGMENTS 128
#define MAX_NOTES_SIZE 4096
#define LARGEST_PAGE (64U << 10)

static void read_build_id(struct load *load, const struct program_header *segment)
{
	uint8_t bytes[MAX_NOTES_SIZE];
	size_t size = min_u64(segment->file_size, sizeof(bytes));
	struct cursor notes = core_cursor(load->file, bytes, size);
	unsigned alignment = segment->alignment == 8 ? 8 : 4;

	if (!core_read(load->file, load->bias + segment->address, bytes, size)) {
		load->has_notes = false;
		return;
	}
	while (cursor_left(&notes)) {
		uint64_t owner_size = cursor_unsigned(&notes, 4);
		uint64_t id_size = cursor_unsigned(&notes, 4);
		uint64_t type = cursor_unsigned(&notes, 4);
		const uint8_t *owner = cursor_bytes(&notes, align_up(12 + owner_size, alignment) - 12);
		const uint8_t *id = cursor_bytes(&notes, id_size);

		if (!notes.has_overrun && type == NT_GNU_BUILD_ID && owner_size == 4 && memcmp(owner, "GNU", 4) == 0 &&
		    id_size <= MAX_BUILD_ID_SIZE)
			bytes_to_hex(id, id_size, load->build_id);
		cursor_bytes(&notes, -id_size % alignment);
	}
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
			read_build_id(&load, &segment);
	}
	return load;
}

bool add_load(struct objects *objects, struct load *load, const char *path, image_placer *place)
{
	struct load *kept = memcpy(must_allocate(1, sizeof(*load)), load, sizeof(*load));

	vector_push(&objects->loads, kept);
	if (load->end <= load->start)
		return true;
	struct image *image =
		space_add_image(objects->space, IMAGE_FILE, path, *load->build_id ? load->build_id : NULL, place);

	if (!image)
		return false;
	image->context = kept;
	image->bias = load->bias;
	image->has_bias = load->segments.count;
	return space_add_mapping(objects->space,
				 (struct mapping){ .start = load->start, .last = load->end - 1, .image = image });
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

/* Sets `*mismatch` if something refutes the build. */
static bool compare_layout(const struct load *load, const struct symq_index *index, uint64_t bias,
			   const char **mismatch)
{
	struct segment_info segment;
	struct section_info dynamic;
	uint32_t count = index_segment_count(index);

	if (load->has_notes && index_flags(index) & OBJECT_HAS_BUILD_ID)
		*mismatch = "this build has a build ID, and the one that ran has none";
	if (load->segments.count && load->segments.count != count)
		*mismatch = "this build has other segments than the one that ran";
	for (uint32_t number = 1; number <= count && !*mismatch; number++) {
		const struct program_header *loaded = load->segments.count ? &load->segments.items[number - 1] : NULL;

		if (!index_segment(index, number, &segment))
			return false;
		if (loaded ? loaded->address != segment.address || loaded->memory_size != segment.memory_size
			   : segment.executable && !code_is_mapped(load->file, &segment, bias))
			*mismatch = "this build has other segments than the one that ran";
	}

	enum symq_status status =
		load->dynamic ? next_section_named(index, ".dynamic", &(uint32_t){ 0 }, &dynamic) : SYMQ_ABSENT;

	if (status == SYMQ_FOUND && dynamic.address + bias != load->dynamic)
		*mismatch = "this build has its dynamic section elsewhere than the one that ran";
	return status != SYMQ_ERROR;
}

static bool place_by_name(struct symq_space *space, struct image *image, struct target *build)
{
	const struct load *load = image->context;
	const char *mismatch = NULL;
	uint64_t lowest;

	if (!equal(build->entry.arch, load->file->architecture->name))
		return true;
	if (!target_index(space->scope->targets, build) || !lowest_load_address(build->index, &lowest))
		return false;
	uint64_t bias = image->has_bias ? image->bias : load->start - lowest;

	if (!compare_layout(load, build->index, bias, &mismatch))
		return false;
	if (mismatch)
		return image_refuse(image, build, mismatch);
	if (load->segments.count)
		image->evidence |= EVIDENCE_SIZES;
	return image_place_linked(image, build, bias);
}

bool place_load(struct symq_space *space, struct image *image, uint64_t address)
{
	auto_targets target_list builds = { 0 };

	(void)address;
	if (!image_find_builds(space, image, &builds))
		return false;
	vector_each (build, &builds)
		if (!(image->build_id ? image_place_linked(image, *build, image->bias)
				      : place_by_name(space, image, *build)))
			return false;
	image->is_indexed = image->placements.count || image->other_builds.count;
	return true;
}
