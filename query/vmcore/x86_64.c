/* ORC describes all of an x86-64 kernel's code. With frame pointers instead, its assembly has no rules. */
#include <inttypes.h>

#include "query/crash/function_roles.h"
#include "query/lib/saved_registers.h"
#include "query/vmcore/frames.h"

#define WORD 8
#define USER_PRIVILEGE 3

enum {
	RBP = 6,
	RSP = 7
};

/* In words. A `struct pt_regs` is also the start of an NT_PRSTATUS note's registers. */
enum {
	PT_REGS_CS = 17,
	PT_REGS_SS = 20,
	PT_REGS_COUNT = 21,
	STATUS_REGISTER_COUNT = 27
};

static bool read_sleeper(const struct kernel *kernel, uint64_t task, struct symq_registers *registers)
{
	static const char *const saved[] = {
		[3] = "inactive_task_frame.bx", [RBP] = "inactive_task_frame.bp", [12] = "inactive_task_frame.r12",
		"inactive_task_frame.r13",      "inactive_task_frame.r14",        "inactive_task_frame.r15"
	};
	uint64_t frame;
	uint64_t value;

	if (!read_field(kernel, task, "task_struct.thread.sp", &frame) ||
	    !read_field(kernel, frame, "inactive_task_frame.ret_addr", &registers->pc))
		return false;
	for (unsigned number = 0; number < ARRAY_COUNT(saved); number++)
		if (saved[number] && kernel_has(kernel, saved[number]) &&
		    read_field(kernel, frame, saved[number], &value))
			register_set(registers, number, value);
	register_set(registers, RSP, frame + offset_of_field(kernel, "inactive_task_frame.ret_addr") + WORD);
	return true;
}

static uint64_t return_slot(const struct symq_registers *registers)
{
	return registers->values[RSP] - WORD;
}

static uint64_t saved_word(const uint8_t *pt_regs, size_t number)
{
	return load_le64(pt_regs + number * WORD);
}

/*
 * Entry code makes the frame pointer odd, to say that it points at saved registers. A system call leaves them at the
 * stack pointer instead.
 */
static enum hook_result leave_entry_code(struct kernel_walk *walk, struct symq_registers *registers,
					 struct stack *stack)
{
	bool is_marked = register_is_known(registers, RBP) && registers->values[RBP] & 1;
	uint8_t saved[STATUS_REGISTER_COUNT * WORD] = { 0 };

	if (!memory_read(walk->kernel->memory, is_marked ? registers->values[RBP] - 1 : registers->values[RSP], saved,
			 (size_t)PT_REGS_COUNT * WORD))
		return HOOK_PASS;

	/* With FRED, the bits above a selector are in use. */
	uint16_t cs = (uint16_t)saved_word(saved, PT_REGS_CS);
	uint16_t ss = (uint16_t)saved_word(saved, PT_REGS_SS);

	if ((cs & ss & USER_PRIVILEGE) == USER_PRIVILEGE && (cs | ss) <= UINT8_MAX)
		return end_complete(stack);
	return is_marked && load_thread_registers(walk->kernel->architecture, cursor_over(saved, sizeof(saved), false),
						  registers)
		       ? HOOK_STEPPED
		       : HOOK_PASS;
}

static bool starts_a_task(const struct kernel *kernel, uint64_t address)
{
	return has_kernel_role(function_at(kernel, address), STARTS_PROCESS | STARTS_THREAD);
}

/* Before Linux 6.4, ORC has one mark for a stack's end and for code that it cannot describe, such as retpolines. */
static bool is_false_end(const struct kernel_walk *walk, const struct unwind_rule *rule,
			 struct symq_registers registers)
{
	return !(registers.flags & SYMQ_PC_IS_RETURN) && !is_in_entry_code(walk, registers.pc) &&
	       unwind_by_rule(walk->kernel->memory, rule, &registers) == STEP_OUTERMOST &&
	       !starts_a_task(walk->kernel, registers.pc);
}

/* In Linux 3.10, the rule of a system call's entry gives only the program's `pc`, and not its stack pointer. */
static bool returns_to_program(const struct kernel_walk *walk, const struct unwind_rule *rule,
			       struct symq_registers registers)
{
	for (unsigned i = 0; i < rule->count; i++)
		if (rule->clauses[i].target == RSP)
			return false;
	return !rule->follows_frame_pointer_only && is_in_entry_code(walk, frame_address(&registers)) &&
	       unwind_by_rule(walk->kernel->memory, rule, &registers) == STEP_DONE && (int64_t)registers.pc > 0;
}

static enum hook_result step(struct kernel_walk *walk, struct symq_registers *registers, struct stack *stack)
{
	uint64_t address = frame_address(registers);
	struct unwind_rule rule;

	if (find_kernel_rule(walk, address, &rule)) {
		if (returns_to_program(walk, &rule, *registers))
			return end_complete(stack);
		if (!is_false_end(walk, &rule, *registers))
			return HOOK_PASS;
		error_set(0, "the kernel's unwind rules do not describe the code at 0x%" PRIx64, address);
		return end_incomplete(stack);
	}
	if (starts_a_task(walk->kernel, address))
		return end_complete(stack);
	if (is_in_entry_code(walk, address))
		return leave_entry_code(walk, registers, stack);
	if (leave_crash_kexec(walk->kernel, registers))
		return HOOK_STEPPED;
	if (find_ftrace_original(walk->kernel, address, &address) && find_kernel_rule(walk, address, &rule) &&
	    unwind_by_rule(walk->kernel->memory, &rule, registers) == STEP_DONE)
		return HOOK_STEPPED;
	return HOOK_PASS;
}

const struct kernel_frames x86_64_frames = { read_sleeper, return_slot, .step = step };
