#include "query/space/space.h"

#include "query/lib/lookup.h"

#define DELETED " (deleted)"

struct symq_space *space_create(struct scope *scope)
{
	struct symq_space *space = allocated(calloc(1, sizeof(*space)));

	if (space)
		space->scope = scope;
	return space;
}

static void image_destroy(struct image *image)
{
	free(image->name);
	free(image->build_id);
	vector_free(&image->placements);
	vector_free(&image->candidates);
	free(image);
}

void space_destroy(struct symq_space *space)
{
	if (!space)
		return;
	vector_each (image, &space->images)
		image_destroy(*image);
	vector_free(&space->images);
	array_each (layer, space->layers)
		vector_free(layer);
	scope_deinit(&space->kernel_scope);
	kallsyms_deinit(&space->kallsyms);
	free(space);
}

struct image *space_add_image(struct symq_space *space, enum image_kind kind, const char *name, const char *build_id,
			      build_placer *place_build)
{
	struct image *image = allocated(malloc(sizeof(*image)));

	if (!image)
		return NULL;
	*image = (struct image){ .kind = kind,
				 .place = place_build ? place_candidates : NULL,
				 .place_build = place_build };
	image->is_deleted = kind == IMAGE_FILE && ends_with(name, DELETED);
	image->name = allocated(strndup(name, strlen(name) - (image->is_deleted ? strlen(DELETED) : 0)));
	if (image->name && (!build_id || (image->build_id = allocated(strdup(build_id)))) &&
	    vector_add(&space->images, image))
		return image;
	image_destroy(image);
	return NULL;
}

bool image_has_path(const struct image *image, const char *path)
{
	return starts_with(path, image->name) && equal(path + strlen(image->name), image->is_deleted ? DELETED : "");
}

struct image *space_image_named(const struct symq_space *space, enum image_kind kind, const char *name)
{
	vector_each (image, &space->images)
		if ((*image)->kind == kind && equal((*image)->name, name))
			return *image;
	return NULL;
}

struct image *space_image_of(struct symq_space *space, enum image_kind kind, const char *name, const char *build_id)
{
	vector_each (known, &space->images)
		if ((*known)->kind == kind && image_has_path(*known, name) &&
		    equal(or_empty((*known)->build_id), or_empty(build_id)))
			return space_place(space, *known, 0) ? *known : NULL;

	struct image *image = space_add_image(space, kind, name, build_id, NULL);

	if (image && *name)
		image->place = place_candidates;
	return image && space_place(space, image, 0) ? image : NULL;
}

bool space_add_mapping(struct symq_space *space, struct mapping mapping)
{
	mapping.reach = mapping.last;
	if (space->layers[mapping.layer].count) {
		const struct mapping *before = vector_last(&space->layers[mapping.layer]);

		space->is_sorted &= before->start < mapping.start;
		mapping.reach = max_u64(mapping.last, before->reach);
	}
	return vector_add(&space->layers[mapping.layer], mapping);
}

struct candidate *image_candidate(const struct image *image, const struct target *build)
{
	vector_each (candidate, &image->candidates)
		if (candidate->build == build)
			return candidate;
	return NULL;
}

void image_unplace_refuted(struct image *image)
{
	vector_keep_if(placement, &image->placements, !image_candidate(image, placement->target)->contradiction);
}

bool place_candidates(struct symq_space *space, struct image *image, uint64_t address)
{
	enum object_kind kind = image_object_kind(image);

	(void)address;
	if (!find_builds(space->scope, space->kernel ? &space->kernel_scope : space->scope,
			 (struct description){ kind, image->name, image->build_id, space->arch }, &image->candidates))
		return false;
	vector_each (candidate, &image->candidates)
		if (image->place_build && !candidate->contradiction &&
		    (!target_index(space->scope->targets, candidate->build) || !image->place_build(image, candidate)))
			return false;
	if (kind == KIND_KERNEL)
		keep_best(&image->candidates);
	image_unplace_refuted(image);
	return true;
}

bool image_place_linked(struct image *image, struct target *build, uint64_t bias)
{
	return vector_add(&image->placements, (struct placement){ .last = UINT64_MAX, .target = build, .bias = bias });
}

bool image_place_section(struct image *image, struct target *build, uint32_t section, uint64_t address)
{
	struct section_info info;

	return index_section(build->index, section, &info) &&
	       (!info.size || vector_add(&image->placements, (struct placement){ address, address + info.size - 1,
										 build, section, address }));
}

bool space_map_kernel(struct symq_space *space, struct image *kernel)
{
	bool is_refused = image_is_refused(kernel);
	struct mapping mapping = { .start = UINT64_MAX,
				   .image = kernel,
				   .use = is_refused ? MAPPING_IS_IMAGE : MAPPING_MAY_BE_IMAGE };

	space->kernel = kernel;
	kernel->bias = kernel->placements.count ? kernel->placements.items->bias : kernel->bias;
	kernel->has_bias = true;
	scope_deinit(&space->kernel_scope);
	if (!scope_init_kernels(&space->kernel_scope, space->scope->targets,
				kernel->placements.count ? NULL : kernel->name))
		return false;
	vector_each (candidate, &kernel->candidates) {
		struct target *build = candidate->build;
		uint64_t start = wrap_address(build, build->entry.low + kernel->bias);
		uint64_t last = wrap_address(build, build->entry.high + kernel->bias);

		if (candidate->contradiction && !is_refused)
			continue;
		mapping.start = min_u64(mapping.start, start <= last ? start : 0);
		mapping.last = max_u64(mapping.last, start <= last ? last : wrap_address(build, UINT64_MAX));
		if (!is_refused && !vector_add(&space->kernel_scope.chosen, build))
			return false;
	}
	return !kernel->candidates.count || space_add_mapping(space, mapping);
}

bool space_place(struct symq_space *space, struct image *image, uint64_t address)
{
	image_placer *place = image->place;

	image->place = NULL;
	if (!place || place(space, image, address))
		return true;
	/* The next lookup meets the error again, rather than an image that seems not to be indexed. */
	image->place = place;
	image->placements.count = image->candidates.count = 0;
	return false;
}

static int compare_mappings(const void *left, const void *right)
{
	const struct mapping *a = left;
	const struct mapping *b = right;

	ORDER_BY(a->start, b->start);
	ORDER_BY(a->last, b->last);
	return strcmp(a->image->name, b->image->name);
}

void space_sort(struct symq_space *space)
{
	array_each (layer, space->layers) {
		uint64_t reach = 0;

		vector_sort(layer, compare_mappings);
		vector_each (mapping, layer)
			mapping->reach = reach = max_u64(reach, mapping->last);
	}
	space->is_sorted = true;
}

struct search {
	uint64_t address;
	hit_visitor *visit;
	void *context;
	bool has_hit;
};

static bool visit_placement(struct targets *targets, struct search *search, struct space_hit *hit)
{
	const struct placement *placement = hit->placement;
	struct target *target = placement->target;
	uint64_t place = search->address - placement->bias;
	struct section_info section;
	enum symq_status status;

	place = search->address >> 32 ? place : wrap_address(target, place);
	if (search->address < placement->start || search->address > placement->last ||
	    (!placement->section && !target_spans(target, place)))
		return true;
	if (!target_index(targets, target))
		return false;
	if (placement->section)
		return search->has_hit = index_section(target->index, placement->section, &section) &&
					 lookup_key(target->index, section.key + place, &hit->location) != SYMQ_ERROR &&
					 search->visit(search->context, hit);
	for (uint32_t cursor = 0;
	     (status = lookup_next_at_address(target->index, place, &cursor, &hit->location)) != SYMQ_ABSENT;) {
		if (status == SYMQ_ERROR || !search->visit(search->context, hit))
			return false;
		search->has_hit = true;
	}
	return true;
}

static bool visit_mapping(struct symq_space *space, const struct mapping *mapping, struct search *search)
{
	struct space_hit hit = { .mapping = mapping };

	if (mapping->image->place && !space_place(space, mapping->image, search->address))
		return false;
	if (mapping->use == MAPPING_NAMES_IMAGE)
		return true;
	vector_each (placement, &mapping->image->placements) {
		hit.placement = placement;
		if (!visit_placement(space->scope->targets, search, &hit))
			return false;
	}
	return true;
}

bool space_each_hit(struct symq_space *space, uint64_t address, hit_visitor *visit, void *context,
		    const struct mapping **owner)
{
	struct search search = { address, visit, context };

	*owner = NULL;
	if (!space->is_sorted)
		space_sort(space);
	for (size_t layer = 0; layer < LAYER_COUNT && !search.has_hit; layer++) {
		const struct mapping *mappings = space->layers[layer].items;
		size_t end = vector_count_up_to(&space->layers[layer], address);
		size_t first = end;

		while (first && mappings[first - 1].reach >= address)
			first--;
		for (size_t i = first; i < end; i++) {
			if (mappings[i].last < address)
				continue;
			if (!visit_mapping(space, &mappings[i], &search))
				return false;
			if (!*owner && mappings[i].use != MAPPING_MAY_BE_IMAGE)
				*owner = &mappings[i];
		}
		/* If a precise layer has refused every build here, a rougher one must not answer from them. */
		if (*owner && image_is_refused((*owner)->image))
			break;
	}
	return true;
}

static bool keep_first(void *context, const struct space_hit *hit)
{
	struct space_hit *first = context;

	if (first->placement)
		first->is_ambiguous = true;
	else
		*first = *hit;
	return true;
}

enum symq_status space_find(struct symq_space *space, uint64_t address, struct space_hit *hit)
{
	const struct mapping *owner;

	*hit = (struct space_hit){ .location.status = SYMQ_ABSENT };
	if (!space_each_hit(space, address, keep_first, hit, &owner) ||
	    (hit->placement && !location_key(hit->placement->target->index, &hit->location, &hit->key)))
		return SYMQ_ERROR;
	hit->mapping = hit->mapping ?: owner;
	return hit->is_ambiguous ? SYMQ_AMBIGUOUS : hit->location.status;
}
