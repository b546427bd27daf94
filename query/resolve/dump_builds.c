#include "query/resolve/dump_builds.h"

void resolver_enter_dump(struct resolver *resolver, struct symq_space *space)
{
	struct scope loaded = { .targets = &resolver->targets };

	resolver->space = space;
	resolver->is_in_dump = true;
	if (space->kernel || !resolver->scope.is_everything)
		return;
	vector_each (image, &space->images) {
		/* The scope stays as it is, and a query in this image will report the error. */
		if (!space_place(space, *image, 0)) {
			scope_deinit(&loaded);
			return;
		}
		vector_each (placement, &(*image)->placements)
			if (!list_has(&loaded.chosen, placement->target))
				vector_push(&loaded.chosen, placement->target);
	}
	scope_deinit(&resolver->scope);
	resolver->scope = loaded;
}

static void weigh_by_image(const struct image *image, struct answer *answer)
{
	const struct catalog_entry *entry = &answer->target->entry;

	if (image->build_id && has_build_id(answer->target, image->build_id))
		answer->evidence |= EVIDENCE_BUILD_ID;
	else if (image->build_id && image->kind == IMAGE_MODULE && entry->kind == KIND_MODULE &&
		 equal(image->name, entry->name))
		answer->mismatch = OTHER_BUILD_ID;
	answer->evidence |= (uint8_t)image_evidence(image, answer->target);
}

void weigh_by_dump(const struct symq_space *space, struct answers *answers)
{
	vector_each (answer, &answers->list)
		for (size_t i = 0; i < space->images.count && !answer->evidence && !answer->mismatch; i++)
			weigh_by_image(space->images.items[i], answer);
}
