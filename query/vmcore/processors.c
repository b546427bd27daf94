#include "query/vmcore/processors.h"

#include <elf.h>

#include "common/bounds.h"
#include "query/dump/status_note.h"

#define MAX_STATUS_SIZE 1024
/* A note's header, and its name "CORE". */
#define NOTE_HEADER_SIZE (sizeof(Elf32_Nhdr) + 8)

typedef VECTOR(struct status_note) status_notes;

/* For kdump, each processor writes its note into a buffer of its own. The dump's copies do not say whose they are. */
static bool read_own_note(const struct kernel *kernel, uint64_t cpu, struct status_note *note)
{
	const struct machine *memory = kernel->memory;
	uint8_t bytes[MAX_STATUS_SIZE];
	uint64_t buffer;

	if (!kernel_variable(kernel, "crash_notes", word_size(memory), &buffer) ||
	    !kernel_per_cpu(kernel, buffer, cpu, &buffer) || !memory_read(memory, buffer, bytes, NOTE_HEADER_SIZE))
		return false;

	struct cursor header = cursor_at(memory_cursor(memory, bytes, NOTE_HEADER_SIZE), 4);
	uint64_t size = cursor_unsigned(&header, 4);

	return cursor_unsigned(&header, 4) == NT_PRSTATUS && size <= sizeof(bytes) &&
	       memory_read(memory, buffer + NOTE_HEADER_SIZE, bytes, size) &&
	       parse_status_note(kernel->architecture, memory_cursor(memory, bytes, size), note);
}

static void read_dump_notes(const struct kernel *kernel, const struct dump_file *file, status_notes *notes)
{
	struct status_note note;

	vector_each (content, &file->status_notes) {
		if (!parse_status_note(kernel->architecture, *content, &note))
			break;
		vector_push(notes, note);
	}
}

/* QEMU writes a note for every processor, and numbers them from 1 where a task's ID belongs. */
static bool are_from_qemu(const status_notes *notes)
{
	vector_each (note, notes)
		if (note->id != (uint64_t)(note - notes->items) + 1)
			return false;
	return true;
}

/* NULL if there is none. */
static const struct status_note *note_of_task(const struct kernel *kernel, const status_notes *notes, uint64_t task)
{
	const struct status_note *found = NULL;
	uint64_t pid;

	/* Every idle task has ID 0. */
	if (!task || !read_field(kernel, task, "task_struct.pid", &pid) || !pid)
		return NULL;
	vector_each (note, notes)
		if (note->id == pid)
			found = note;
	return found;
}

/* kdump leaves out the notes of processors that were offline or did not stop, so their order may not tell. */
static void assign_notes(const struct kernel *kernel, const status_notes *notes, processor_list *processors)
{
	bool is_qemu_dump = are_from_qemu(notes);
	bool are_in_order = notes->count == processors->count || is_qemu_dump;

	vector_each (processor, processors) {
		const struct status_note *note = NULL;

		if (!are_in_order)
			note = note_of_task(kernel, notes, processor->task);
		else if (processor->number < notes->count)
			note = &notes->items[processor->number];
		if (note && !processor->has_registers) {
			processor->registers = note->registers;
			processor->has_registers = true;
			processor->saved_its_own = !is_qemu_dump;
		}
	}
}

/* Of the `present` or the `online` processors. True if the kernel does not say. */
static bool is_in_mask(const struct kernel *kernel, const char *kind, uint64_t cpu)
{
	auto_free char *name = must_format("__cpu_%s_mask", kind);
	auto_free char *name_before_4_5 = must_format("cpu_%s_bits", kind);
	uint64_t word = word_size(kernel->memory);
	uint64_t address;
	uint64_t bits;

	return !(kernel_symbol(kernel, name, &address) || kernel_symbol(kernel, name_before_4_5, &address)) ||
	       !memory_word(kernel->memory, address + cpu / (8 * word) * word, &bits) || bits >> cpu % (8 * word) & 1;
}

/* A panic marks the processors that it stops as offline, so an offline one may have been running. */
static bool was_running(const struct kernel *kernel, const struct processor *processor)
{
	uint64_t pid = 0;

	if (processor->has_registers && processor->registers.pc && is_in_mask(kernel, "present", processor->number))
		return true;
	return is_in_mask(kernel, "online", processor->number) ||
	       (processor->task && read_field(kernel, processor->task, "task_struct.pid", &pid) && pid);
}

bool find_run_queue(const struct kernel *kernel, uint64_t cpu, uint64_t *queue)
{
	return kernel_symbol(kernel, "runqueues", queue) && kernel_per_cpu(kernel, *queue, cpu, queue);
}

static struct processor read_processor(const struct kernel *kernel, uint64_t number)
{
	struct processor processor = { .number = number };
	struct status_note note;
	uint64_t queue;

	/* The run queue has the current task on every architecture and in every version. */
	if (find_run_queue(kernel, number, &queue))
		read_field(kernel, queue, "rq.curr", &processor.task);
	if (read_own_note(kernel, number, &note)) {
		processor.registers = note.registers;
		processor.has_registers = processor.saved_its_own = true;
	}
	return processor;
}

void read_processors(const struct kernel *kernel, const struct dump_file *file, processor_list *processors)
{
	auto_vector status_notes notes = { 0 };
	bool has_own_notes = false;
	uint64_t count;

	read_dump_notes(kernel, file, &notes);
	if (!kernel_variable(kernel, "nr_cpu_ids", 4, &count) || !count || count > MAX_CPUS)
		count = notes.count;
	for (uint64_t number = 0; number < count; number++) {
		vector_push(processors, read_processor(kernel, number));
		has_own_notes |= vector_last(processors)->has_registers;
	}
	/* Once kdump has begun, a hypervisor's registers are those of the second kernel. */
	if (!has_own_notes || !are_from_qemu(&notes))
		assign_notes(kernel, &notes, processors);
	vector_keep_if(processor, processors, was_running(kernel, processor));
}
