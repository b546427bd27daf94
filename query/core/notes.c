#include "query/core/notes.h"

#include "common/bounds.h"
#include "query/lib/saved_registers.h"

#define NOTE_HEADER_SIZE 12
/* All that is needed of any note but NT_FILE lies within this. */
#define NOTE_START_SIZE 1024

struct note_reader {
	const struct core_file *file;
	struct process *process;
	struct status_note *thread; /* the one that the notes are about; NULL if it was not kept */
	uint64_t bytes_left;        /* segments may overlap */
};

static void take_thread(struct note_reader *reader, struct cursor status)
{
	struct process *process = reader->process;
	struct status_note thread = { 0 };
	bool is_whole = parse_status_note(reader->file->architecture, status, &thread);

	reader->thread = NULL;
	if (!process->thread_count++)
		process->signal.number = thread.signal;
	if (!is_whole || process->threads.count == MAX_CORE_THREADS)
		return;
	vector_push(&process->threads, thread);
	reader->thread = vector_last(&process->threads);
}

struct fatal_signal parse_signal_info(const struct architecture *architecture, struct cursor info)
{
	struct fatal_signal signal = { .number = (int)cursor_signed(&info, 4) };

	cursor_bytes(&info, 4); /* si_errno */
	signal.code = (int)cursor_signed(&info, 4);
	cursor_bytes(&info, architecture->address_size - 4);

	struct cursor sender = info;

	signal.sender = (uint32_t)cursor_unsigned(&sender, 4);
	signal.address = cursor_unsigned(&info, architecture->address_size);
	signal.has_details = !info.has_overrun;
	return signal;
}

static void take_signal(struct note_reader *reader, struct cursor info)
{
	struct fatal_signal signal = parse_signal_info(reader->file->architecture, info);

	/* gcore writes one for each thread. */
	if (reader->process->thread_count <= 1 && signal.number == reader->process->signal.number)
		reader->process->signal = signal;
}

/* NT_PRPSINFO is read from its end, because its first fields differ between architectures. */
static void take_description(struct process *process, struct cursor info)
{
	cursor_bytes(&info, cursor_left(&info) - (16 + PROCESS_NAME_SIZE + PROCESS_ARGUMENTS_SIZE));
	process->id = (uint32_t)cursor_unsigned(&info, 4);
	cursor_bytes(&info, 12); /* three more IDs */
	for (unsigned i = 0; i < PROCESS_NAME_SIZE; i++)
		process->name[i] = (char)cursor_byte(&info);
	for (unsigned i = 0; i < PROCESS_ARGUMENTS_SIZE; i++)
		process->arguments[i] = (char)cursor_byte(&info);
}

static void take_auxiliary_vector(struct process *process, struct cursor vector, unsigned word)
{
	process->has_auxiliary_vector = true;
	for (uint64_t type; (type = cursor_unsigned(&vector, word)) != AT_NULL;) {
		uint64_t value = cursor_unsigned(&vector, word);

		if (type == AT_PHDR)
			process->program_headers = value;
		else if (type == AT_ENTRY)
			process->entry = value;
		else if (type == AT_BASE)
			process->interpreter = value;
		else if (type == AT_SYSINFO_EHDR)
			process->vdso = value;
		else if (type == AT_EXECFN)
			process->program_path = value;
	}
}

static void take_note(struct note_reader *reader, uint64_t type, struct cursor content)
{
	const struct architecture *architecture = reader->file->architecture;

	if (type == NT_PRSTATUS) {
		take_thread(reader, content);
	} else if (type == NT_SIGINFO) {
		take_signal(reader, content);
	} else if (type == NT_PRPSINFO) {
		take_description(reader->process, content);
	} else if (type == NT_AUXV) {
		take_auxiliary_vector(reader->process, content, architecture->address_size);
	} else if (type == NT_FPREGSET && reader->thread) {
		load_floating_registers(architecture, content, &reader->thread->registers);
		load_vector_registers(architecture, content, &reader->thread->vectors);
	} else if (type == NT_ARM_PAC_MASK && architecture->id == ARCH_AARCH64) {
		cursor_bytes(&content, 8); /* the mask for data */
		reader->process->signature_mask = cursor_unsigned(&content, 8);
	} else if (type == NT_ARM_TLS && architecture->id == ARCH_AARCH64 && reader->thread) {
		reader->thread->thread_pointer = cursor_unsigned(&content, 8);
	} else if (type == NT_ARM_SVE && architecture->id == ARCH_AARCH64 && reader->thread) {
		cursor_bytes(&content, 8); /* two sizes */
		register_set(&reader->thread->registers, REGISTER_EXTRA, cursor_unsigned(&content, 2) / 8);
	}
}

static bool take_files(struct note_reader *reader, uint64_t offset, uint64_t size)
{
	text *files = &reader->process->files;

	files->count = 0;
	if (size > MAX_CORE_FILE_LIST)
		return false;
	vector_reserve(files, size);
	files->count = core_read_at(reader->file, offset, files->items, size) ? size : 0;
	return files->count == size;
}

/* Moves `*offset` past the note. */
static bool read_note(struct note_reader *reader, uint64_t *offset, uint64_t end)
{
	const struct core_file *file = reader->file;
	uint8_t bytes[NOTE_START_SIZE];
	char owner[sizeof("VMCOREINFO") + 1] = "";
	struct cursor header = core_cursor(file, bytes, NOTE_HEADER_SIZE);

	if (!core_read_at(file, *offset, bytes, NOTE_HEADER_SIZE))
		return false;
	uint64_t owner_size = cursor_unsigned(&header, 4);
	uint64_t size = cursor_unsigned(&header, 4);
	uint64_t type = cursor_unsigned(&header, 4);
	uint64_t content = *offset + NOTE_HEADER_SIZE + align_up(owner_size, 4);

	if (!owner_size || content + size > end || content + size - *offset > reader->bytes_left ||
	    !core_read_at(file, *offset + NOTE_HEADER_SIZE, owner, min_u64(owner_size, sizeof(owner) - 1)))
		return false;
	reader->bytes_left -= content + size - *offset;
	*offset = content + align_up(size, 4);
	reader->process->has_kernel_notes |= equal(owner, "VMCOREINFO") || equal(owner, "QEMU");
	if (!equal(owner, "CORE") && !equal(owner, "LINUX"))
		return true;
	if (type == NT_FILE)
		return take_files(reader, content, size);
	size = min_u64(size, sizeof(bytes));
	if (!core_read_at(file, content, bytes, size))
		return false;
	take_note(reader, type, core_cursor(file, bytes, size));
	return true;
}

void read_notes(const struct core_file *file, struct process *process)
{
	struct note_reader reader = { .file = file, .process = process, .bytes_left = file->size };

	vector_each (segment, &file->notes) {
		uint64_t end = min_u64(segment->offset + segment->file_size, file->size);
		uint64_t offset = segment->offset;

		while (offset < end && read_note(&reader, &offset, end))
			;
		process->has_damaged_notes |= offset < segment->offset + segment->file_size;
	}
}

void process_deinit(struct process *process)
{
	vector_free(&process->threads);
	vector_free(&process->files);
}
