/* The vDSO is no file, and a core holds all of it, unless qemu-user wrote the core. */
#include "query/core/objects.h"
#include "query/dump/lost_vdso.h"

#define MAX_VDSO_SIZE (1U << 20)

static bool place_vdso(struct symq_space *space, struct image *image, uint64_t address)
{
	struct targets *targets = space->scope->targets;
	struct load *load = image->context;
	size_t size = load->end - load->start;
	auto_free uint8_t *bytes = must_allocate(size, 1);

	/* A kernel's debug package has it with lines. */
	if (image->build_id && !place_candidates(space, image, address))
		return false;
	vector_each (placement, &image->placements)
		if (index_component_state(placement->target->index, CHUNK_UNWIND_MAP) == COMPONENT_STORED)
			return true;
	if (!targets->services.open_bytes || load->problem || !core_read(load->file, load->start, bytes, size))
		return true;

	struct target *build = targets->services.open_bytes(targets, "vdso", bytes, size);

	if (!build) {
		load->problem = must_format("the core's vDSO could not be indexed: %s", error_message());
		return true;
	}
	image->placements.count = image->candidates.count = 0;
	vector_push(&image->candidates,
		    (struct candidate){ build, image->build_id ? EVIDENCE_BUILD_ID : EVIDENCE_CODE });
	return image_place_linked(image, build, image->bias);
}

bool add_vdso(struct objects *objects)
{
	uint64_t start = objects->process->vdso;
	const struct program_header *segment = start ? core_segment(objects->file, start) : NULL;

	if (!segment)
		return true;
	struct load load = read_load(objects->file, start);

	/* Its section headers lie past its one segment. */
	load.end = min_u64(segment_end(segment), start + MAX_VDSO_SIZE);
	if (load.segments.count)
		return add_load(objects, &load, "linux-vdso.so.1", place_vdso);

	struct image *lost = space_add_image(objects->space, IMAGE_MEMORY, LOST_VDSO, NULL, NULL);

	return lost && space_add_mapping(objects->space,
					 (struct mapping){ .start = start, .last = load.end - 1, .image = lost });
}
