/* The BTF in a kernel's memory. */
#pragma once

#include "build-db/kernel/kernel_symbols.h"

/*
 * Stores its types, if it has any. Where kallsyms lists only code, it adds the per-CPU variables to the symbols. False
 * only if the BTF is there and cannot be read.
 */
bool read_kernel_types(const struct kernel_memory *memory, kernel_symbols *symbols, struct object *object);
