/* The vDSO is no file, and a core holds all of it, unless qemu-user wrote the core. */
#include <sys/mman.h>

#include "common/hash.h"
#include "query/cache/cache.h"
#include "query/core/objects.h"
#include "query/core/walk.h"

#define MAX_VDSO_SIZE (1U << 20)

/* Its symbols and unwind rules come from an index in the cache, as those of any other ELF file do. */
static struct symq_index *index_bytes_of(const uint8_t *bytes, size_t size)
{
	/* symdb inherits it. */
	auto_close int descriptor = memfd_create("vdso", 0);

	if (descriptor < 0 || !write_fully(descriptor, bytes, size)) {
		error_set(errno, "cannot copy it");
		return NULL;
	}
	auto_free char *path = must_format("/proc/self/fd/%d", descriptor);

	return cache_open_index(
		&(struct cache_request){ .path = path, .id = "vdso", .content_hash = hash_bytes(bytes, size, 0) });
}

static bool place_vdso(struct symq_space *space, struct image *image, uint64_t address)
{
	const struct load *load = image->context;
	size_t size = load->end - load->start;
	auto_free uint8_t *bytes = must_allocate(size, 1);

	/* A kernel's debug package has it with lines. */
	if (image->build_id && !place_load(space, image, address))
		return false;
	vector_each (placement, &image->placements)
		if (!target_index(space->scope->targets, placement->target) ||
		    index_component_state(placement->target->index, CHUNK_UNWIND_MAP) == COMPONENT_STORED)
			return placement->target->index;
	if (!core_read(load->file, load->start, bytes, size))
		return true;

	struct symq_index *index = index_bytes_of(bytes, size);
	struct target *build = index ? targets_adopt_index(space->scope->targets, index) : NULL;

	if (!build) {
		say("the core's vDSO: %s", error_message());
		return true;
	}
	image->placements.count = image->other_builds.count = 0;
	image->mismatch = NULL;
	image->is_indexed = true;
	image->evidence = image->build_id ? EVIDENCE_BUILD_ID : EVIDENCE_CODE;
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
