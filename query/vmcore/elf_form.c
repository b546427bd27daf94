/* A vmcore as an ELF core, whose segments have physical addresses. */
#include "common/bounds.h"
#include "query/dump/headers.h"
#include "query/vmcore/container.h"

#define X86_64_KERNEL_MAP 0xffffffff80000000

static bool read_header(const struct dump_bytes *bytes, struct elf_header *header)
{
	uint8_t buffer[sizeof(Elf64_Ehdr)];

	return dump_bytes_read(bytes, 0, buffer, sizeof(buffer)) && parse_elf_header(buffer, header) &&
	       header->type == ET_CORE;
}

static bool read_segment(const struct dump_bytes *bytes, const struct elf_header *header, uint64_t number,
			 struct program_header *segment)
{
	uint8_t buffer[sizeof(Elf64_Phdr)];
	unsigned size = program_header_size(header);
	struct cursor entry =
		dump_bytes_at(bytes, header->segments_offset + number * size, buffer, size, header->is_big_endian);

	*segment = parse_program_header(header, &entry);
	return !entry.has_overrun;
}

static bool read_block(const struct container *container, uint64_t number, uint8_t *block)
{
	for (size_t done = 0, length; done < SMALLEST_PAGE; done += length) {
		struct extent rest = extent_from(&container->segments, number * SMALLEST_PAGE + done);

		length = min_u64(rest.size, SMALLEST_PAGE - done);
		if (!length)
			return fail(container->is_cut_short ? CUT_OFF : FILTERED_OUT);
		if (!dump_bytes_read(&container->bytes, rest.target, block + done, length))
			return fail(CUT_OFF);
	}
	return true;
}

/* What lies past a segment's size in the file is what makedumpfile has filtered out. */
static void add_memory(struct container *container, const struct program_header *segment)
{
	uint64_t physical = segment->physical_address;

	vector_push(&container->segments, (struct extent){ physical, segment->file_size, segment->offset });
	/* A hypervisor knows no virtual addresses, and writes 0, all ones or the physical ones. */
	if (!segment->address || segment->address == UINT64_MAX || segment->address == physical)
		return;
	vector_push(&container->mappings, (struct extent){ segment->address, segment->memory_size, physical });
	if (container->elf_machine == EM_X86_64 && segment->address >= X86_64_KERNEL_MAP && !container->phys_base)
		container->phys_base = physical - (segment->address - X86_64_KERNEL_MAP);
}

bool open_elf_form(struct container *container)
{
	const struct dump_bytes *bytes = &container->bytes;
	struct elf_header header;
	struct program_header segment;

	if (!read_header(bytes, &header) || header.segment_entry_size != program_header_size(&header))
		return fail("its header is damaged or cut short");
	container->elf_machine = header.machine;
	/* With PAE, i386's physical addresses need the larger class. */
	container->is_64_bit = header.word_size == 8 && header.machine != EM_386 && header.machine != EM_ARM;
	container->is_big_endian = header.is_big_endian;
	container->block_size = SMALLEST_PAGE;
	container->read_block = read_block;

	/* With PN_XNUM the count is at the file's end, which may be lost. The table ends before the first content. */
	bool is_counted = header.segment_count != PN_XNUM;
	uint64_t count = is_counted ? header.segment_count : MAX_CORE_SEGMENTS;

	for (uint64_t i = 0; i < count; i++) {
		if (!read_segment(bytes, &header, i, &segment))
			return fail("it is cut short before its first page");
		if (!is_counted && segment.type != PT_LOAD && segment.type != PT_NOTE)
			break;
		if (!is_counted && segment.file_size)
			count = min_u64(count, (segment.offset - header.segments_offset) / header.segment_entry_size);
		if (segment.type == PT_NOTE &&
		    !read_notes_part(container, segment.offset, segment.file_size, &container->notes))
			return false;
		if (segment.type == PT_LOAD)
			add_memory(container, &segment);
		container->is_cut_short |= segment.file_size && (segment.offset > bytes->size ||
								 segment.file_size > bytes->size - segment.offset);
	}
	return (flatten_extents(&container->segments) && flatten_extents(&container->mappings)) ||
	       fail("its table of segments is damaged");
}
