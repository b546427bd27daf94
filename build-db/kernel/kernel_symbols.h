/* A kernel's symbols, where it has no symbol table but its own. */
#pragma once

#include "build-db/kernel/kallsyms_tables.h"

#define LONGEST_BANNER 1024
#define KALLSYMS_NOTE "its names are from kallsyms; add the kernel's debug package or vmlinux for lines"

/* kallsyms' symbols, sorted. If those are only of code, the banner and the exported variables are among them too. */
bool find_kernel_symbols(const struct kernel_memory *memory, struct object *object, kernel_symbols *symbols);
/* 0 if there is none of that name. */
uint64_t kernel_symbol_address(const kernel_symbols *symbols, const char *name);
/* For an object that has its sections, with their keys. */
void add_kernel_symbols(const kernel_symbols *symbols, struct object *object);
