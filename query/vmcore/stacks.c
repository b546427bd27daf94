/* A vmcore's crash: a stack for each processor, and on request for each other task. */
#include "query/dump/fault.h"
#include "query/vmcore/frames.h"
#include "query/vmcore/logged_crash.h"
#include "query/vmcore/tasks.h"
#include "query/vmcore/vmcore.h"

#define MAX_TASK_NAME_LENGTH 63

struct crash_reader {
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

	stack.has_id = task && read_field(kernel, task, "task_struct.pid", &stack.id);
	if (task && read_field_text(kernel, task, "task_struct.comm", name, sizeof(name)))
		stack.name = must_copy(name);
	return stack;
}

static void walk_task(struct crash_reader *reader, uint64_t task, struct symq_registers registers, struct stack *stack)
{
	walk_kernel_stack(&reader->walk, task, registers, stack);
	if (!stack->is_complete && reader->vmcore->advice) {
		free(stack->note);
		stack->note = must_copy(reader->vmcore->advice);
	}
}

static struct stack stack_of_processor(struct crash_reader *reader, const struct processor *processor)
{
	struct stack stack = stack_of_task(reader->kernel, processor->task);

	stack.cpu = processor->number;
	stack.has_cpu = true;
	if (processor->has_registers)
		walk_task(reader, processor->task, processor->registers, &stack);
	else
		stack.note =
			must_copy("the dump does not have this CPU's registers; it may not have stopped when told to");
	return stack;
}

static uint64_t frame_address_of(const struct location *frame)
{
	return frame->address - (frame->role != ROLE_PC);
}

/* The number of the innermost frame, from `first` up to `end`, that is in one of the functions; else `end`. */
static size_t find_frame(const struct kernel *kernel, const struct stack *stack, size_t first, size_t end,
			 const char *const *names)
{
	while (first < end && !is_in_function(kernel, frame_address_of(&stack->locations.items[first]), names))
		first++;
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
static void describe_fault(struct crash_reader *reader, const struct symq_registers *registers)
{
	add_fault_registers(reader->kernel->architecture, registers, reader->crash);
	add_faulting_code(reader->kernel->memory, registers->pc, reader->crash);
}

/* Without registers from an oops, kdump saves those of its own code. */
static bool is_in_kdump(const struct kernel *kernel, uint64_t address)
{
	return is_in_function(kernel, address,
			      ANY_OF("__crash_kexec", "crash_kexec", "crash_setup_regs", "machine_kexec"));
}

/*
 * The registers are from after the crash: kdump takes them on its way to the second kernel, and a hypervisor while
 * panic() waits, perhaps in an interrupt. The stack is cut back to where the kernel's own trace starts, which is
 * panic() or the instruction that faulted. After an oops, kdump saves the registers of that instruction itself.
 */
static void cut_back_to_crash(struct crash_reader *reader, const struct processor *processor, struct stack *stack)
{
	const struct kernel *kernel = reader->kernel;
	size_t count = stack->locations.count;
	size_t panic = find_frame(kernel, stack, 0, count, ANY_OF("panic", "vpanic"));

	if (panic == count) {
		if (count && processor->saved_its_own && kernel->index && !is_in_kdump(kernel, processor->registers.pc))
			describe_fault(reader, &processor->registers);
		return;
	}
	/* The first frame outside panic() that was stopped has faulted, if an oops lies between the two. */
	size_t stopped = panic + 1;

	while (stopped < count && stack->locations.items[stopped].role != ROLE_PC)
		stopped++;
	if (stopped < count && find_frame(kernel, stack, panic, stopped, ANY_OF("oops_end", "die")) < stopped) {
		struct symq_registers registers = frame_registers(stack->locations.items[stopped].state);

		describe_fault(reader, &registers);
		panic = stopped;
	}
	drop_frames(stack, panic);
}

/* False if the kernel had not crashed, or nothing says where it did. */
static bool find_crashed_cpu(const struct crash_reader *reader, const struct crash *logged, uint64_t *cpu)
{
	if (kernel_variable(reader->kernel, "panic_cpu", 4, cpu))
		return *cpu != UINT32_MAX;
	vector_each (processor, &reader->processors) {
		*cpu = processor->number;
		if (processor->has_registers &&
		    is_in_function(reader->kernel, processor->registers.pc, ANY_OF("__crash_kexec")))
			return true;
	}
	*cpu = logged->stacks.count ? logged->stacks.items[0].cpu : 0;
	return logged->stacks.count && logged->stacks.items[0].has_cpu;
}

static void add_crashed_stack(struct crash_reader *reader, uint64_t cpu, struct crash *logged)
{
	struct processor crashed = { .number = cpu };

	vector_each (processor, &reader->processors)
		if (processor->number == cpu)
			crashed = *processor;

	struct stack stack = stack_of_processor(reader, &crashed);

	if (crashed.has_registers)
		cut_back_to_crash(reader, &crashed, &stack);
	stack.is_crashed = true;
	vector_push(&reader->crash->stacks, stack);
	complete_from_log(reader->crash, logged, reader->kernel->index);
}

static struct stack stack_of_sleeper(struct crash_reader *reader, uint64_t task)
{
	const struct kernel *kernel = reader->kernel;
	struct stack stack = stack_of_task(kernel, task);
	struct symq_registers registers = { .flags = SYMQ_PC_IS_RETURN };
	uint64_t value;

	if (read_field(kernel, task, "task_struct.stack", &value) && !value) {
		stack.note = must_copy("it has exited, and its stack is freed");
		stack.is_complete = true;
	} else if (read_field(kernel, task, "task_struct.on_cpu", &value) && value) {
		stack.note = must_copy("it was on a CPU whose registers are not known to be its own");
	} else if (!reader->walk.frames->read_sleeper(kernel, task, &registers)) {
		stack.note = must_format("its saved registers cannot be read: %s", error_message());
	} else {
		/* A task that has not run yet starts at this address, and was not called. */
		if (is_in_function(kernel, registers.pc, ANY_OF("ret_from_fork", "ret_from_fork_asm")))
			registers.flags = 0;
		walk_task(reader, task, registers, &stack);
	}
	return stack;
}

static int compare_ids(const void *left, const void *right)
{
	ORDER_BY(((const struct stack *)left)->id, ((const struct stack *)right)->id);
	return 0;
}

static void add_other_tasks(struct crash_reader *reader)
{
	auto_addresses address_list tasks = { 0 };
	auto_addresses address_list running = { 0 };
	struct crash *crash = reader->crash;
	size_t first = crash->stacks.count;

	if (!list_tasks(reader->kernel, &tasks))
		vector_push(&crash->notes,
			    must_format("the list of tasks is broken, so some may be missing: %s", error_message()));
	vector_each (processor, &reader->processors)
		vector_push(&running, processor->task);
	vector_sort_by_key(&running);
	vector_each (task, &tasks) {
		/* `running` is sorted, so the two counts differ only if it has the task. */
		bool is_running = vector_count_up_to(&running, *task) > vector_count_up_to(&running, *task - 1);

		if (!is_running)
			vector_push(&crash->stacks, stack_of_sleeper(reader, *task));
	}
	if (crash->stacks.count > first)
		qsort(crash->stacks.items + first, crash->stacks.count - first, sizeof(struct stack), compare_ids);
}

bool read_vmcore_crash(struct vmcore *vmcore, bool all_tasks, struct crash *crash)
{
	struct crash_reader reader = { .vmcore = vmcore, .kernel = &vmcore->kernel, .crash = crash };
	auto_crash struct crash logged = { 0 };
	uint64_t cpu;

	crash->kind = CRASH_IN_VMCORE;
	crash->arch = vmcore->file.architecture->name;

	bool has_whole_log = read_logged_crash(vmcore, &logged);

	if (!has_whole_log)
		vector_push(&crash->notes, must_copy(error_message()));
	kernel_walk_init(&reader.walk, reader.kernel, vmcore->dump.space);
	read_processors(reader.kernel, &vmcore->file, &reader.processors);

	bool has_crashed = find_crashed_cpu(&reader, &logged, &cpu);

	crash->is_snapshot = !has_crashed && !logged.title && has_whole_log;
	if (has_crashed)
		add_crashed_stack(&reader, cpu, &logged);
	else if (logged.title)
		crash->title = must_copy(logged.title);
	else if (crash->is_snapshot)
		crash->title = must_copy("The kernel had not crashed when it was dumped");
	vector_each (processor, &reader.processors)
		if (!has_crashed || processor->number != cpu)
			vector_push(&crash->stacks, stack_of_processor(&reader, processor));
	if (!reader.walk.frames)
		vector_push(&crash->notes,
			    must_format("on %s, only the CPUs' stacks are unwound, and only as far as the "
					"compiler's rules lead; the log has the kernel's own trace",
					crash->arch));
	else if (all_tasks && !vmcore->advice)
		add_other_tasks(&reader);
	vector_free(&reader.processors);
	return true;
}
