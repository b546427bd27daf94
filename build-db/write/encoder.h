/* What a component writes its chunks with. Their shapes are those in its struct component. */
#pragma once

#include "build-db/model/object.h"
#include "common/text.h"

struct encoder;

/* Makes the chunk present, even if it stays empty. Returns its bytes, for a chunk that is no table or map. */
text *encode_chunk(struct encoder *encoder, enum chunk_type type);
/* Appends a row to a table. */
void encode_row(struct encoder *encoder, enum chunk_type type, const uint64_t *cells);
/* The cell for a string of the object's pool, or for NULL. */
uint64_t encode_string(struct encoder *encoder, const char *string);
void encode_map(struct encoder *encoder, enum chunk_type type, const map_rows *rows);
void encode_blocks(struct encoder *encoder, enum chunk_type type, const struct blocks *blocks);
