/* The address space of symq.h. It places all that is added at once, so that a lookup changes nothing. */
#include "common/scan.h"
#include "query/space/loaders.h"

/* The space points at `scope`, which is first. */
struct whole_database {
	struct scope scope;
	struct targets targets;
};

struct symq_space *symq_space_create(struct symq_database *database)
{
	struct whole_database *whole = allocated(calloc(1, sizeof(*whole)));
	struct symq_space *space = whole ? space_create(&whole->scope) : NULL;

	if (!space) {
		free(whole);
		return NULL;
	}
	whole->targets.database = database;
	whole->scope = (struct scope){ .targets = &whole->targets, .is_everything = true };
	space_sort(space);
	return space;
}

void symq_space_destroy(struct symq_space *space)
{
	if (!space)
		return;

	struct whole_database *whole = (struct whole_database *)space->scope;

	space_destroy(space);
	scope_deinit(&whole->scope);
	whole->targets.database = NULL;
	targets_deinit(&whole->targets);
	free(whole);
}

static bool place_now(struct symq_space *space, struct image *image)
{
	if (!space_place(space, image, 0))
		return false;
	vector_each (placement, &image->placements)
		if (!target_index(space->scope->targets, placement->target))
			return false;
	return true;
}

/* An image that fails is tried again by each lookup in it, which then reports the error. */
static enum symq_status finish_loading(struct symq_space *space, size_t first_image, bool is_loaded)
{
	if (!space->is_sorted)
		space_sort(space);
	for (size_t i = first_image; is_loaded && i < space->images.count; i++)
		is_loaded = place_now(space, space->images.items[i]);
	return is_loaded ? SYMQ_FOUND : SYMQ_ERROR;
}

static struct image *map_file(struct symq_space *space, struct mapping mapping, const char *build_id, const char *path)
{
	if (mapping.last + 1 <= mapping.start)
		error_set(0, "a mapping must end after its start");
	else if (build_id ? !is_hex_word(build_id) : !path || !*path)
		error_set(0, "a mapping needs a build ID in hex, or a path");
	else
		return space_map_file(space, mapping, or_empty(path), build_id);
	return NULL;
}

static enum symq_status finish_adding(struct symq_space *space, struct image *image)
{
	if (finish_loading(space, space->images.count, image && place_now(space, image)) == SYMQ_ERROR || !image)
		return SYMQ_ERROR;
	if (image->placements.count)
		return image->placements.items->target == vector_last(&image->placements)->target ? SYMQ_FOUND
												  : SYMQ_AMBIGUOUS;
	error_set(0, "%s: %s", *image->name ? image->name : image->build_id,
		  image_is_refused(image)   ? "only other builds of it are indexed"
		  : image->candidates.count ? "its index cannot place this mapping; add the runtime file too"
					    : "not indexed");
	return SYMQ_ABSENT;
}

enum symq_status symq_space_add_object(struct symq_space *space, uint64_t start, uint64_t end, uint64_t bias,
				       const char *build_id, const char *path)
{
	space->latest.image = NULL;

	struct image *image = map_file(space, (struct mapping){ start, end - 1 }, build_id, path);

	space->latest.image = NULL;
	if (image) {
		image->bias = bias;
		image->has_bias = true;
	}
	return finish_adding(space, image);
}

enum symq_status symq_space_add_mapping(struct symq_space *space, uint64_t start, uint64_t end, uint64_t file_offset,
					const char *build_id, const char *path)
{
	struct mapping mapping = { start, end - 1, .file_offset = file_offset, .is_executable = true };

	return finish_adding(space, map_file(space, mapping, build_id, path));
}

enum symq_status symq_space_load_maps(struct symq_space *space, const char *path)
{
	size_t first_image = space->images.count;

	return finish_loading(space, first_image, space_load_maps(space, path));
}

enum symq_status symq_space_load_kallsyms(struct symq_space *space, const char *path)
{
	size_t first_image = space->images.count;

	return finish_loading(space, first_image, space_load_kallsyms(space, path));
}

enum symq_status symq_space_lookup(const struct symq_space *space, uint64_t address, struct symq_object *object,
				   struct symq_location *location)
{
	struct space_hit hit;
	enum symq_status status = space_find((struct symq_space *)space, address, &hit);
	const struct image *image = hit.mapping && status != SYMQ_ERROR ? hit.mapping->image : NULL;
	bool is_placed = status == SYMQ_FOUND || status == SYMQ_GAP;

	*location = is_placed ? hit.location : (struct symq_location){ .status = status };
	*object = (struct symq_object){ .index = is_placed ? hit.placement->target->index : NULL };
	if (!image)
		return status;
	object->name = image->name;
	if (is_placed && image_evidence(image, hit.placement->target))
		object->flags = SYMQ_VERIFIED;
	else if (status == SYMQ_ABSENT && image_is_refused(image))
		object->flags = SYMQ_OTHER_BUILD;
	return status;
}
