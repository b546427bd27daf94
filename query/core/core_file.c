#include "query/core/core_file.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "common/bounds.h"
#include "common/error.h"

#define BLOCK_SIZE 4096
#define CACHED_BLOCKS 16

struct block_cache {
	uint64_t ends[CACHED_BLOCKS]; /* in the file; 0 for a slot that is empty */
	uint8_t bytes[CACHED_BLOCKS][BLOCK_SIZE];
};

bool core_read_at(const struct core_file *file, uint64_t offset, void *buffer, size_t size)
{
	if (offset > file->size || size > file->size - offset)
		return false;
	for (uint8_t *next = buffer; size;) {
		uint64_t start = offset - offset % BLOCK_SIZE;
		uint64_t end = min_u64(start + BLOCK_SIZE, file->size);
		size_t slot = offset / BLOCK_SIZE % CACHED_BLOCKS;
		size_t part = min_u64(size, end - offset);

		if (file->cache->ends[slot] != end) {
			file->cache->ends[slot] = 0;
			if (pread(file->descriptor, file->cache->bytes[slot], end - start, (off_t)start) !=
			    (ssize_t)(end - start))
				return false;
			file->cache->ends[slot] = end;
		}
		memcpy(next, file->cache->bytes[slot] + (offset - start), part);
		next += part;
		offset += part;
		size -= part;
	}
	return true;
}

const struct program_header *core_segment(const struct core_file *file, uint64_t address)
{
	size_t count = vector_count_up_to(&file->memory, address);

	return count && address < segment_end(&file->memory.items[count - 1]) ? &file->memory.items[count - 1] : NULL;
}

bool core_read(const struct core_file *file, uint64_t address, void *buffer, size_t size)
{
	/* The processor ignores an address's top byte, where memory tagging keeps its tag. */
	if (file->architecture->id == ARCH_AARCH64)
		address &= UINT64_MAX >> 8;
	for (uint8_t *next = buffer; size;) {
		const struct program_header *segment = core_segment(file, address);

		if (!segment || address - segment->address >= segment->file_size)
			return false;
		uint64_t distance = address - segment->address;
		size_t part = min_u64(size, segment->file_size - distance);

		if (!core_read_at(file, segment->offset + distance, next, part))
			return false;
		next += part;
		address += part;
		size -= part;
	}
	return true;
}

static bool read_memory(void *file, uint64_t address, void *buffer, size_t size)
{
	return core_read(file, address, buffer, size) || fail("the memory at 0x%" PRIx64 " cannot be read", address);
}

/* With too many segments for the header's field, the first section header has their number. */
static bool count_segments(const struct core_file *file, const struct elf_header *header, uint64_t *count)
{
	size_t field = header->word_size == 8 ? offsetof(Elf64_Shdr, sh_info) : offsetof(Elf32_Shdr, sh_info);
	uint8_t bytes[sizeof(Elf64_Phdr)];

	*count = header->segment_count;
	if (*count != PN_XNUM)
		return true;
	if (core_read_at(file, header->sections_offset + field, bytes, 4)) {
		*count = load_integer(bytes, 4, header->is_big_endian);
		return true;
	}
	/* That header is the last thing in the file. The kernel's notes come first, and follow the table. */
	struct cursor first = core_cursor(file, bytes, sizeof(bytes));

	if (!core_read_at(file, header->segments_offset, bytes, sizeof(bytes)))
		return fail("it is cut short before its segments");
	*count = (parse_program_header(header, &first).offset - header->segments_offset) / program_header_size(header);
	return true;
}

static bool read_segments(struct core_file *file, const struct elf_header *header)
{
	unsigned entry_size = program_header_size(header);
	uint64_t count;

	if (header->segment_entry_size != entry_size)
		return fail("its ELF header is damaged");
	if (!count_segments(file, header, &count))
		return false;
	if (count > MAX_CORE_SEGMENTS)
		return fail("it has %" PRIu64 " segments, and the limit is %u", count, MAX_CORE_SEGMENTS);
	for (uint64_t i = 0; i < count; i++) {
		uint8_t bytes[sizeof(Elf64_Phdr)];
		struct cursor cursor = core_cursor(file, bytes, entry_size);

		if (!core_read_at(file, header->segments_offset + i * entry_size, bytes, entry_size))
			return fail("it is cut short in its table of segments, before any thread");
		struct program_header segment = parse_program_header(header, &cursor);

		segment.memory_size = min_u64(segment.memory_size, UINT64_MAX - segment.address);
		segment.file_size = min_u64(segment.file_size, UINT64_MAX - segment.offset);
		if (segment.file_size)
			file->full_size = max_u64(file->full_size, segment.offset + segment.file_size);
		if (segment.type == PT_NOTE)
			vector_push(&file->notes, segment);
		segment.file_size = min_u64(segment.file_size, segment.memory_size);
		if (segment.type == PT_LOAD && segment.memory_size)
			vector_push(&file->memory, segment);
	}
	vector_sort_by_key(&file->memory);
	return true;
}

bool core_file_init(struct core_file *file, int descriptor)
{
	uint8_t bytes[sizeof(Elf64_Ehdr)];
	struct elf_header header;
	struct stat status;

	*file = (struct core_file){ .descriptor = descriptor, .cache = must_allocate(1, sizeof(*file->cache)) };
	if (fstat(descriptor, &status) != 0)
		return fail_errno("cannot read it");
	file->size = file->full_size = (uint64_t)status.st_size;
	if (!core_read_at(file, 0, bytes, sizeof(bytes)) || !parse_elf_header(bytes, &header))
		return fail("it is cut short in its ELF header");
	file->architecture = architecture_of_elf(header.machine, header.word_size == 8, header.is_big_endian);
	if (!file->architecture || file->architecture->is_big_endian != header.is_big_endian)
		return fail(
			"it is a core of an architecture that symq cannot unwind (ELF machine %u, %u-bit, %s-endian)",
			header.machine, 8 * header.word_size, header.is_big_endian ? "big" : "little");
	file->machine = (struct machine){ file->architecture, read_memory, file };
	return read_segments(file, &header);
}

void core_file_deinit(struct core_file *file)
{
	vector_free(&file->memory);
	vector_free(&file->notes);
	free(file->cache);
}
