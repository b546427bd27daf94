#include "query/core/objects.h"

static bool add_other_memory(struct objects *objects)
{
	struct mapping mapping = { .image = space_add_image(objects->space, IMAGE_MEMORY, "", NULL, NULL),
				   .use = MAPPING_NAMES_IMAGE,
				   .layer = LAYER_COUNT - 1 };

	vector_each (segment, &objects->file->memory) {
		mapping.start = segment->address;
		mapping.last = segment_end(segment) - 1;
		if (!mapping.image || !space_add_mapping(objects->space, mapping))
			return false;
	}
	return true;
}

bool place_objects(struct objects *objects)
{
	objects->space->arch = objects->file->architecture->name;
	/* qemu-user writes no NT_FILE, nor does a kernel when the list is longer than its limit. */
	return (objects->process->files.count ? add_mapped_files(objects) : add_link_map(objects)) &&
	       add_vdso(objects) && add_other_memory(objects);
}

void objects_deinit(struct objects *objects)
{
	vector_each (load, &objects->loads) {
		vector_free(&(*load)->segments);
		free((*load)->problem);
		free(*load);
	}
	vector_free(&objects->loads);
	vector_free(&objects->files);
}
