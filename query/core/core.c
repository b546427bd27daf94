#include "query/core/core.h"

#include <inttypes.h>
#include <signal.h>

#include "query/core/fatal_signal.h"
#include "query/core/last_words.h"
#include "query/core/mutexes.h"
#include "query/core/objects.h"
#include "query/core/refute.h"
#include "query/dump/fault.h"
#include "query/dump/walk.h"

struct core {
	struct dump dump;
	struct core_file file;
	struct process process;
	struct objects objects;
};

static void close_core(struct dump *dump)
{
	struct core *core = (struct core *)dump;

	space_destroy(dump->space);
	string_list_free(&dump->notes);
	objects_deinit(&core->objects);
	process_deinit(&core->process);
	core_file_deinit(&core->file);
	free(core);
}

/* Where the core does not say, a signature takes the bits that no address of the process uses. */
static uint64_t signature_mask(const struct core *core)
{
	if (core->file.architecture->id != ARCH_AARCH64 || !core->file.memory.count)
		return 0;
	unsigned width = bit_width(segment_end(vector_last(&core->file.memory)) - 1);

	return (core->process.signature_mask ?: UINT64_MAX << min_u64(width, 55)) | 0xffULL << 56;
}

static bool read_core(struct core *core, int descriptor)
{
	const struct process *process = &core->process;

	if (!core_file_init(&core->file, descriptor))
		return false;
	read_notes(&core->file, &core->process);
	core->file.machine.signature_mask = signature_mask(core);
	if (process->has_kernel_notes && !process->has_auxiliary_vector)
		return fail("it is a kernel's dump that cannot be read");
	if (!process->threads.count && core->file.size < core->file.full_size)
		return fail("it is cut short, at %" PRIu64 " of %" PRIu64 " bytes, before the registers of any thread",
			    core->file.size, core->file.full_size);
	return process->threads.count || fail("its notes are damaged, or hold the registers of no thread");
}

static void note_damage(struct core *core)
{
	const struct core_file *file = &core->file;
	const struct process *process = &core->process;
	string_list *notes = &core->dump.notes;

	if (file->size < file->full_size)
		vector_push(notes, must_format("the core is cut short: it has %" PRIu64 " of %" PRIu64 " bytes",
					       file->size, file->full_size));
	if (process->has_damaged_notes)
		vector_push(notes, must_copy("the core's notes are damaged or cut short, so threads may be missing"));
	if (process->threads.count < process->thread_count)
		vector_push(notes, must_format("only %zu of %" PRIu64 " threads were read; the limit is %u",
					       process->threads.count, process->thread_count, MAX_CORE_THREADS));
	if (core->objects.problem)
		vector_push(notes, must_copy(core->objects.problem));
}

static struct dump *open_core(int descriptor, struct resolver *resolver)
{
	struct core *core = must_allocate(1, sizeof(*core));

	*core = (struct core){ .dump = { &core_format, &core->file.machine, space_create(&resolver->scope) } };
	core->objects = (struct objects){ &core->file, &core->process, core->dump.space };
	if (core->dump.space && read_core(core, descriptor) && place_objects(&core->objects)) {
		note_damage(core);
		core->dump.program_address = core->process.program_headers;
		core->dump.first_thread = core->process.threads.items;
		return &core->dump;
	}
	close_core(&core->dump);
	return NULL;
}

static bool is_executable(void *context, uint64_t address, bool is_in_image)
{
	const struct core *core = context;
	const struct program_header *segment = core_segment(&core->file, address);

	/* gcore does not list the mappings that it leaves out. */
	return segment ? segment->flags & PF_X : is_in_image;
}

static void describe_fault(struct core *core, const struct culprit *culprit, struct crash *crash)
{
	const struct architecture *architecture = core->file.architecture;
	struct location *frame = &crash->stacks.items->locations.items[culprit->frame];
	struct symq_registers registers = frame_registers(frame->state);

	frame->has_faulted = !culprit->was_killed && (culprit->has_faulted || culprit->was_caught);
	add_fault_registers(architecture, &registers, crash);
	if (!culprit->has_faulted)
		return;
	crash->is_far_from_stack =
		faulted_far_from_stack(&culprit->signal, registers.values[architecture->stack_pointer]);
	crash->has_fault_address = is_memory_fault(&culprit->signal);
	crash->fault_address = culprit->signal.address;
	/* Most cores hold only the code that came from no file. ARM's would also need the instruction set. */
	if (is_executable(core, registers.pc, false) && architecture->id != ARCH_ARM)
		add_faulting_code(core->dump.memory, registers.pc, crash);
}

/* Puts the stack of the thread that crashed first, and says what happened to it. */
static void describe_crash(struct core *core, struct crash *crash)
{
	const struct process *process = &core->process;
	struct culprit culprit = find_culprit(&core->file, process, core->dump.space, crash);
	struct stack *stacks = crash->stacks.items;
	struct stack crashed = stacks[culprit.thread];
	bool has_aborted = process->signal.number == SIGABRT || culprit.signal.number == SIGABRT;

	memmove(stacks + 1, stacks, culprit.thread * sizeof(*stacks));
	*stacks = crashed;
	stacks->is_crashed = true;
	if (has_aborted && (culprit.was_caught || !culprit.was_killed))
		crash->message =
			read_last_words(&core->file, core->dump.space, &process->threads.items[culprit.thread], stacks);
	/* The handler of a harmless signal has failed a check of its own. */
	if (crash->message && culprit.was_killed)
		culprit = (struct culprit){ .signal = process->signal };
	crash->report_kind = culprit.was_killed ? REPORT_KILLED : REPORT_SIGNAL;
	crash->title = core_title(process, &culprit);
	describe_fault(core, &culprit, crash);
}

static void walk_threads(struct core *core, struct crash *crash)
{
	const struct process *process = &core->process;
	struct walker walker = {
		.machine = core->dump.memory, .space = core->dump.space, .context = core, .is_code = is_executable
	};

	vector_each (thread, &process->threads) {
		struct stack stack = { .id = thread->id, .has_id = true };

		/* A core has only the main thread's name. */
		stack.name = thread->id == process->id && *process->name ? must_copy(process->name) : NULL;
		walk_stack(&walker, thread->registers, &stack);
		if (stack.locations.count)
			stack.locations.items->state->vectors = &thread->vectors;
		vector_push(&crash->stacks, stack);
	}
}

/* The kernel cuts it, and ends a whole one with a blank. */
static char *command_line(const struct process *process)
{
	int length = (int)strlen(process->arguments);

	if (length >= PROCESS_ARGUMENTS_SIZE - 1)
		return must_format("%s ...", process->arguments);
	while (length && process->arguments[length - 1] == ' ')
		length--;
	return length ? must_format("%.*s", length, process->arguments) : NULL;
}

static bool read_core_crash(struct dump *dump, bool all_tasks, struct crash *crash)
{
	struct core *core = (struct core *)dump;
	const struct process *process = &core->process;

	(void)all_tasks;
	walk_threads(core, crash);
	while (refute_one_build(dump->space, crash)) {
		crash_deinit(crash);
		walk_threads(core, crash);
	}
	crash->kind = CRASH_IN_CORE;
	crash->arch = core->file.architecture->name;
	crash->is_snapshot = !has_crashed(process);
	if (has_crashed(process)) {
		describe_crash(core, crash);
	} else {
		crash->report_kind = REPORT_TASK_DUMP;
		crash->title = core_title(process, &(struct culprit){ 0 });
	}
	crash->command = command_line(process);
	find_awaited_mutexes(dump->memory, dump->space, crash);
	/* An object is placed only when a frame first lies in it. */
	vector_each (load, &core->objects.loads)
		if ((*load)->problem)
			vector_push(&crash->notes, must_copy((*load)->problem));
	return true;
}

const struct dump_format core_format = {
	.open = open_core,
	.read_crash = read_core_crash,
	.close = close_core,
};
