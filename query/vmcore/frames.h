/* Unwinding a kernel's stack: what its unwind rules do not say. */
#pragma once

#include "query/dump/walk.h"
#include "query/vmcore/kernel.h"

/* Addresses that every step compares with. Each is 0 if the kernel has no such code. */
struct landmarks {
	uint64_t entry_start, entry_end;     /* the assembly that takes interrupts, exceptions and system calls */
	uint64_t graph_return, probe_return; /* what the function graph tracer and kretprobes return to */
};

struct kernel_walk {
	struct walker walker;
	const struct kernel *kernel;
	const struct kernel_frames *frames; /* NULL for an architecture that has only its unwind rules */
	struct landmarks landmarks;
	/* Of the latest walk. */
	uint64_t task;
	uint64_t probe; /* the last of the task's kretprobes that a frame has used; else 0 */
	bool is_guess;  /* the latest step was a guess; the frames after the guessed one do not depend on it */
};

/* What an architecture's kernel does in its own way. */
struct kernel_frames {
	/* The registers that a task left when it was switched out. */
	bool (*read_sleeper)(const struct kernel *kernel, uint64_t task, struct symq_registers *registers);
	/* How the function graph tracer names the place of the return address that led to this frame. */
	uint64_t (*return_slot)(const struct symq_registers *registers);
	bool (*lacks_call)(const struct machine *machine, uint64_t address); /* as in struct walker */
	bool (*calls_another)(void *walk, uint64_t address, uint64_t inner); /* the same */
	/* Takes a step that the rules cannot be trusted with, or leaves it to them. */
	enum hook_result (*step)(struct kernel_walk *walk, struct symq_registers *registers, struct stack *stack);
};

extern const struct kernel_frames x86_64_frames, aarch64_frames;

/* The walk may not be moved afterwards. */
void kernel_walk_init(struct kernel_walk *walk, const struct kernel *kernel, struct symq_space *space);
/* `task` is 0 if unknown. */
void walk_kernel_stack(struct kernel_walk *walk, uint64_t task, struct symq_registers registers, struct stack *stack);

static inline bool is_in_entry_code(const struct kernel_walk *walk, uint64_t address)
{
	return address >= walk->landmarks.entry_start && address < walk->landmarks.entry_end;
}

/* The rule for a runtime address. False if it has none. */
bool find_kernel_rule(const struct kernel_walk *walk, uint64_t address, struct unwind_rule *rule);

/* Both end the walk. The second gives the thread's error as the reason. */
enum hook_result end_complete(struct stack *stack);
enum hook_result end_incomplete(struct stack *stack);

/* trampolines.c: where a return was diverted by a tracer, puts back the address that it was meant for. */
void restore_return_address(struct kernel_walk *walk, struct symq_registers *registers);
/* For an address in a copy of ftrace's entry code, the same place in the original. */
bool find_ftrace_original(const struct kernel *kernel, uint64_t address, uint64_t *original);

/* x86_prologue.c: steps out of that function, where it has no rule. Elsewhere false, and the registers stay. */
bool leave_crash_kexec(const struct kernel *kernel, struct symq_registers *registers);
