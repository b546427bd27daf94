/* The chunks of one index while they are being written. */
#pragma once

#include "build-db/model/component.h"
#include "build-db/write/container.h"
#include "build-db/write/encoder.h"
#include "build-db/write/strings.h"

/* Rows wait here until every string is known, since a column's width depends on the strings' offsets. */
struct pending_rows {
	VECTOR(uint64_t) cells;
	uint32_t string_columns;
};

struct encoder {
	struct table chunks[CHUNK_TYPE_COUNT];
	struct pending_rows pending[CHUNK_TYPE_COUNT];
	struct string_table strings;
	bool has_oversized_map;
};

/* The shape of each chunk that this program writes, by type. The others are NULL. */
void list_chunk_shapes(const struct chunk_shape *shapes[CHUNK_TYPE_COUNT]);

void encoder_init(struct encoder *encoder);
/* Lays out the strings, and packs the rows that waited for them. */
void encoder_pack_rows(struct encoder *encoder);
