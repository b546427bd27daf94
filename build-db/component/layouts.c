/* The table of a kernel's structure offsets that format 1.1 stored. Types have replaced it, but it is never lost. */
#include "schema/layouts.h"

#include "build-db/model/component.h"
#include "build-db/write/encoder.h"
#include "query/lib/container.h"

static void join_layouts(struct object *base, struct object *other, const struct join *join)
{
	(void)join;
	if (!base->layouts.count)
		vector_each (layout, &other->layouts)
			vector_push(&base->layouts, *layout);
}

static void encode_layouts(const struct object *object, struct encoder *encoder)
{
	vector_each (layout, &object->layouts)
		encode_row(encoder, CHUNK_LAYOUTS,
			   (uint64_t[]){ [LAYOUT_NAME] = encode_string(encoder, layout->name),
					 [LAYOUT_OFFSET] = layout->offset,
					 [LAYOUT_BYTES] = layout->size });
}

static bool read_back_layouts(const struct symq_index *index, struct object *object)
{
	for (uint32_t number = 1; number <= index_row_count(index, CHUNK_LAYOUTS); number++) {
		struct row row;
		const char *name;

		if (!index_row(index, CHUNK_LAYOUTS, number, &row) ||
		    !(name = index_string(index, cell(row, LAYOUT_NAME))))
			return false;
		vector_push(&object->layouts,
			    (struct stored_layout){ object_string(object, name), cell(row, LAYOUT_OFFSET),
						    cell(row, LAYOUT_BYTES) });
	}
	return true;
}

static void free_layouts(struct object *object)
{
	vector_free(&object->layouts);
}

const struct component layouts_component = {
	.chunks = { { CHUNK_LAYOUTS, LAYOUT_COLUMN_COUNT, 1 << LAYOUT_NAME } },
	.join = join_layouts,
	.encode = encode_layouts,
	.read_back = read_back_layouts,
	.deinit = free_layouts,
};
