/* The mappings of a process, one by one or from a copy of /proc/PID/maps. */
#include "common/line_reader.h"
#include "common/scan.h"
#include "query/space/loaders.h"

#define MAX_IMAGES_IN_GAP 256
#define LARGEST_PAGE 65536ULL

bool lowest_load_address(const struct symq_index *index, uint64_t *address)
{
	struct segment_info first = { 0 };

	if (index_segment_count(index) && !index_segment(index, 1, &first))
		return false;
	*address = first.address & -SMALLEST_PAGE;
	return true;
}

enum symq_status find_code_mapping(const struct symq_index *index, uint64_t length, uint64_t *address)
{
	struct segment_info segment;

	for (uint32_t number = 1; number <= index_segment_count(index); number++) {
		if (!index_segment(index, number, &segment))
			return SYMQ_ERROR;
		for (uint64_t page = SMALLEST_PAGE; segment.executable && page <= LARGEST_PAGE; page *= 4) {
			*address = segment.address & -page;
			if (align_up(segment.address + segment.memory_size, page) - *address == length)
				return SYMQ_FOUND;
		}
	}
	return SYMQ_ABSENT;
}

/* Places the part of each segment that the mapping shows. */
static bool place_by_file_offsets(const struct mapping *mapping, struct target *build)
{
	uint64_t last_offset = mapping->file_offset + (mapping->last - mapping->start);
	uint64_t file_start = mapping->start - mapping->file_offset;
	struct segment_info segment;

	for (uint32_t number = 1; number <= index_segment_count(build->index); number++) {
		if (!index_segment(build->index, number, &segment))
			return false;

		uint64_t first = max_u64(segment.file_offset, mapping->file_offset);
		uint64_t last = min_u64(segment.file_offset + segment.file_size - 1, last_offset);
		struct placement placement = { file_start + first, file_start + last, build,
					       .bias = file_start + segment.file_offset - segment.address };

		if (segment.file_size && first <= last && !vector_add(&mapping->image->placements, placement))
			return false;
	}
	return true;
}

static bool place_file(struct image *image, struct candidate *candidate)
{
	const struct symq_space *space = image->context;
	struct target *build = candidate->build;
	uint64_t address;

	if (image->has_bias)
		return image_place_linked(image, build, image->bias);

	/* The length of its code tells most builds of a library apart, and gives the load bias. */
	enum symq_status status = image->size ? find_code_mapping(build->index, image->size, &address) : SYMQ_ABSENT;

	if (status != SYMQ_ABSENT)
		return status == SYMQ_FOUND && image_place_linked(image, build, image->code_start - address);
	if (image->size && !image->build_id)
		refute(candidate, "the mapped code has another length than this build's");
	vector_each (mapping, &space->layers[LAYER_EXACT])
		if (mapping->image == image && !mapping->is_past_file && build->entry.flags & OBJECT_HAS_FILE_OFFSETS &&
		    !place_by_file_offsets(mapping, build))
			return false;
	return true;
}

/* The image that a mapping continues, or NULL. A second load of a file starts again at its first byte. */
static struct image *continued_image(const struct mapping *before, struct mapping *mapping, const char *path,
				     const char *build_id)
{
	struct image *image = before->image;

	if (!image || image->kind != IMAGE_FILE || before->is_past_file || before->last >= mapping->start ||
	    (build_id && image->build_id && !equal(build_id, image->build_id)))
		return NULL;
	mapping->is_past_file = !*path && !build_id && before->last + 1 == mapping->start;
	if (!mapping->file_offset && before->file_offset && !mapping->is_past_file)
		return NULL;
	return mapping->is_past_file || (*path && image_has_path(image, path)) ? image : NULL;
}

/* The image whose data this mapping is, where other files or memory lie in the gap after its code; or NULL. */
static struct image *interrupted_image(const struct symq_space *space, const struct mapping *mapping, const char *path)
{
	size_t oldest = space->images.count - min_u64(space->images.count, MAX_IMAGES_IN_GAP);

	if (!space->latest.image || mapping->is_executable || !mapping->file_offset || !*path)
		return NULL;
	for (size_t i = space->images.count; i-- > oldest;) {
		struct image *image = space->images.items[i];

		if (image->size && image->code_start < mapping->start && image_has_path(image, path))
			return image;
	}
	return NULL;
}

struct image *space_map_file(struct symq_space *space, struct mapping mapping, const char *path, const char *build_id)
{
	bool is_file = build_id || (*path && *path != '[');
	struct image *image = continued_image(&space->latest, &mapping, path, build_id)
				      ?: interrupted_image(space, &mapping, path) ?: space_add_image(space, is_file ? IMAGE_FILE : IMAGE_MEMORY, path, build_id,
							 is_file ? place_file : NULL);

	if (!image || (build_id && !image->build_id && !(image->build_id = allocated(strdup(build_id)))))
		return NULL;
	if (mapping.is_executable && !mapping.is_past_file && !image->size)
		image->code_start = mapping.start;
	if (mapping.is_executable && !mapping.is_past_file && mapping.start == image->code_start + image->size)
		image->size = mapping.last + 1 - image->code_start;
	/* The new mapping may change where the image lies. */
	image->place = image->kind == IMAGE_FILE ? place_candidates : NULL;
	image->context = space;
	image->placements.count = image->candidates.count = 0;
	mapping.image = image;
	space->latest = mapping;
	return space_add_mapping(space, mapping) ? image : NULL;
}

static bool add_line(void *space, const char *line)
{
	struct mapping mapping = { 0 };
	struct span permissions;
	struct span device;
	uint64_t inode;
	uint64_t end;

	if (!scan_hex(&line, &mapping.start) || !scan_literal(&line, "-") || !scan_hex(&line, &end) ||
	    !scan_word(&line, &permissions) || permissions.length != 4 || !scan_blanks(&line) ||
	    !scan_hex(&line, &mapping.file_offset) || !scan_word(&line, &device) || !scan_blanks(&line) ||
	    !scan_decimal(&line, &inode) || end < mapping.start)
		return fail("not `START-END PERMISSIONS OFFSET DEVICE INODE PATH`, as in /proc/PID/maps");
	line = skip_blanks(line);
	line = equal(line, "[vdso]") ? "linux-vdso.so.1" : line;
	mapping.last = end - 1;
	mapping.is_executable = permissions.start[2] == 'x';
	return end == mapping.start || space_map_file(space, mapping, line, NULL);
}

bool space_load_maps(struct symq_space *space, const char *path)
{
	size_t before = space->images.count;

	space->latest.image = NULL;
	return (read_text_file(path, add_line, space) && (space->images.count > before || fail("lists no mappings"))) ||
	       fail_within("%s", path);
}
