/* One slide for all that is in scope. */
#include "query/space/loaders.h"

/* A large database is not listed for a single address, so this runs again until the scope gives its whole list. */
static bool place_slid(struct symq_space *space, struct image *image, uint64_t address)
{
	const target_list *candidates = scope_holding(space->scope, address - image->bias);

	image->placements.count = 0;
	if (!candidates)
		return false;
	image->place = candidates == &space->scope->holding ? place_slid : NULL;
	vector_each (target, candidates)
		if ((image->kind != IMAGE_KERNEL || (*target)->entry.kind == KIND_KERNEL) &&
		    !image_place_linked(image, *target, image->bias))
			return false;
	return true;
}

bool space_load_slide(struct symq_space *space, uint64_t slide, bool only_kernels)
{
	struct image *image = space_add_image(space, only_kernels ? IMAGE_KERNEL : IMAGE_FILE, "", NULL, NULL);

	if (!image)
		return false;
	image->place = place_slid;
	image->bias = slide;
	return space_add_mapping(
		space, (struct mapping){ 0, UINT64_MAX, image, .use = MAPPING_MAY_BE_IMAGE, .layer = LAYER_SLIDE });
}
