/* A kernel's structure offsets, for reading its vmcores. They are read with the lines. */
#include "query/lib/layouts.h"

#include "build-db/model/component.h"
#include "build-db/normalize/join.h"
#include "build-db/write/encoder.h"

/* Two sources of one build agree on every field that both have. */
static void join_layouts(struct object *base, struct object *other, const struct join *join)
{
	if (!base->layouts) {
		base->layouts = other->layouts;
		other->layouts = NULL;
	}
	for (size_t i = 0; other->layouts && i < KERNEL_FIELD_COUNT; i++)
		if (other->layouts->fields[i].is_known &&
		    (!base->layouts->fields[i].is_known || join->other_is_newer > 0))
			base->layouts->fields[i] = other->layouts->fields[i];
}

static void encode_layouts(const struct object *object, struct encoder *encoder)
{
	if (!object->layouts || object->kind != KIND_KERNEL)
		return;
	for (enum kernel_field field = 0; field < KERNEL_FIELD_COUNT; field++) {
		const struct field_layout *layout = &object->layouts->fields[field];
		const char *path = kernel_field_path(field);

		if (!layout->is_known)
			continue;

		uint64_t name = encode_string(encoder, string_pool_add(object->pool, path, strlen(path)));

		encode_row(encoder, CHUNK_LAYOUTS,
			   (uint64_t[]){ [LAYOUT_NAME] = name,
					 [LAYOUT_OFFSET] = layout->offset,
					 [LAYOUT_BYTES] = layout->size });
	}
}

static bool read_back_layouts(const struct symq_index *index, struct object *object)
{
	if (index_component_state(index, CHUNK_LAYOUTS) != COMPONENT_STORED)
		return true;
	object->layouts = must_allocate(1, sizeof(*object->layouts));
	return index_layouts(index, object->layouts);
}

static void free_layouts(struct object *object)
{
	free(object->layouts);
	object->layouts = NULL;
}

const struct component layouts_component = {
	.chunks = { { CHUNK_LAYOUTS, LAYOUT_COLUMN_COUNT, 1 << LAYOUT_NAME } },
	.join = join_layouts,
	.encode = encode_layouts,
	.read_back = read_back_layouts,
	.deinit = free_layouts,
};
