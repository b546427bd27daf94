/* The ABI fixes where a program's own thread-local variables lie. Only the C library knows that of a library's. */
#include "query/print/thread_local.h"

#include "query/dump/headers.h"
#include "query/dump/status_note.h"

#define AARCH64_CONTROL_BLOCK_SIZE 16

static bool find_tls_segment(const struct dump *dump, struct program_header *segment)
{
	uint8_t bytes[sizeof(Elf64_Ehdr)];
	struct elf_header header;

	if (!memory_read(dump->memory, dump->program_address & -SMALLEST_PAGE, bytes, sizeof(bytes)) ||
	    !parse_elf_header(bytes, &header))
		return false;
	for (uint64_t i = 0; i < header.segment_count; i++) {
		struct cursor entry = memory_cursor(dump->memory, bytes, program_header_size(&header));

		if (!memory_read(dump->memory, dump->program_address + i * cursor_left(&entry), bytes,
				 cursor_left(&entry)))
			return false;
		*segment = parse_program_header(&header, &entry);
		if (segment->type == PT_TLS)
			return true;
	}
	return false;
}

bool place_thread_local(const struct dump *dump, const char *name, struct named_variable *variable, text *doubt)
{
	const struct status_note *thread = dump->first_thread;
	enum architecture_id architecture = dump->memory->architecture->id;
	struct program_header segment;

	if (!variable->object->is_main || (architecture != ARCH_X86_64 && architecture != ARCH_AARCH64))
		return fail("each thread has its own %s; only a program's are read, on x86_64 and aarch64", name);
	if (!thread || !thread->thread_pointer || !find_tls_segment(dump, &segment))
		return fail("each thread has its own %s, and the dump does not show where", name);

	uint64_t mask = (segment.alignment ?: 1) - 1;

	/* The block ends before the thread pointer, or starts after it. Either way it is aligned as in the file. */
	if (architecture == ARCH_X86_64)
		variable->address += thread->thread_pointer - segment.memory_size -
				     (-(segment.address + segment.memory_size) & mask);
	else
		variable->address += thread->thread_pointer + AARCH64_CONTROL_BLOCK_SIZE +
				     ((segment.address - AARCH64_CONTROL_BLOCK_SIZE) & mask);
	variable->is_placed = true;
	put_format(doubt, "%s is that of thread %u\n", name, thread->id);
	return true;
}
