/*
 * An arm64 kernel always chains its frames by records, each the caller's frame pointer and return address. Only a
 * frame that was stopped may not have made its record yet, and needs its rule.
 */
#include <inttypes.h>

#include "query/lib/saved_registers.h"
#include "query/space/space.h"
#include "query/vmcore/frames.h"

#define WORD 8
/* A `struct pt_regs` starts with x0 to x30, sp, pc and pstate, as an NT_PRSTATUS note's registers do. */
#define SAVED_REGISTER_COUNT 34
/* Since Linux 6.13 the record in a `struct pt_regs` is empty, and has a type after it. */
#define RECORD_OF_KERNEL_ENTRY 2

enum {
	FIRST_CALLEE_SAVED = 19,
	FP = 29,
	LR = 30,
	SP = 31
};

static bool read_sleeper(const struct kernel *kernel, uint64_t task, struct symq_registers *registers)
{
	uint64_t fp;
	uint64_t sp;

	if (!read_field(kernel, task, "task_struct.thread.cpu_context.fp", &fp) ||
	    !read_field(kernel, task, "task_struct.thread.cpu_context.sp", &sp) ||
	    !read_field(kernel, task, "task_struct.thread.cpu_context.pc", &registers->pc))
		return false;
	register_set(registers, FP, fp);
	register_set(registers, SP, sp);
	/* x19 to x28 come first. */
	for (uint64_t value, i = 0;
	     i < FP - FIRST_CALLEE_SAVED && kernel_has(kernel, "task_struct.thread.cpu_context.x19"); i++)
		if (read_field(kernel, task + i * WORD, "task_struct.thread.cpu_context.x19", &value))
			register_set(registers, FIRST_CALLEE_SAVED + (unsigned)i, value);
	return true;
}

static uint64_t return_slot(const struct symq_registers *registers)
{
	return registers->values[FP];
}

struct frame_record {
	uint64_t address, fp, lr;
};

static bool read_record(const struct kernel_walk *walk, uint64_t address, struct frame_record *record)
{
	*record = (struct frame_record){ .address = address };
	return (memory_word(walk->kernel->memory, address, &record->fp) &&
		memory_word(walk->kernel->memory, address + WORD, &record->lr)) ||
	       fail_within("its frame record cannot be read");
}

/* Entry code puts a record into the registers that it saves. False if this is another record. */
static bool load_exception(const struct kernel_walk *walk, const struct frame_record *record,
			   struct symq_registers *registers)
{
	const struct kernel *kernel = walk->kernel;
	uint64_t pt_regs = record->address - offset_of_field(kernel, "pt_regs.stackframe");
	uint8_t bytes[SAVED_REGISTER_COUNT * WORD];
	struct symq_registers saved = { 0 };
	uint64_t type;

	if (!kernel_has(kernel, "pt_regs.stackframe") || !memory_read(kernel->memory, pt_regs, bytes, sizeof(bytes)) ||
	    !load_thread_registers(kernel->architecture, memory_cursor(kernel->memory, bytes, sizeof(bytes)), &saved))
		return false;
	if (read_field(kernel, pt_regs, "pt_regs.stackframe.type", &type)
		    ? record->fp || record->lr || type != RECORD_OF_KERNEL_ENTRY
		    : !record->fp || record->fp != saved.values[FP] || record->lr != saved.pc)
		return false;
	*registers = saved;
	return true;
}

/* The last record is empty, and is in the registers at the very top of the task's stack. Zeroed memory is not. */
static bool is_last_record(const struct kernel *kernel, const struct frame_record *record)
{
	uint64_t top =
		record->address - offset_of_field(kernel, "pt_regs.stackframe") + size_of_field(kernel, "pt_regs");

	return !record->fp && !record->lr && (!kernel_has(kernel, "pt_regs.stackframe") || top % SMALLEST_PAGE == 0);
}

/* Before Linux 5.14, kernel threads and idle tasks had no last record. */
static bool starts_a_task(const struct kernel *kernel, uint64_t address)
{
	return is_in_function(kernel, address, ANY_OF("ret_from_fork", "start_kernel", "secondary_start_kernel"));
}

/* Records lead on through code that no index has, so nothing else would show a bad return address there. */
static bool lacks_call(const struct machine *machine, uint64_t address)
{
	uint8_t bytes[4];

	if (address % 4 || !memory_read(machine, address - 4, bytes, sizeof(bytes)))
		return address % 4;

	uint32_t code = load_le32(bytes);

	/* `bl`, any form of `blr`, and what may have been patched over one since: `nop`, or a probe's `brk`. */
	return code >> 26 != 0x25 && (code & 0xfeff0000) != 0xd63f0000 && code != 0xd503201f && code >> 21 != 0x6a1;
}

static bool calls(const struct kernel_walk *walk, uint64_t return_address, uint64_t function)
{
	uint8_t bytes[4];

	/* `bl` has a distance of 26 bits, in instructions. */
	return memory_read(walk->kernel->memory, return_address - 4, bytes, sizeof(bytes)) &&
	       load_le32(bytes) >> 26 == 0x25 && return_address - 4 + 4 * sign_extend(load_le32(bytes), 26) == function;
}

/* Assembly has no rules. Most of it calls nothing, and then its caller is in the link register and in no record. */
static bool return_by_link_register(struct kernel_walk *walk, struct symq_registers *registers)
{
	uint64_t lr = strip_signature(walk->kernel->memory, registers->values[LR]);
	struct frame_record record;
	struct space_hit hit;
	uint8_t code;

	if (!register_is_known(registers, LR) || is_in_entry_code(walk, registers->pc) ||
	    (read_record(walk, registers->values[FP], &record) &&
	     strip_signature(walk->kernel->memory, record.lr) == lr))
		return false;
	if (space_find(walk->walker.space, registers->pc, &hit) == SYMQ_FOUND) {
		uint64_t function = registers->pc - hit.location.offset;

		if (lr - function <= hit.location.size)
			return false;
		walk->is_guess = !calls(walk, lr, function);
	} else {
		/* Where there is no code at all, a call through a bad pointer has just faulted. */
		walk->is_guess = memory_read(walk->kernel->memory, registers->pc, &code, sizeof(code));
	}
	return unwind_at_entry(walk->kernel->memory, registers) == STEP_DONE;
}

/* A record gives only two registers. A rule that agrees with it also gives the others, for the caller's variables. */
static enum hook_result follow_record(struct kernel_walk *walk, struct symq_registers *registers, struct stack *stack)
{
	const struct machine *machine = walk->kernel->memory;
	struct symq_registers by_rule = *registers;
	struct unwind_rule rule;
	bool has_rule = find_kernel_rule(walk, frame_address(registers), &rule) &&
			unwind_by_rule(machine, &rule, &by_rule) == STEP_DONE;

	if (unwind_by_frame_pointer(machine, registers) != STEP_DONE)
		return end_incomplete(stack);
	if (has_rule && by_rule.pc == registers->pc && register_is_known(&by_rule, FP) &&
	    by_rule.values[FP] == registers->values[FP])
		*registers = by_rule;
	return HOOK_STEPPED;
}

static enum hook_result step(struct kernel_walk *walk, struct symq_registers *registers, struct stack *stack)
{
	const struct machine *machine = walk->kernel->memory;
	struct frame_record record;
	struct unwind_rule rule;

	if (!(registers->flags & SYMQ_PC_IS_RETURN) &&
	    (find_kernel_rule(walk, registers->pc, &rule) ? unwind_by_rule(machine, &rule, registers) == STEP_DONE
							  : return_by_link_register(walk, registers)))
		return HOOK_STEPPED;
	if (!register_is_known(registers, FP)) {
		error_set(0, "its frame pointer cannot be read");
		return end_incomplete(stack);
	}
	if (!registers->values[FP] && starts_a_task(walk->kernel, frame_address(registers)))
		return end_complete(stack);
	if (!read_record(walk, registers->values[FP], &record))
		return end_incomplete(stack);
	if (is_in_entry_code(walk, frame_address(registers)) && load_exception(walk, &record, registers))
		return HOOK_STEPPED;
	if (is_last_record(walk->kernel, &record))
		return end_complete(stack);
	if (!record.lr) {
		error_set(0, "the frame record at 0x%" PRIx64 " is corrupt", record.address);
		return end_incomplete(stack);
	}
	return follow_record(walk, registers, stack);
}

const struct kernel_frames aarch64_frames = { read_sleeper, return_slot, lacks_call, step };
