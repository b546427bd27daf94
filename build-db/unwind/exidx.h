/* `.ARM.exidx`, the only unwind table of most 32-bit ARM programs and kernels. */
#pragma once

#include "build-db/model/unwind.h"
#include "build-db/read/source.h"
#include "common/cursor.h"

/* A section or a segment, with its bytes. */
struct loaded_bytes {
	uint64_t key;
	struct cursor bytes;
};

struct arm_function {
	uint64_t key, size;
	bool is_thumb;
};

struct exidx_object {
	VECTOR(struct loaded_bytes) parts;     /* by key: the code, and `.ARM.extab` */
	VECTOR(struct arm_function) functions; /* by key; those that have a symbol */
};

/* `address` is that of the table. Keeps all that can be read, and fails if that is not everything. */
bool read_exidx(const struct exidx_object *object, struct cursor table, uint64_t address, struct unwind_rules *rules);
/* Gives rules, from their code, to the functions that have none yet. Compilers leave most C code out of the table. */
void describe_other_functions(const struct exidx_object *object, struct unwind_rules *rules);
/* exidx_sections.c. Reads all such tables of an ARM file, after its symbols. */
void read_exidx_sections(struct source *source);
