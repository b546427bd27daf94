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
#define OPCODE_B 0x05
#define OPCODE_BL 0x25
#define NOP 0xd503201f
#define KPROBE_BRK 0xd4200080
#define MAX_SCANNED_SIZE 8192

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

/* Instructions are little-endian in every kernel. */
static bool read_instruction(const struct machine *machine, uint64_t address, uint32_t *code)
{
	uint8_t bytes[4];

	if (!memory_read(machine, address, bytes, sizeof(bytes)))
		return false;
	*code = load_le32(bytes);
	return true;
}

/* Any form of `blr`. */
static bool is_indirect_call(uint32_t code)
{
	return (code & 0xfeff0000) == 0xd63f0000;
}

/* Records lead on through code that no index has, so nothing else would show a bad return address there. */
static bool lacks_call(const struct machine *machine, uint64_t address)
{
	uint32_t code;

	if (address % 4 || !read_instruction(machine, address - 4, &code))
		return address % 4;
	/* A `nop` or a probe may have been patched over a call since it was made. */
	return code >> 26 != OPCODE_BL && !is_indirect_call(code) && code != NOP && code >> 21 != 0x6a1;
}

/* `b` and `bl` have a distance of 26 bits, in instructions. */
static uint64_t branch_target(uint64_t address, uint32_t code)
{
	return address + 4 * sign_extend(code, 26);
}

static bool calls(const struct kernel_walk *walk, uint64_t return_address, uint64_t function)
{
	uint32_t code;

	return read_instruction(walk->kernel->memory, return_address - 4, &code) && code >> 26 == OPCODE_BL &&
	       branch_target(return_address - 4, code) == function;
}

/* By a `b` out of it, by any form of `br`, or by what a probe has replaced. */
static bool may_make_tail_call(const struct machine *machine, uint64_t start, uint64_t size)
{
	uint32_t code;

	for (uint64_t at = start; at - start < size; at += 4)
		if (size > MAX_SCANNED_SIZE || !read_instruction(machine, at, &code) || code == KPROBE_BRK ||
		    (code & 0xfeff0000) == 0xd61f0000 ||
		    (code >> 26 == OPCODE_B && branch_target(at, code) - start >= size))
			return true;
	return false;
}

/* Assembly, which has no rules, may run on into the next function. A module may replace one, as a live patch. */
static bool find_compiled_function(const struct kernel_walk *walk, uint64_t address, struct space_hit *hit)
{
	struct unwind_rule rule;

	return space_find(walk->walker.space, address, hit) == SYMQ_FOUND &&
	       hit->placement->target->index == walk->kernel->index &&
	       index_unwind_rule(walk->kernel->index, hit->key, &rule) == SYMQ_FOUND;
}

/*
 * Records lead on from any return address, and a damaged one often follows another call, or a `nop` that the index
 * counts as one because ftrace may patch it. Such a patch calls only assembly.
 */
static bool calls_another(void *context, uint64_t address, uint64_t inner)
{
	const struct kernel_walk *walk = context;
	struct space_hit hit;
	uint32_t code;

	if (!find_compiled_function(walk, inner - 1, &hit) ||
	    !read_instruction(walk->kernel->memory, address - 4, &code))
		return false;
	if (code >> 26 != OPCODE_BL)
		return !is_indirect_call(code) && code != KPROBE_BRK;

	uint64_t callee = branch_target(address - 4, code);

	return callee != inner - 1 - hit.location.offset && find_compiled_function(walk, callee, &hit) &&
	       !hit.location.offset && !may_make_tail_call(walk->kernel->memory, callee, hit.location.size);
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

const struct kernel_frames aarch64_frames = { read_sleeper, return_slot, lacks_call, calls_another, step };
