/* A vmcore's crash: a stack for each processor, and which stack is at fault. */
#include "query/dump/fault.h"
#include "query/vmcore/logged_crash.h"
#include "query/vmcore/reader.h"
#include "query/vmcore/tasks.h"
#include "query/vmcore/usage.h"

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

/* The same for a frame that was stopped, up to the stack's end. */
static size_t find_stopped_frame(const struct stack *stack, size_t first)
{
	while (first < stack->locations.count && stack->locations.items[first].role != ROLE_PC)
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
	size_t stopped = find_stopped_frame(stack, panic + 1);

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

static void add_panicking_stack(struct crash_reader *reader, uint64_t cpu)
{
	struct processor panicking = { .number = cpu };

	vector_each (processor, &reader->processors)
		if (processor->number == cpu)
			panicking = *processor;

	struct stack stack = stack_of_processor(reader, &panicking);

	if (panicking.has_registers)
		cut_back_to_crash(reader, &panicking, &stack);
	vector_push(&reader->crash->stacks, stack);
}

/* A panic stops the other processors by an interrupt, whose handler a hypervisor's dump shows on top. */
static void cut_back_to_stop(const struct kernel *kernel, struct stack *stack)
{
	size_t stopped = find_stopped_frame(stack, 1);

	if (stopped < stack->locations.count &&
	    find_frame(kernel, stack, 0, stopped,
		       ANY_OF("stop_this_cpu", "nmi_panic_self_stop", "crash_nmi_callback", "local_cpu_stop",
			      "ipi_cpu_crash_stop", "ipi_handler")) < stopped)
		drop_frames(stack, stopped);
}

static bool is_blamed(const struct stack *stack, const struct blame *blamed)
{
	/* Every idle task has ID 0. */
	if (blamed->has_id && blamed->id && stack->has_id)
		return stack->id == blamed->id;
	return blamed->has_cpu && stack->has_cpu && stack->cpu == blamed->cpu;
}

/* The watchdog that panics is not at fault for the hang that it found. The stack that the log blames goes first. */
static void put_blamed_first(struct crash_reader *reader)
{
	struct crash *crash = reader->crash;
	const struct blame *blamed = &crash->blamed;
	size_t number = 0;

	if (!is_hang(crash->report_kind) || !(blamed->has_id || blamed->has_cpu))
		return;
	while (number < crash->stacks.count && !is_blamed(&crash->stacks.items[number], blamed))
		number++;
	if (!number)
		return;
	if (number == crash->stacks.count)
		vector_push(&crash->stacks,
			    (struct stack){
				    .id = blamed->id,
				    .has_id = blamed->has_id,
				    .cpu = blamed->cpu,
				    .has_cpu = blamed->has_cpu,
				    .note = must_copy(reader->vmcore->advice ?: "the dump does not have this stack") });

	struct stack *stacks = crash->stacks.items;
	struct stack stack = stacks[number];

	stacks[0].note = stacks[0].note ?: must_copy("it found the hang, and panicked");
	memmove(stacks + 1, stacks, number * sizeof(*stacks));
	cut_back_to_stop(reader->kernel, &stack);
	stacks[0] = stack;
}

/* One verdict for the console and the dump. */
static void take_verdict(struct crash *crash, struct crash *logged)
{
	crash->report_kind = logged->title ? logged->report_kind : crash->is_snapshot ? REPORT_TASK_DUMP : REPORT_PANIC;
	crash->blamed = logged->blamed;
	crash->title = crash->is_snapshot ? must_copy("The kernel had not crashed when it was dumped") : logged->title;
	crash->message = logged->message;
	crash->taint = logged->taint;
	logged->title = logged->message = logged->taint = NULL;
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
	take_verdict(crash, &logged);
	read_usage(&vmcore->file, reader.kernel, &reader.processors, crash->report_kind == REPORT_OUT_OF_MEMORY,
		   &crash->usage);
	if (has_crashed)
		add_panicking_stack(&reader, cpu);
	vector_each (processor, &reader.processors)
		if (!has_crashed || processor->number != cpu)
			vector_push(&crash->stacks, stack_of_processor(&reader, processor));
	if (!reader.walk.frames)
		vector_push(&crash->notes,
			    must_format("on %s, only the CPUs' stacks are unwound, and only as far as the "
					"compiler's rules lead; the log has the kernel's own trace",
					crash->arch));
	else if (!vmcore->advice)
		add_sleepers(&reader, all_tasks);
	if (has_crashed) {
		put_blamed_first(&reader);
		crash->stacks.items->is_crashed = true;
		complete_from_log(crash, &logged, reader.kernel->index);
	}
	vector_free(&reader.processors);
	return true;
}
