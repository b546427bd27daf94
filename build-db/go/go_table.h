/* The table of functions and lines that Go's runtime needs, and that stripping therefore leaves. */
#pragma once

#include "build-db/model/object.h"
#include "common/cursor.h"

/* Each is named for the first Go that wrote it. */
enum go_version {
	GO_1_2,
	GO_1_16,
	GO_1_18,
	GO_1_20
};

/* A program's data, as it is after loading at its link address. */
struct go_span {
	uint64_t address;
	struct cursor bytes;
};
typedef VECTOR(struct go_span) go_memory;

struct go_table {
	enum go_version version;
	unsigned pointer_size, instruction_size;
	uint64_t function_count;
	uint64_t names_offset; /* from the table's start */
	struct cursor names, unit_files, files, programs, functions, entries;
	/* From Go 1.18, code and inlining trees are found by offsets from these. The second is 0 if unknown. */
	uint64_t text_start, trees_start;
	const go_memory *memory;
};

struct go_function {
	const char *name;
	uint64_t start, end;   /* the end is the next function's start */
	uint32_t files, lines; /* programs; 0 if it has none */
	uint32_t frame_sizes;  /* the program that gives how far the stack has grown since the entry */
	uint32_t inlined;      /* the program that gives each instruction its place in the tree, or -1 */
	uint32_t first_file;   /* of its compilation unit */
	bool is_top_frame;     /* nothing calls it */
	struct cursor tree;    /* overrun if it cannot be found */
};

/* A value that holds up to `end`. */
struct go_value {
	uint64_t end;
	int32_t value;
};
typedef VECTOR(struct go_value) go_values;

/* The bytes from that address to the end of its span, or an overrun cursor. */
struct cursor go_bytes_at(const go_memory *memory, uint64_t address);

/* Whether the bytes start with the header of a version that is known. Leaves `memory` to the caller. */
bool go_table_init(struct go_table *table, struct cursor bytes);
/* The start of a function, counted from 0; or the end of the last. */
uint64_t go_function_start(const struct go_table *table, uint64_t number);
bool go_read_function(const struct go_table *table, uint64_t number, struct go_function *function);
/* Replaces `values`. Their ends rise, and lie within the function. */
bool go_run_program(const struct go_table *table, const struct go_function *function, uint32_t program,
		    go_values *values);
/* NULL if unknown. */
const char *go_file_name(const struct go_table *table, const struct go_function *function, int32_t file);
/* The callee's name, and an instruction whose file and line are those of the call. */
bool go_inlined_call(const struct go_table *table, const struct go_function *function, int32_t number,
		     const char **name, uint64_t *call_address);
/* Whether `trees_start` leads the first functions that have inlined calls to trees whose first entries make sense. */
bool go_trees_are_plausible(const struct go_table *table);
