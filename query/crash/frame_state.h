/* The registers that a frame of a dump had. Only the known ones are stored, since a stack may have a million frames. */
#pragma once

#include "common/memory.h"
#include "query/lib/symq.h"
#include "query/lib/vector_registers.h"

struct frame_state {
	uint64_t cfa; /* the canonical frame address; 0 if it is unknown */
	uint64_t pc, known;
	const struct vector_registers *vectors; /* the dump's, for a thread's innermost frame; else NULL */
	uint32_t flags;
	bool follows_no_call; /* and is unreliable for that reason alone */
	uint64_t values[];
};

static inline struct frame_state *frame_state_create(const struct symq_registers *registers)
{
	size_t count = (size_t)__builtin_popcountll(registers->known);
	struct frame_state *state = must_allocate(1, sizeof(*state) + count * sizeof(*state->values));
	uint64_t *value = state->values;

	*state = (struct frame_state){ .pc = registers->pc, .known = registers->known, .flags = registers->flags };
	for (uint64_t left = state->known; left; left &= left - 1)
		*value++ = registers->values[__builtin_ctzll(left)];
	return state;
}

static inline struct symq_registers frame_registers(const struct frame_state *state)
{
	struct symq_registers registers = { .pc = state->pc, .known = state->known, .flags = state->flags };
	const uint64_t *value = state->values;

	for (uint64_t left = state->known; left; left &= left - 1)
		registers.values[__builtin_ctzll(left)] = *value++;
	return registers;
}
