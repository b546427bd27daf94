/* The instruction of a crash that used a bad address, and what is known at that moment. */
#pragma once

#include "query/values/frame.h"

/* Nothing is mapped this near to 0, so an address below it is NULL and an offset. */
#define NULL_REACH 0x10000

struct fault {
	const struct scene *scene;
	const struct architecture *architecture;
	const struct location *location;
	const struct answer *answer; /* NULL unless its build is certain; the next five are then unset */
	const struct symq_index *index;
	struct function_record function; /* its index is NULL if there is none */
	uint64_t key;                    /* within the instruction */
	uint64_t symbol_key, symbol_size;
	uint64_t bias; /* a runtime address less its key, if `has_bias`; else 0 */
	bool has_bias;
	const struct symq_index *kernel; /* which defines the types that a module only declares; may be NULL */
	struct symq_registers registers; /* just before it ran */
	uint64_t bad_address;
	bool has_bad_address;
	bool is_memory_fault; /* though the address may not be told */
	bool has_jumped;      /* it is a call that has led to `bad_address`, and not the place that stopped */
};

/* False if no instruction has stopped the crashed stack. */
bool find_fault(const struct scene *scene, struct fault *fault);

/* Whether the processor refuses the address whatever is mapped. */
static inline bool is_impossible_address(const struct fault *fault, uint64_t address)
{
	return fault->architecture->id == ARCH_X86_64 && sign_extend(address, 48) != address;
}

/* False where that is not certain. */
bool is_unmapped(const struct fault *fault, uint64_t address);

/* Of a location that is found: its symbol, which in a kernel is the one that the kernel would print. */
const char *printed_symbol(const struct symq_index *index, const struct symq_location *location, uint64_t *offset);
/* The register that a retpoline of this name jumps through, or REGISTER_NONE. `name` may be NULL. */
unsigned register_of_thunk(const struct architecture *architecture, const char *name);
