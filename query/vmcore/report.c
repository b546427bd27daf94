/* A vmcore's crash: a stack for each processor, and on request for each other task. */
#include <inttypes.h>

#include "query/vmcore/frames.h"
#include "query/vmcore/logged_crash.h"
#include "query/vmcore/tasks.h"
#include "query/vmcore/vmcore.h"
#include "query/vmcore/vmcoreinfo.h"

#define MAX_TASK_NAME_LENGTH 63
/* As much as a kernel's `Code:` line has. */
#define CODE_BEFORE_FAULT 40
#define CODE_FROM_FAULT 24

struct reporter {
	const struct vmcore *vmcore;
	const struct kernel *kernel;
	struct kernel_walk walk;
	processor_list processors;
	struct crash *crash;
};

static struct stack stack_of_task(const struct kernel *kernel, uint64_t task)
{
	char name[MAX_TASK_NAME_LENGTH + 1];
	struct stack stack = { 0 };

	stack.has_id = task && read_field(kernel, task, FIELD_TASK_PID, &stack.id);
	if (task && read_field_text(kernel, task, FIELD_TASK_NAME, name, sizeof(name)))
		stack.name = must_copy(name);
	return stack;
}

static void walk(struct reporter *reporter, uint64_t task, struct symq_registers registers, struct stack *stack)
{
	walk_kernel_stack(&reporter->walk, task, registers, stack);
	if (!stack->is_complete && reporter->vmcore->advice) {
		free(stack->note);
		stack->note = must_copy(reporter->vmcore->advice);
	}
}

static struct stack stack_of_processor(struct reporter *reporter, const struct processor *processor)
{
	struct stack stack = stack_of_task(reporter->kernel, processor->task);

	stack.cpu = processor->number;
	stack.has_cpu = true;
	if (processor->has_registers)
		walk(reporter, processor->task, processor->registers, &stack);
	else
		stack.note =
			must_copy("the dump does not have this CPU's registers; it may not have stopped when told to");
	return stack;
}

static uint64_t frame_address_of(const struct location *frame)
{
	return frame->address - (frame->role != ROLE_PC);
}

/* The number of the innermost frame, from `first` up to `end`, that is in either function; else `end`. */
static size_t find_frame(const struct kernel *kernel, const struct stack *stack, size_t first, size_t end,
			 const char *name, const char *other_name)
{
	for (; first < end; first++) {
		uint64_t address = frame_address_of(&stack->locations.items[first]);

		if (is_in_function(kernel, address, name) || is_in_function(kernel, address, other_name))
			break;
	}
	return first;
}

static void drop_frames(struct stack *stack, size_t count)
{
	location_list *frames = &stack->locations;

	for (size_t i = 0; i < count; i++)
		location_deinit(&frames->items[i]);
	frames->count -= count;
	if (count)
		memmove(frames->items, frames->items + count, frames->count * sizeof(*frames->items));
}

/* The kernel patches its own code, so the dump's bytes are the ones that ran. */
static void read_faulting_code(const struct kernel_memory *memory, uint64_t pc, struct faulting_code *code)
{
	size_t before = CODE_BEFORE_FAULT;
	size_t size = before + CODE_FROM_FAULT;

	if (!memory_read(memory, pc - before, code->bytes, size)) {
		before = min_u64(before, pc % SMALLEST_PAGE);
		size = before + min_u64(CODE_FROM_FAULT, SMALLEST_PAGE - pc % SMALLEST_PAGE);
		if (!memory_read(memory, pc - before, code->bytes, size))
			return;
	}
	code->size = size;
	code->fault = before;
	code->address = pc;
}

static void add_register(struct crash *crash, const char *name, uint64_t value)
{
	struct register_value named = { .value = value };

	snprintf(named.name, sizeof(named.name), "%s", name);
	vector_push(&crash->registers, named);
}

static void describe_fault(const struct kernel *kernel, const struct symq_registers *registers, struct crash *crash)
{
	const struct architecture *architecture = kernel->architecture;

	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (register_is_known(registers, number) && architecture->register_names[number])
			add_register(crash, architecture->register_names[number], registers->values[number]);
	add_register(crash, architecture->pc_name, registers->pc);
	read_faulting_code(kernel->memory, registers->pc, &crash->code);
}

/*
 * The registers are from after the crash: kdump takes them on its way to the second kernel, and a hypervisor while
 * panic() waits, perhaps in an interrupt. The stack is cut back to where the kernel's own trace starts, which is
 * panic() or the instruction that faulted. After an oops, kdump saves the registers of that instruction itself.
 */
static void cut_back_to_crash(struct reporter *reporter, const struct processor *processor, struct stack *stack)
{
	const struct kernel *kernel = reporter->kernel;
	size_t count = stack->locations.count;
	size_t panic = find_frame(kernel, stack, 0, count, "panic", "vpanic");

	if (panic == count) {
		if (count && processor->saved_its_own && kernel->index &&
		    find_frame(kernel, stack, 0, 1, "__crash_kexec", "crash_kexec") &&
		    find_frame(kernel, stack, 0, 1, "crash_setup_regs", "machine_kexec"))
			describe_fault(kernel, &processor->registers, reporter->crash);
		return;
	}
	vector_each (stop, &reporter->walk.stops) {
		if (stop->number <= panic)
			continue;
		if (stop->number >= count ||
		    find_frame(kernel, stack, panic, stop->number, "oops_end", "die") == stop->number)
			break;
		describe_fault(kernel, &stop->registers, reporter->crash);
		drop_frames(stack, stop->number);
		return;
	}
	drop_frames(stack, panic);
}

/* False if the kernel had not crashed, or nothing says where it did. */
static bool find_crashed_cpu(const struct reporter *reporter, const struct crash *logged, uint64_t *cpu)
{
	if (kernel_variable(reporter->kernel, "panic_cpu", 4, cpu))
		return *cpu != UINT32_MAX;
	vector_each (processor, &reporter->processors) {
		*cpu = processor->number;
		if (processor->has_registers &&
		    is_in_function(reporter->kernel, processor->registers.pc, "__crash_kexec"))
			return true;
	}
	*cpu = logged->stacks.count ? logged->stacks.items[0].cpu : 0;
	return logged->stacks.count && logged->stacks.items[0].has_cpu;
}

static void add_crashed_stack(struct reporter *reporter, uint64_t cpu, struct crash *logged)
{
	struct processor crashed = { .number = cpu };

	vector_each (processor, &reporter->processors)
		if (processor->number == cpu)
			crashed = *processor;

	struct stack stack = stack_of_processor(reporter, &crashed);

	if (crashed.has_registers)
		cut_back_to_crash(reporter, &crashed, &stack);
	stack.is_crashed = true;
	vector_push(&reporter->crash->stacks, stack);
	complete_from_log(reporter->crash, logged, reporter->kernel->index);
}

static struct stack stack_of_sleeper(struct reporter *reporter, uint64_t task)
{
	const struct kernel *kernel = reporter->kernel;
	struct stack stack = stack_of_task(kernel, task);
	struct symq_registers registers = { .flags = SYMQ_PC_IS_RETURN };
	uint64_t value;

	if (read_field(kernel, task, FIELD_TASK_STACK, &value) && !value) {
		stack.note = must_copy("it has exited, and its stack is freed");
		stack.is_complete = true;
	} else if (read_field(kernel, task, FIELD_TASK_ON_CPU, &value) && value) {
		stack.note = must_copy("it was on a CPU whose registers are not known to be its own");
	} else if (!reporter->walk.frames->read_sleeper(kernel, task, &registers)) {
		stack.note = must_format("its saved registers cannot be read: %s", error_message());
	} else {
		/* A task that has not run yet starts at this address, and was not called. */
		if (is_in_function(kernel, registers.pc, "ret_from_fork") ||
		    is_in_function(kernel, registers.pc, "ret_from_fork_asm"))
			registers.flags = 0;
		walk(reporter, task, registers, &stack);
	}
	return stack;
}

static int compare_ids(const void *left, const void *right)
{
	ORDER_BY(((const struct stack *)left)->id, ((const struct stack *)right)->id);
	return 0;
}

static void add_other_tasks(struct reporter *reporter)
{
	auto_addresses address_list tasks = { 0 };
	auto_addresses address_list running = { 0 };
	struct crash *crash = reporter->crash;
	size_t first = crash->stacks.count;

	if (!list_tasks(reporter->kernel, &tasks))
		vector_push(&crash->notes,
			    must_format("the list of tasks is broken, so some may be missing: %s", error_message()));
	vector_each (processor, &reporter->processors)
		vector_push(&running, processor->task);
	vector_sort_by_key(&running);
	vector_each (task, &tasks) {
		if (vector_count_up_to(&running, *task) == vector_count_up_to(&running, *task - 1))
			vector_push(&crash->stacks, stack_of_sleeper(reporter, *task));
	}
	if (crash->stacks.count > first)
		qsort(crash->stacks.items + first, crash->stacks.count - first, sizeof(struct stack), compare_ids);
}

/* A kernel that signs return addresses states the bits. Those above the address are all ones in any case. */
static uint64_t signature_mask(const struct dump_file *file)
{
	const char *digits = vmcoreinfo_value(file->vmcoreinfo, "NUMBER(KERNELPACMASK)").start;
	uint64_t mask = 0;

	scan_hex(&digits, &mask);
	return mask;
}

bool read_vmcore_crash(struct vmcore *vmcore, bool all_tasks, struct crash *crash)
{
	struct reporter reporter = { .vmcore = vmcore, .kernel = &vmcore->kernel, .crash = crash };
	auto_crash struct crash logged = { 0 };
	uint64_t cpu;

	crash->kind = CRASH_IN_VMCORE;
	crash->arch = vmcore->file.architecture->name;
	vector_each (note, &vmcore->dump.notes)
		vector_push(&crash->notes, must_copy(*note));

	bool has_whole_log = read_logged_crash(vmcore, &logged);

	if (!has_whole_log)
		vector_push(&crash->notes, must_copy(error_message()));
	kernel_walk_init(&reporter.walk, reporter.kernel, vmcore->dump.space, signature_mask(&vmcore->file));
	read_processors(reporter.kernel, &vmcore->file, &reporter.processors);

	bool has_crashed = find_crashed_cpu(&reporter, &logged, &cpu);

	crash->is_snapshot = !has_crashed && !logged.title && has_whole_log;
	if (has_crashed)
		add_crashed_stack(&reporter, cpu, &logged);
	else if (logged.title)
		crash->title = must_copy(logged.title);
	else if (crash->is_snapshot)
		crash->title = must_copy("The kernel had not crashed when it was dumped");
	vector_each (processor, &reporter.processors)
		if (!has_crashed || processor->number != cpu)
			vector_push(&crash->stacks, stack_of_processor(&reporter, processor));
	if (!reporter.walk.frames)
		vector_push(&crash->notes,
			    must_format("on %s, only the CPUs' stacks are unwound, and only as far as the "
					"compiler's rules lead; the log has the kernel's own trace",
					crash->arch));
	else if (all_tasks && !vmcore->advice)
		add_other_tasks(&reporter);
	kernel_walk_deinit(&reporter.walk);
	vector_free(&reporter.processors);
	return true;
}
