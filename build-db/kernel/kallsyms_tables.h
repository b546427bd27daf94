/* The compressed symbol table that a kernel carries, as scripts/kallsyms.c writes it. */
#pragma once

#include "build-db/kernel/memory_span.h"
#include "build-db/model/object.h"

#define TYPE_PER_CPU '%' /* of a variable that BTF has given */

struct kernel_symbol {
	uint64_t address, size; /* the size is 0 where it reaches to the next */
	const char *name;       /* in the object's pool */
	char type;              /* as nm prints it, or TYPE_PER_CPU */
};
typedef VECTOR(struct kernel_symbol) kernel_symbols;

/* Finds the tables by their shapes, since nothing names them. Gives link addresses, in the kernel's order. */
bool read_kallsyms_tables(const struct kernel_memory *memory, struct object *object, kernel_symbols *symbols);
