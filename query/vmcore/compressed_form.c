/* makedumpfile's form: two headers, two bitmaps, a descriptor for each page of the second bitmap, and the pages. */
#include <elf.h>

#include "query/vmcore/codecs.h"
#include "query/vmcore/container.h"

#define MAX_BLOCK_SIZE (64U << 10)
#define BITMAP_PART 1024
/* A bit for each page of 256 TiB. */
#define MAX_BITMAP_SIZE (8ULL << 30)
#define DESCRIPTOR_SIZE 24
#define MACHINE_OFFSET 272
#define STATUS_INCOMPLETE 8

struct header {
	uint64_t version, status, header_blocks, bitmap_blocks;
};

struct descriptor {
	uint64_t offset, size, codec;
};

/* QEMU names no machine. */
static unsigned machine_named(const char *name)
{
	static const struct {
		const char *prefix;
		unsigned elf_machine;
	} machines[] = {
		{ "x86_64", EM_X86_64 }, { "i", EM_386 },      { "aarch64", EM_AARCH64 }, { "arm", EM_ARM },
		{ "ppc64", EM_PPC64 },   { "s390x", EM_S390 }, { "riscv", EM_RISCV },
	};

	array_each (machine, machines)
		if (starts_with(name, machine->prefix))
			return machine->elf_machine;
	return EM_NONE;
}

static bool read_first_header(struct container *container, struct header *header)
{
	/* Where the status is in a dump of a 32-bit and of a 64-bit kernel, which nothing before it tells apart. */
	static const unsigned status_offsets[] = { 412, 424 };
	char bytes[512] = "";
	struct cursor start = dump_bytes_at(&container->bytes, 0, bytes, sizeof(bytes) - 1, false);

	start.is_big_endian = container->is_big_endian = !bytes[8];
	header->version = load_integer((const uint8_t *)bytes + 8, 4, start.is_big_endian);
	container->elf_machine = machine_named(bytes + MACHINE_OFFSET);
	array_each (offset, status_offsets) {
		struct cursor fields = cursor_at(start, *offset);

		container->is_64_bit = offset != status_offsets;
		header->status = cursor_unsigned(&fields, 4);
		container->block_size = cursor_unsigned(&fields, 4);
		header->header_blocks = cursor_unsigned(&fields, 4);
		header->bitmap_blocks = cursor_unsigned(&fields, 4);
		if (container->block_size >= SMALLEST_PAGE && container->block_size <= MAX_BLOCK_SIZE &&
		    __builtin_popcountll(container->block_size) == 1 && header->header_blocks && header->bitmap_blocks)
			return true;
	}
	return fail("its header is damaged or cut short");
}

/* Reads an offset and a size, and what they point at. ARM aligns the offset, where i386 and QEMU do not. */
static bool read_part(const struct container *container, struct cursor *fields, bool is_aligned, text *part)
{
	cursor_bytes(fields, is_aligned ? 4 : 0);

	uint64_t offset = cursor_unsigned(fields, 8);

	return read_notes_part(container, offset, cursor_unsigned(fields, container->is_64_bit ? 8 : 4), part);
}

static bool read_second_header(struct container *container, const struct header *header)
{
	uint8_t bytes[64];
	unsigned word = container->is_64_bit ? 8 : 4;
	struct cursor fields =
		dump_bytes_at(&container->bytes, container->block_size, bytes, sizeof(bytes), container->is_big_endian);

	container->phys_base = cursor_unsigned(&fields, word);
	cursor_bytes(&fields, 4); /* the dump level */
	if (cursor_unsigned(&fields, 4))
		return fail("it is one part of a split dump; join them with `makedumpfile --reassemble PART... NEW`");
	cursor_bytes(&fields, 2ULL * word); /* that part's range */

	struct cursor packed = fields;
	bool is_aligned = word == 4 && cursor_unsigned(&packed, 8) - container->block_size >=
					       header->header_blocks * container->block_size;

	return (header->version < 3 || read_part(container, &fields, is_aligned, &container->vmcoreinfo)) &&
	       (header->version < 4 || read_part(container, &fields, is_aligned, &container->notes));
}

/* Of the first `count` bits of a part of the bitmap. */
static uint64_t count_set_bits(const uint8_t *part, size_t count)
{
	uint64_t set = 0;

	for (; count >= 64; count -= 64, part += 8)
		set += (uint64_t)__builtin_popcountll(load_le64(part));
	return count ? set + (uint64_t)__builtin_popcountll(load_le64(part) << (64 - count)) : set;
}

/* An incomplete dump has descriptors of zeros for the pages that it lacks. */
static bool read_descriptor(const struct container *container, uint64_t number, struct descriptor *descriptor)
{
	uint8_t bytes[DESCRIPTOR_SIZE];
	struct cursor fields = dump_bytes_at(&container->bytes, container->descriptors + number * DESCRIPTOR_SIZE,
					     bytes, sizeof(bytes), container->is_big_endian);

	descriptor->offset = cursor_unsigned(&fields, 8);
	descriptor->size = cursor_unsigned(&fields, 4);
	descriptor->codec = cursor_unsigned(&fields, 4);
	return !fields.has_overrun && descriptor->size && descriptor->offset < container->bytes.size &&
	       descriptor->size <= container->bytes.size - descriptor->offset;
}

static bool read_block(const struct container *container, uint64_t number, uint8_t *block)
{
	uint64_t part = number / 8 / BITMAP_PART;
	size_t bit = number % (8ULL * BITMAP_PART);
	uint8_t bytes[MAX_BLOCK_SIZE];
	struct descriptor page;

	if (part + 1 >= container->ranks.count)
		return fail(FILTERED_OUT);
	if (!dump_bytes_read(&container->bytes, container->bitmap + part * BITMAP_PART, bytes, BITMAP_PART))
		return fail(CUT_OFF);
	if (!(bytes[bit / 8] >> bit % 8 & 1))
		return fail(FILTERED_OUT);
	if (!read_descriptor(container, container->ranks.items[part] + count_set_bits(bytes, bit), &page) ||
	    page.size > container->block_size || !dump_bytes_read(&container->bytes, page.offset, bytes, page.size))
		return fail(container->is_cut_short ? CUT_OFF : "is damaged");
	return unpack_page((unsigned)page.codec, cursor_over(bytes, page.size, false), block, container->block_size);
}

/* Pages are stored in order, but all pages of zeros share one place at the start. So the last other page tells. */
static bool has_last_page(const struct container *container)
{
	struct descriptor page;
	uint64_t last_offset = 0;

	for (uint64_t number = *vector_last(&container->ranks); number--; last_offset = page.offset) {
		if (!read_descriptor(container, number, &page))
			return false;
		if (last_offset && page.offset != last_offset)
			break;
	}
	return true;
}

static bool rank_bitmap(struct container *container)
{
	uint8_t bytes[MAX_BLOCK_SIZE];

	vector_push(&container->ranks, 0);
	for (uint64_t offset = container->bitmap, size; offset < container->descriptors; offset += size) {
		size = min_u64(sizeof(bytes), container->descriptors - offset);
		if (!dump_bytes_read(&container->bytes, offset, bytes, size))
			return fail("it is cut short before its first page");
		for (const uint8_t *part = bytes; part < bytes + size; part += BITMAP_PART)
			vector_push(&container->ranks,
				    *vector_last(&container->ranks) + count_set_bits(part, 8ULL * BITMAP_PART));
	}
	return true;
}

bool open_compressed_form(struct container *container)
{
	struct header header;

	if (!read_first_header(container, &header))
		return false;

	uint64_t bitmap_size = header.bitmap_blocks * container->block_size / 2;

	if (bitmap_size > MAX_BITMAP_SIZE)
		return fail("its header is damaged");
	container->read_block = read_block;
	container->descriptors = (1 + header.header_blocks + header.bitmap_blocks) * container->block_size;
	container->bitmap = container->descriptors - bitmap_size;
	if (!rank_bitmap(container))
		return false;
	container->is_cut_short |= header.status & STATUS_INCOMPLETE || !has_last_page(container);
	return read_second_header(container, &header);
}
