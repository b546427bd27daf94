#include "query/vmcore/dump_bytes.h"

#include <sys/stat.h>

#define FLATTENED_MAGIC "makedumpfile"
#define FLATTENED_HEADER_SIZE 4096
#define WRITE_HEADER_SIZE 16

/* The stream is a run of writes, each an offset, a size and the bytes. An offset of -1 ends it. */
static bool index_writes(struct dump_bytes *bytes)
{
	uint64_t file_size = bytes->size;
	uint8_t header[WRITE_HEADER_SIZE];

	bytes->size = 0;
	bytes->is_cut_short = true;
	for (uint64_t position = FLATTENED_HEADER_SIZE;
	     position < file_size &&
	     pread(bytes->descriptor, header, sizeof(header), (off_t)position) == sizeof(header);) {
		struct extent write = { load_integer(header, 8, true), load_integer(header + 8, 8, true),
					position + sizeof(header) };

		if (write.start == UINT64_MAX) {
			bytes->is_cut_short = false;
			break;
		}
		/* What follows damage cannot be found, and so counts as cut off. */
		if (!write.size || write.start > INT64_MAX || write.size > INT64_MAX)
			break;
		position = write.target + write.size;
		write.size = min_u64(write.size, file_size - write.target);
		bytes->size = max_u64(bytes->size, write.start + write.size);
		vector_push(&bytes->pieces, write);
	}
	return flatten_extents(&bytes->pieces) || fail("it is a flattened dump, and damaged");
}

bool dump_bytes_open(int descriptor, struct dump_bytes *bytes)
{
	char magic[sizeof(FLATTENED_MAGIC)] = "";
	struct stat status;

	*bytes = (struct dump_bytes){ .descriptor = descriptor };
	if (fstat(descriptor, &status) != 0 || pread(descriptor, magic, sizeof(magic), 0) < 0)
		return fail_errno("cannot read it");
	bytes->size = (uint64_t)status.st_size;
	if (memcmp(magic, FLATTENED_MAGIC, sizeof(magic)) == 0)
		return index_writes(bytes);
	vector_push(&bytes->pieces, (struct extent){ 0, bytes->size, 0 });
	return true;
}

struct cursor dump_bytes_at(const struct dump_bytes *bytes, uint64_t offset, void *buffer, size_t size,
			    bool is_big_endian)
{
	uint8_t *start = buffer;
	size_t done = 0;

	while (done < size && offset + done < bytes->size) {
		struct extent piece = extent_from(&bytes->pieces, offset + done);
		ssize_t length = 0;

		if (piece.size) {
			length = pread(bytes->descriptor, start + done, min_u64(piece.size, size - done),
				       (off_t)piece.target);
		} else if (!bytes->is_cut_short) {
			/* What a whole stream never wrote is zeros. */
			size_t next = vector_count_up_to(&bytes->pieces, offset + done);

			if (next < bytes->pieces.count)
				length = (ssize_t)min_u64(bytes->pieces.items[next].start - (offset + done),
							  size - done);
			memset(start + done, 0, (size_t)length);
		}
		if (length <= 0)
			break;
		done += (size_t)length;
	}
	return cursor_over(buffer, done, is_big_endian);
}
