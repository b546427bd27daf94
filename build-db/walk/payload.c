#include "build-db/walk/payload.h"

#include <fcntl.h>

#include "build-db/walk/archive.h"
#include "common/bounds.h"
#include "common/lzo.h"

#define LZOP_MAGIC "\x89LZO\0\r\n\x1a\n"
#define LZOP_LARGEST_BLOCK (64U << 20)

enum lzop_flag {
	ADLER_OF_DATA = 1,
	ADLER_OF_PACKED = 2,
	CRC_OF_DATA = 0x100,
	CRC_OF_PACKED = 0x200,
	HAS_FILTER = 0x800
};

struct memory_stream {
	struct stream stream;
	struct cursor rest;
};

static ssize_t pull_memory(struct stream *stream, void *buffer, size_t size)
{
	struct cursor *rest = &((struct memory_stream *)stream)->rest;

	size = min_u64(size, cursor_left(rest));
	if (size)
		memcpy(buffer, cursor_bytes(rest, size), size);
	return (ssize_t)size;
}

static bool is_within_limit(uint64_t size)
{
	return size <= MAX_KERNEL_SIZE || fail("larger than the limit of %u MiB for a kernel", MAX_KERNEL_SIZE >> 20);
}

static bool read_whole_kernel(struct stream *stream, text *bytes)
{
	ssize_t got;

	while ((got = stream_read(stream, text_room(bytes, STREAM_BUFFER_SIZE), STREAM_BUFFER_SIZE)) > 0)
		if (!is_within_limit(bytes->count += (size_t)got))
			return false;
	return got == 0;
}

bool read_kernel_file(const char *path, text *bytes)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct file_stream file;

	file_stream_init(&file, descriptor);
	return descriptor >= 0 ? read_whole_kernel(&file.stream, bytes) : fail_errno("cannot open");
}

static bool unpack_stream(struct cursor payload, text *bytes)
{
	struct memory_stream packed = { { .pull = pull_memory }, payload };
	struct expansion expansion = { cursor_left(&payload) };

	if (stream_peek(&packed.stream) && is_compressed_stream(&packed.stream)) {
		CLEANUP(decompressor_deinit) struct decompressor decompressor;

		decompressor_init(&decompressor, &packed.stream, 1, &expansion);
		return read_whole_kernel(&decompressor.stream, bytes);
	}

	CLEANUP(close_archive) struct archive_stream filter = { .container = &packed.stream };

	return open_filter(&filter, &expansion) && read_whole_kernel(&filter.member, bytes);
}

static bool unpack_lzop_block(struct cursor *file, uint64_t flags, uint64_t size, text *bytes)
{
	uint64_t packed_size = cursor_unsigned(file, 4);
	uint64_t adler = flags & ADLER_OF_DATA ? cursor_unsigned(file, 4) : 0;
	uint64_t crc = flags & CRC_OF_DATA ? cursor_unsigned(file, 4) : 0;

	if (packed_size < size)
		cursor_bytes(file, (flags & ADLER_OF_PACKED ? 4 : 0) + (flags & CRC_OF_PACKED ? 4ULL : 0));

	struct cursor packed = cursor_part(file, packed_size);

	if (packed.has_overrun || size > LZOP_LARGEST_BLOCK)
		return false;

	uint8_t *block = (uint8_t *)text_room(bytes, size);

	packed.is_big_endian = false;
	if (packed_size == size)
		memcpy(block, packed.next, size);
	else if (!unpack_lzo(packed, block, size))
		return false;
	bytes->count += size;
	return (!(flags & ADLER_OF_DATA) || adler32_z(1, block, size) == adler) &&
	       (!(flags & CRC_OF_DATA) || crc32_z(0, block, size) == crc);
}

/* libarchive would run the program `lzop` for this. */
static bool unpack_lzop(struct cursor file, text *bytes)
{
	file.is_big_endian = true;
	cursor_bytes(&file, sizeof(LZOP_MAGIC) - 1 + 8); /* three versions, the method and the level */

	uint64_t flags = cursor_unsigned(&file, 4);

	cursor_bytes(&file, flags & HAS_FILTER ? 16 : 12); /* the mode and the time */
	cursor_bytes(&file, cursor_byte(&file) + 4U);      /* the name, and the header's checksum */
	for (uint64_t size; (size = cursor_unsigned(&file, 4));) {
		if (!is_within_limit(bytes->count + size))
			return false;
		if (!unpack_lzop_block(&file, flags, size, bytes))
			return fail("damaged or cut short in its lzop data");
	}
	return !file.has_overrun || fail("cut short in its lzop data");
}

static const struct packing {
	const char *magic;
	size_t magic_size;
	bool (*unpack)(struct cursor payload, text *bytes);
} packings[] = {
	{ "\x1f\x8b\x08", 3, unpack_stream },     /* gzip */
	{ "BZh", 3, unpack_stream },              /* bzip2 */
	{ "\x5d\0\0", 3, unpack_stream },         /* lzma */
	{ "\xfd\x37zXZ", 5, unpack_stream },      /* xz */
	{ "\x02\x21\x4c\x18", 4, unpack_stream }, /* lz4's legacy frames */
	{ "\x04\x22\x4d\x18", 4, unpack_stream }, /* lz4 */
	{ "\x28\xb5\x2f\xfd", 4, unpack_stream }, /* zstd */
	{ LZOP_MAGIC, sizeof(LZOP_MAGIC) - 1, unpack_lzop },
};

static const struct packing *packing_of(struct cursor payload)
{
	array_each (packing, packings)
		if (cursor_left(&payload) >= packing->magic_size &&
		    memcmp(payload.next, packing->magic, packing->magic_size) == 0)
			return packing;
	return NULL;
}

bool is_packed_payload(struct cursor payload)
{
	return packing_of(payload);
}

bool unpack_payload(struct cursor payload, text *bytes)
{
	const struct packing *packing = packing_of(payload);

	return packing ? packing->unpack(payload, bytes)
		       : fail("the kernel in it is damaged, or has an unknown compression");
}
