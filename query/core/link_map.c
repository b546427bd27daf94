/*
 * Loads from the dynamic linker's own list, for a core without NT_FILE. qemu-user also leaves out every executable
 * mapping that starts with an ELF header, so nothing here relies on one.
 */
#include <limits.h>

#include "query/core/objects.h"

/* The program's dynamic section lies within this many of its mappings, and this near the start of one. */
#define MAX_PROGRAM_MAPPINGS 16
#define MAX_SEARCHED_BYTES (64U << 20)
#define MAX_DYNAMIC_SIZE 65536

/* The start of a `struct link_map`. */
struct link {
	uint64_t bias, path, dynamic, next, previous;
};

/* The dynamic linker's usual names, for when the list's name for it lies in a page that the core lacks. */
static const char *const interpreters[ARCH_COUNT] = {
	[ARCH_X86_64] = "ld-linux-x86-64.so.2",
	[ARCH_I386] = "ld-linux.so.2",
	[ARCH_AARCH64] = "ld-linux-aarch64.so.1",
	[ARCH_ARM] = "ld-linux-armhf.so.3",
	[ARCH_PPC64LE] = "ld64.so.2",
	[ARCH_PPC64] = "ld64.so.1",
	[ARCH_S390X] = "ld64.so.1",
	[ARCH_RISCV64] = "ld-linux-riscv64-lp64d.so.1",
	[ARCH_RISCV32] = "ld-linux-riscv32-ilp32d.so.1",
};

/* To be freed. NULL unless the core holds the whole path. */
static char *read_path(const struct core_file *file, uint64_t address)
{
	char path[PATH_MAX];

	return memory_string(&file->machine, address, path, sizeof(path)) ? must_copy(path) : NULL;
}

static bool read_link(const struct core_file *file, uint64_t address, struct link *link)
{
	uint64_t *const fields[] = { &link->bias, &link->path, &link->dynamic, &link->next, &link->previous };

	for (size_t i = 0; i < ARRAY_COUNT(fields); i++)
		if (!memory_word(&file->machine, address + i * file->architecture->address_size, fields[i]))
			return false;
	return true;
}

/*
 * The address of the program's link, or 0 unless `entry` is its DT_DEBUG. That leads to `struct r_debug` and on to the
 * link, which points back at the dynamic section.
 */
static uint64_t first_link_through(const struct core_file *file, uint64_t entry)
{
	unsigned word = file->architecture->address_size;
	struct link link;
	uint64_t value;

	if (memory_word(&file->machine, entry, &value) && value == DT_DEBUG &&
	    memory_word(&file->machine, entry + word, &value) && memory_word(&file->machine, value + word, &value) &&
	    read_link(file, value, &link) && !link.previous && entry - link.dynamic < MAX_DYNAMIC_SIZE)
		return value;
	return 0;
}

static uint64_t find_first_link(const struct core_file *file, const struct program_header *program)
{
	const struct program_header *end = file->memory.items + file->memory.count;
	uint64_t left = MAX_SEARCHED_BYTES;
	unsigned word = file->architecture->address_size;
	uint64_t link = 0;

	for (const struct program_header *segment = program; segment < end && segment - program < MAX_PROGRAM_MAPPINGS;
	     segment++)
		for (uint64_t at = 0; !link && !(segment->flags & PF_X) && at < segment->file_size && left;
		     at += word, left -= word)
			link = first_link_through(file, segment->address + at);
	return link;
}

/* Without an ELF header, an object ends with the writable mapping at or just after `inside`. */
static uint64_t estimate_end(const struct core_file *file, uint64_t inside)
{
	const struct program_header *first = core_segment(file, inside);
	const struct program_header *end = file->memory.items + file->memory.count;

	if (!first)
		return 0;
	for (const struct program_header *segment = first; segment < end && segment - first < MAX_PROGRAM_MAPPINGS;
	     segment++) {
		if (segment > first && segment->flags & PF_X)
			break;
		if (segment->flags & PF_W)
			return segment_end(segment);
	}
	return segment_end(first);
}

static bool add_object(struct objects *objects, uint64_t start, uint64_t dynamic, const char *path)
{
	struct load load = read_load(objects->file, start);

	load.dynamic = dynamic;
	if (!load.segments.count)
		load.end = estimate_end(objects->file, dynamic ?: objects->process->entry);
	return add_load(objects, &load, path, place_candidates);
}

static bool add_libraries(struct objects *objects, uint64_t address, struct link link)
{
	const struct process *process = objects->process;

	/* Each link must point back to the one before it, so that the list cannot be a circle. */
	for (unsigned count = 0; link.next; count++) {
		uint64_t previous = address;

		address = link.next;
		if (count == MAX_CORE_LIBRARIES || !read_link(objects->file, address, &link) ||
		    link.previous != previous) {
			objects->problem =
				"the core has no list of mapped files, and the dynamic linker's list is cut short";
			break;
		}
		auto_free char *path = read_path(objects->file, link.path);
		const char *fallback =
			link.bias == process->interpreter ? interpreters[objects->file->architecture->id] : "";
		const struct program_header *holder = core_segment(objects->file, link.dynamic);

		if (holder && holder->address != process->vdso &&
		    !add_object(objects, link.bias, link.dynamic, path ?: fallback))
			return false;
	}
	return true;
}

bool add_link_map(struct objects *objects)
{
	const struct process *process = objects->process;
	const struct program_header *program = core_segment(objects->file, process->program_headers);
	auto_free char *path = read_path(objects->file, process->program_path);
	uint64_t first = program && process->interpreter ? find_first_link(objects->file, program) : 0;
	struct link link = { 0 };

	if (!program || (process->interpreter && !(first && read_link(objects->file, first, &link))))
		objects->problem = "the core has no list of mapped files, and the dynamic linker's list was not found";
	if (!program)
		return true;
	return add_object(objects, process->program_headers & -SMALLEST_PAGE, link.dynamic, path ?: process->name) &&
	       add_libraries(objects, first, link);
}
