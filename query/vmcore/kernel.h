/* A crashed kernel's variables and structures: its memory, read by the names and layouts in its index. */
#pragma once

#include "common/arch.h"
#include "query/lib/layouts.h"
#include "query/vmcore/lists.h"

struct kernel {
	const struct machine *memory;
	const struct architecture *architecture;
	const struct symq_index *index; /* NULL if this build is not indexed */
	struct layouts layouts;
	uint64_t slide;
};

/* The runtime address of a variable or function. Here and below, the error says what is missing. */
bool kernel_symbol(const struct kernel *kernel, const char *name, uint64_t *address);
bool kernel_variable(const struct kernel *kernel, const char *name, unsigned size, uint64_t *value);
/* Where a processor's copy of a per-CPU variable is. */
bool kernel_per_cpu(const struct kernel *kernel, uint64_t address, uint64_t cpu, uint64_t *copy);
/* The name of the function of vmlinux that holds the address; else NULL. */
const char *function_at(const struct kernel *kernel, uint64_t address);
/* Whether the address is in one of these functions of vmlinux, or in a clone or a cold part of one. */
bool is_in_function(const struct kernel *kernel, uint64_t address, const char *const *names);
#define ANY_OF(...) ((const char *const[]){ __VA_ARGS__, NULL })

static inline bool kernel_has(const struct kernel *kernel, enum kernel_field field)
{
	return kernel->layouts.fields[field].is_known;
}

static inline uint64_t offset_of_field(const struct kernel *kernel, enum kernel_field field)
{
	return kernel->layouts.fields[field].offset;
}

static inline uint64_t size_of_field(const struct kernel *kernel, enum kernel_field field)
{
	return kernel->layouts.fields[field].size;
}

bool require_field(const struct kernel *kernel, enum kernel_field field);
/* An integer or a pointer in the structure at `base`. */
bool read_field(const struct kernel *kernel, uint64_t base, enum kernel_field field, uint64_t *value);
/* An array of characters there. */
bool read_field_text(const struct kernel *kernel, uint64_t base, enum kernel_field field, char *string,
		     size_t capacity);
/* Like memory_list(), for the structures that have their node in `link`. */
bool read_list(const struct kernel *kernel, uint64_t head, enum kernel_field link, size_t limit,
	       address_list *structures);
