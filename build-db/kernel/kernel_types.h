/* The BTF in a kernel's memory. */
#pragma once

#include "build-db/kernel/kernel_symbols.h"
#include "build-db/types/btf.h"

/*
 * Stores its types, if it has any, and lists the variables that have one. Where kallsyms has only code, it adds the
 * per-CPU variables to the symbols. False only if the BTF is there and cannot be read.
 */
bool read_kernel_types(const struct kernel_memory *memory, kernel_symbols *symbols, struct object *object,
		       btf_variables *variables);
/* Once the object has its symbols, which place them. Frees the list. */
void store_kernel_variables(btf_variables *variables, struct object *object);
