/*
 * A component is a kind of fact beyond symbols and lines, with chunks of its own and its own rule for joining two
 * sources. Each is a member of struct object, a file in build-db/component, and a row in that folder's table.c.
 */
#pragma once

#include "build-db/model/object.h"

struct encoder;    /* build-db/write/encoder.h */
struct join;       /* build-db/normalize/join.h */
struct source;     /* build-db/read/source.h */
struct symq_index; /* query/lib/index.h */

#define MAX_COMPONENT_CHUNKS 12

struct chunk_shape {
	enum chunk_type type;
	unsigned column_count;   /* LEAF_COLUMN_COUNT for a range map, and 0 for plain bytes */
	uint32_t string_columns; /* a bit for each */
};

struct component {
	struct chunk_shape chunks[MAX_COMPONENT_CHUNKS];
	/* Fills it from an ELF file whose symbols and lines are read. NULL if another reader does so on its way. */
	void (*read)(struct source *source);
	/* Leaves in `base` what the two sources give together. Swapping the two must not change the result. */
	void (*join)(struct object *base, struct object *other, const struct join *join);
	/*
	 * Writes no chunk unless some source gave the component. Functions and scopes have their stored
	 * numbers by then, and lines are relative to their function's base line.
	 */
	void (*encode)(const struct object *object, struct encoder *encoder);
	/* Undoes encode(), once the symbols and lines are back. The chunks may be missing, or hold anything. */
	bool (*read_back)(const struct symq_index *index, struct object *object);
	void (*deinit)(struct object *object);
};

/* Ends with NULL. */
extern const struct component *const components[];

#define each_component(component)                                                                                      \
	for (const struct component *const *row_ = components, *component; (component = *row_); row_++)
