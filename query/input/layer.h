/* What the files of this folder share. */
#pragma once

#include "query/input/input.h"

/* How much is produced at a time. */
#define INPUT_BLOCK_SIZE (64U << 10)

static inline struct span unread_bytes(const struct input *input)
{
	return (struct span){ input->bytes.items + input->used, input->bytes.count - input->used };
}

/* Adds to the unread bytes, which a NUL follows. False at the end. */
bool input_read_ahead(struct input *input);
/* Reads all that is at hand, which is nothing only at the end. It is valid until the next read. */
struct span input_take(struct input *input);
/* Whether it is a live pipe, from which nothing more comes within that time. */
bool has_paused(const struct input *input, int milliseconds);
/* Sets the problem, and returns false. */
bool end_early(struct input *input, const char *problem);

/* Each makes a new layer, which has only `packed` yet, produce what that holds. */
typedef bool layer_opener(struct input *layer);
layer_opener open_gzip, open_compressed, open_apport_dump;
/* Passes over the fields of an apport report up to its dump. False, with nothing read, if it has none. */
bool skip_to_apport_dump(struct input *input);

/* Sets the input's kind by its first bytes, or else `*open_layer`. Fails for what is neither a log nor a dump. */
bool identify(struct input *input, layer_opener **open_layer);
