/* A crashed kernel's variables and structures: its memory, read by the names and layouts in its index. */
#pragma once

#include "common/arch.h"
#include "query/lib/index.h"
#include "query/vmcore/lists.h"

/* The fields that have been asked for, by the addresses of their names. */
struct field_cache {
	struct field {
		const char *name;
		uint64_t offset, size;
		bool is_known;
	} slots[251];
};

struct kernel {
	const struct machine *memory;
	const struct architecture *architecture;
	const struct symq_index *index; /* NULL if this build is not indexed */
	const struct symq_index *types; /* the same, unless only the dump's BTF has them */
	struct field_cache *fields;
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

/*
 * A field is a structure, as `pt_regs`, or the path to one of its members, as `task_struct.thread.sp`. Which ones a
 * kernel has depends on its version and its options. The name must be a constant string. These are in fields.c.
 */
bool kernel_has(const struct kernel *kernel, const char *field);
/* Both give 0 for a field that the kernel lacks. */
uint64_t offset_of_field(const struct kernel *kernel, const char *field);
uint64_t size_of_field(const struct kernel *kernel, const char *field);
bool require_field(const struct kernel *kernel, const char *field);
/* Of the names that a field has had, the first that this kernel has; else the last. */
const char *first_field(const struct kernel *kernel, const char *const *fields);
/* A value of an enumeration, which is named as `enum pid_type`. */
bool kernel_constant(const struct kernel *kernel, const char *enumeration, const char *name, uint64_t *value);

/* An integer or a pointer in the structure at `base`. */
bool read_field(const struct kernel *kernel, uint64_t base, const char *field, uint64_t *value);
/* An array of characters there. */
bool read_field_text(const struct kernel *kernel, uint64_t base, const char *field, char *string, size_t capacity);
/* Like memory_list(), for the structures that have their node in `link`. */
bool read_list(const struct kernel *kernel, uint64_t head, const char *link, size_t limit, address_list *structures);
