#include "query/vmcore/container.h"

#include <sys/stat.h>

#include "common/arch.h"
#include "common/bounds.h"
#include "query/dump/headers.h"
#include "query/dump/scratch.h"

#define BUFFER_SIZE (64U << 10)
#define PAGE_DESCRIPTOR_SIZE 24
#define MAX_NOTES_SIZE (256U << 20)
#define STATUS_INCOMPLETE 8
#define FLATTENED_HEADER_SIZE 4096
#define CONVERSION "convert it with `makedumpfile -R NEW < FILE`"

/* A cursor over as much of the wanted bytes as the file has. */
static struct cursor read_at(int descriptor, uint64_t offset, void *buffer, size_t size, bool is_big_endian)
{
	ssize_t length = offset <= INT64_MAX ? pread(descriptor, buffer, size, (off_t)offset) : 0;

	return cursor_over(buffer, length > 0 ? (size_t)length : 0, is_big_endian);
}

struct elf_segments {
	uint64_t end;      /* of their content in the file */
	bool are_physical; /* a process's core has no physical addresses */
	bool is_sound;     /* libkdumpfile 0.5.1 crashes on a header that is not */
	uint64_t sections_end;
};

static bool has_sound_sections(const struct elf_header *header)
{
	unsigned entry_size = header->word_size == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);

	return !header->sections_offset == !header->section_count &&
	       (!header->sections_offset || header->section_entry_size == entry_size) &&
	       header->names_section < max_u64(header->section_count, 1);
}

static struct elf_segments read_elf_segments(int descriptor)
{
	uint8_t bytes[sizeof(Elf64_Ehdr)] = { 0 };
	struct elf_segments segments = { 0 };
	struct elf_header header;

	read_at(descriptor, 0, bytes, sizeof(bytes), false);
	if (!parse_elf_header(bytes, &header) || header.type != ET_CORE)
		return segments;
	segments.sections_end = header.sections_offset + (uint64_t)header.section_count * header.section_entry_size;
	segments.is_sound = architecture_of_elf(header.machine, header.word_size == 8, header.is_big_endian) &&
			    has_sound_sections(&header) && header.sections_offset <= segments.sections_end;
	for (uint64_t i = 0; i < header.segment_count; i++) {
		struct cursor entry = read_at(descriptor, header.segments_offset + i * header.segment_entry_size, bytes,
					      sizeof(Elf64_Phdr), header.is_big_endian);
		struct program_header segment = parse_program_header(&header, &entry);

		/* QEMU's dump of s390x or ppc64 has only its notes and one segment, at 0. */
		segments.are_physical |= segment.type == PT_LOAD &&
					 (segment.physical_address || (header.segment_count == 2 && !segment.address));
		if (entry.has_overrun) {
			segments.end = UINT64_MAX;
			break;
		}
		/* The true count is then elsewhere, and may be lower. */
		if (header.segment_count == PN_XNUM && segment.type != PT_LOAD && segment.type != PT_NOTE)
			break;
		segments.is_sound &= segment.type != PT_NOTE || segment.file_size <= MAX_NOTES_SIZE;
		if (segment.file_size)
			segments.end = max_u64(segments.end, segment.offset + segment.file_size);
	}
	return segments;
}

enum container_form container_form(int descriptor)
{
	char magic[16] = "";

	read_at(descriptor, 0, magic, sizeof(magic) - 1, false);
	if (starts_with(magic, ELFMAG))
		return read_elf_segments(descriptor).are_physical ? FORM_ELF : FORM_NONE;
	if (starts_with(magic, "KDUMP   ") || starts_with(magic, "DISKDUMP"))
		return FORM_COMPRESSED;
	return equal(magic, "makedumpfile") ? FORM_FLATTENED : FORM_NONE;
}

/* After this header come a second one, two bitmaps, a descriptor for each page of the second, and the pages. */
struct compressed_header {
	uint64_t status, block_size, header_blocks, bitmap_blocks;
	bool is_big_endian, is_64_bit;
};

static bool read_compressed_header(int descriptor, struct compressed_header *header)
{
	/* Where the status is in a dump of a 32-bit and of a 64-bit kernel, which nothing before it tells apart. */
	static const unsigned status_offsets[] = { 412, 424 };
	uint8_t bytes[512];
	struct cursor start = read_at(descriptor, 0, bytes, sizeof(bytes), false);
	struct cursor version = cursor_at(start, 8);

	start.is_big_endian = header->is_big_endian = cursor_unsigned(&version, 4) > UINT16_MAX;
	array_each (offset, status_offsets) {
		struct cursor fields = cursor_at(start, *offset);

		header->is_64_bit = offset != status_offsets;
		header->status = cursor_unsigned(&fields, 4);
		header->block_size = cursor_unsigned(&fields, 4);
		header->header_blocks = cursor_unsigned(&fields, 4);
		header->bitmap_blocks = cursor_unsigned(&fields, 4);
		if (header->block_size >= SMALLEST_PAGE && header->block_size <= BUFFER_SIZE &&
		    __builtin_popcountll(header->block_size) == 1 && header->header_blocks && header->bitmap_blocks)
			return true;
	}
	return fail("its header is damaged or cut short");
}

static uint64_t count_bits(int descriptor, uint64_t start, uint64_t end)
{
	auto_free uint8_t *buffer = must_allocate(BUFFER_SIZE, 1);
	uint64_t count = 0;

	for (; start < end; start += BUFFER_SIZE) {
		struct cursor words = read_at(descriptor, start, buffer, min_u64(BUFFER_SIZE, end - start), false);

		for (const uint8_t *word; (word = cursor_bytes(&words, 8));)
			count += (uint64_t)__builtin_popcountll(load_le64(word));
	}
	return count;
}

/* libkdumpfile 0.5.1 copies as many bytes as a page's descriptor claims into a buffer of one block. */
static bool check_pages(int descriptor, const struct compressed_header *header, struct container *container)
{
	auto_free uint8_t *buffer = must_allocate(BUFFER_SIZE, 1);
	uint64_t bitmap_size = header->bitmap_blocks * header->block_size / 2;
	uint64_t table = (1 + header->header_blocks + header->bitmap_blocks) * header->block_size;
	uint64_t end = table + count_bits(descriptor, table - bitmap_size, table) * PAGE_DESCRIPTOR_SIZE;
	size_t batch = (size_t)BUFFER_SIZE / PAGE_DESCRIPTOR_SIZE * PAGE_DESCRIPTOR_SIZE;

	container->is_cut_short = header->status & STATUS_INCOMPLETE || end > container->size;
	for (; table < min_u64(end, container->size); table += batch) {
		struct cursor pages =
			read_at(descriptor, table, buffer, min_u64(batch, end - table), header->is_big_endian);

		while (cursor_left(&pages)) {
			struct cursor page = cursor_part(&pages, PAGE_DESCRIPTOR_SIZE);
			uint64_t offset = cursor_unsigned(&page, 8);
			uint64_t size = cursor_unsigned(&page, 4);

			if (size > header->block_size)
				return fail("its table of pages is damaged");
			container->is_cut_short |= !size || offset > container->size || size > container->size - offset;
		}
	}
	return true;
}

/* One of the files of `makedumpfile --split` has the whole dump's bitmap, and descriptors for only its part. */
static bool is_split(int descriptor, const struct compressed_header *header)
{
	uint8_t bytes[16];
	struct cursor second = read_at(descriptor, header->block_size, bytes, sizeof(bytes), header->is_big_endian);

	second = cursor_at(second, header->is_64_bit ? 12 : 8);
	return cursor_unsigned(&second, 4);
}

/* The second header has an offset and a size for VMCOREINFO, for the notes and for the record of erased data. */
static bool has_sound_parts(int descriptor, const struct compressed_header *header)
{
	uint8_t bytes[80];
	struct cursor second = read_at(descriptor, header->block_size, bytes, sizeof(bytes), header->is_big_endian);
	bool is_sound = true;

	/* 32-bit kernels pad these fields in two ways. */
	second = cursor_at(second, 32);
	for (int part = 0; part < 3 && header->is_64_bit; part++) {
		uint64_t offset = cursor_unsigned(&second, 8);

		is_sound &= cursor_unsigned(&second, 8) <= MAX_NOTES_SIZE && offset <= INT64_MAX / 2;
	}
	return is_sound;
}

bool container_examine(int descriptor, struct container *container)
{
	struct compressed_header header;
	struct stat status;

	if (fstat(descriptor, &status) != 0)
		return fail_errno("cannot read it");
	*container = (struct container){ .form = container_form(descriptor), .size = (uint64_t)status.st_size };
	if (container->form == FORM_ELF) {
		struct elf_segments segments = read_elf_segments(descriptor);

		container->is_cut_short = segments.end > container->size;
		return (segments.is_sound && segments.sections_end <= container->size) ||
		       fail("its ELF header is damaged, or is of an architecture that is not supported");
	}
	if (container->form != FORM_COMPRESSED)
		return fail("its header is damaged or cut short");
	if (!read_compressed_header(descriptor, &header))
		return false;
	if (1 + header.header_blocks + header.bitmap_blocks > container->size / header.block_size)
		return fail("it is cut short before its first page");
	if (is_split(descriptor, &header))
		return fail("it is one part of a split dump; join them with `makedumpfile --reassemble PART... NEW`");
	if (!has_sound_parts(descriptor, &header))
		return fail("its header is damaged");
	container->block_size = header.block_size;
	return check_pages(descriptor, &header, container);
}

/* The stream is a run of writes, each an offset, a size and the bytes. An offset of -1 ends it. */
static bool replay_writes(int from, int to, bool *is_cut_short)
{
	auto_free uint8_t *buffer = must_allocate(BUFFER_SIZE, 1);

	*is_cut_short = true;
	for (uint64_t position = FLATTENED_HEADER_SIZE;;) {
		struct cursor header = read_at(from, position, buffer, 16, true);
		uint64_t offset = cursor_unsigned(&header, 8);
		uint64_t size = cursor_unsigned(&header, 8);

		if (header.has_overrun || offset == UINT64_MAX) {
			*is_cut_short = header.has_overrun;
			return true;
		}
		if (!size || offset > MAX_FLATTENED_SIZE || size > MAX_FLATTENED_SIZE)
			return fail("it is damaged");
		position += 16;
		for (size_t length; size; size -= length, offset += length, position += length) {
			struct cursor bytes = read_at(from, position, buffer, min_u64(size, BUFFER_SIZE), true);

			length = cursor_left(&bytes);
			if (!length)
				return true;
			errno = ENOSPC;
			if (pwrite(to, buffer, length, (off_t)offset) != (ssize_t)length)
				return fail_errno("cannot write its copy");
		}
	}
}

int container_unflatten(int descriptor, bool *is_cut_short)
{
	struct stat status;

	if (fstat(descriptor, &status) != 0 || (uint64_t)status.st_size > MAX_FLATTENED_SIZE) {
		error_set(0, "it is a flattened dump, and too large to copy for each use; " CONVERSION);
		return -1;
	}

	int copy = create_scratch_file();

	if (copy >= 0 && replay_writes(descriptor, copy, is_cut_short))
		return copy;
	cleanup_descriptor(&copy);

	auto_free char *cause = must_copy(error_message());

	error_set(0, "it is a flattened dump: %s; " CONVERSION, cause);
	return -1;
}
