/*
 * The one way in for a file that holds crashes. It takes off each layer of packing, and tells a log from a core from a
 * vmcore. Errors do not name the file.
 */
#pragma once

#include "common/scan.h"
#include "common/text.h"

enum input_kind {
	INPUT_LOG,
	INPUT_CORE,
	INPUT_VMCORE
};

/* A stream of bytes: a file's, or what one layer of packing holds. */
struct input {
	enum input_kind kind;
	int descriptor;       /* of the file; -1 for a layer or a text, until input_file() */
	struct input *packed; /* what this layer unpacks; NULL for a file or a text */
	/* Appends to `bytes`, and returns false if nothing is to follow. NULL from then on. */
	bool (*produce)(struct input *input);
	void (*release)(void *state); /* may be NULL */
	void *state;
	text bytes; /* those from `used` on have been produced, and not read yet */
	size_t used;
	uint64_t size;                 /* of all that has been produced */
	struct symq_space *dump_space; /* of the dump that held this log; usually NULL */
	char *problem;                 /* why it ended early; see input_problem() */
};

/* Reads stdin where `path` is NULL. Close the input even after a failure. */
bool input_open(struct input *input, const char *path);
/* A log that is in memory. It takes the text over. */
struct input input_of_text(text *log);
void input_close(struct input *input);
#define auto_input CLEANUP(input_close)

/* Waits only for the first byte. Returns 0 at the end. */
size_t input_read(struct input *input, void *buffer, size_t size);
/* Whether there is more to read, or the end, within that time. */
bool input_is_ready(const struct input *input, int milliseconds);
/* NULL unless reading has met an error, or packing that is cut or damaged. All that came before it can be read. */
const char *input_problem(const struct input *input);
/*
 * The whole input as a file to be read out of order, which stays the input's; or -1. That is a nameless copy if the
 * input is packed or a pipe.
 */
int input_file(struct input *input);

/* Whether this is a regular file that holds a dump. It is not an error if not. */
bool is_dump_file(const char *path);
