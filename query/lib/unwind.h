/* One step of unwinding. Nothing here allocates. */
#pragma once

#include "query/lib/machine.h"
#include "query/lib/unwind_rules.h"

/* After the last three, the registers are unchanged and the thread's error says why. */
enum step_result {
	STEP_DONE,
	STEP_OUTERMOST,
	STEP_NO_RULE,
	STEP_FAILED, /* memory or a register is missing */
	STEP_DAMAGED /* the index cannot be read */
};

/* 0 for REGISTER_NONE. */
static inline uint64_t register_bit(unsigned number)
{
	return number < REGISTER_COUNT ? 1ULL << number : 0;
}

static inline bool register_is_known(const struct symq_registers *registers, unsigned number)
{
	return registers->known & register_bit(number);
}

static inline void register_set(struct symq_registers *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known |= 1ULL << number;
}

/* The address whose rule and line are the frame's. A return address may lie past the end of its function. */
static inline uint64_t frame_address(const struct symq_registers *registers)
{
	return registers->pc - (registers->flags & SYMQ_PC_IS_RETURN ? 1 : 0);
}

uint64_t strip_signature(const struct machine *machine, uint64_t address);

/* Each turns a frame's registers into its caller's. */
enum step_result unwind_by_rule(const struct machine *machine, const struct unwind_rule *rule,
				struct symq_registers *registers);
/* `key` is that of frame_address(). */
enum step_result unwind_by_index(const struct machine *machine, const struct symq_index *index, uint64_t key,
				 struct symq_registers *registers);
/* For a frame that was called and has run no instruction, as after a call through a bad pointer. */
enum step_result unwind_at_entry(const struct machine *machine, struct symq_registers *registers);
/* A guess, by the frame pointer or the back chain. */
enum step_result unwind_by_frame_pointer(const struct machine *machine, struct symq_registers *registers);
/* STEP_NO_RULE unless a process's signal trampoline starts at `pc`, by its code or by `symbol`, which may be NULL. */
enum step_result unwind_signal_trampoline(const struct machine *machine, const char *symbol,
					  struct symq_registers *registers);
/* For a trampoline that is known to be a vDSO's. An architecture's layouts count from 0, and STEP_NO_RULE ends them. */
enum step_result unwind_signal_frame(const struct machine *machine, unsigned layout, struct symq_registers *registers);
