/* Opening an index, and checking its bytes. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "common/hash.h"
#include "query/lib/opened_index.h"

#define MAX_ROW_SIZE 1024

const char *symq_error(void)
{
	return error_message();
}

void index_report_damage(const struct symq_index *index, const char *what)
{
	error_set(0,
		  "%s: damaged index (%s); `symdb add` of its source repairs it, and `symdb verify` lists all damage",
		  index->path, what);
}

static bool check_block(const struct symq_index *index, uint64_t block)
{
	uint64_t start = block << INDEX_BLOCK_SHIFT;
	uint64_t expected = load_le64(index->map + index->body_size + block * INDEX_CHECKSUM_SIZE);
	char what[64];

	if (block_state(index, start) & BLOCK_CHECKED)
		return true;
	if (hash_bytes(index->map + start, min_u64(INDEX_BLOCK_SIZE, index->body_size - start), block) != expected) {
		snprintf(what, sizeof(what), "wrong checksum in block %" PRIu64, block);
		return index_damaged(index, what);
	}
	atomic_fetch_or_explicit(&index->blocks[block], BLOCK_CHECKED, memory_order_relaxed);
	return true;
}

const uint8_t *index_check_bytes(const struct symq_index *index, uint64_t offset, uint64_t size)
{
	if (offset > index->body_size || size > index->body_size - offset) {
		index_report_damage(index, "an offset is out of range");
		return NULL;
	}
	/* The block after the last byte too, since that is what the fast path asks about. */
	for (uint64_t block = offset >> INDEX_BLOCK_SHIFT;
	     block <= min_u64(offset + size, index->body_size - 1) >> INDEX_BLOCK_SHIFT; block++)
		if (!check_block(index, block))
			return NULL;
	return index->map + offset;
}

const char *index_check_string(const struct symq_index *index, uint64_t string)
{
	const struct chunk *strings = &index->chunks[CHUNK_STRINGS];
	uint64_t end = strings->offset + strings->size;
	uint64_t start = strings->offset + string;

	/* The string that holds the block's last byte is the one that reaches furthest. */
	for (uint64_t next = min_u64(start | (INDEX_BLOCK_SIZE - 1), end - 1); string < strings->size && next < end;) {
		uint64_t stop = min_u64((next | (INDEX_BLOCK_SIZE - 1)) + 1, end);

		if (!check_block(index, next >> INDEX_BLOCK_SHIFT))
			return NULL;
		if (memchr(index->map + next, 0, stop - next)) {
			atomic_fetch_or_explicit(&index->blocks[start >> INDEX_BLOCK_SHIFT], BLOCK_STRINGS_CHECKED,
						 memory_order_relaxed);
			return (const char *)index->map + start;
		}
		next = stop;
	}
	index_report_damage(index, "a string is out of range");
	return NULL;
}

bool index_verify(const struct symq_index *index)
{
	return index_check_bytes(index, 0, index->body_size);
}

uint64_t index_content_hash(const struct symq_index *index)
{
	return hash_bytes(index->map + index->body_size, index->map_size - index->body_size, 0);
}

static bool map_file(struct symq_index *index)
{
	auto_close int descriptor = open(index->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (descriptor < 0 || fstat(descriptor, &status) != 0)
		return fail_errno("%s: cannot open the index", index->path);
	if (!S_ISREG(status.st_mode) || status.st_size < HEADER_SIZE)
		return index_damaged(index, "it is cut short");

	void *map = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);

	if (map == MAP_FAILED)
		return fail_errno("%s: cannot map the index", index->path);
	index->map = map;
	index->map_size = (size_t)status.st_size;
	return true;
}

static bool check_header(struct symq_index *index)
{
	uint32_t version = load_le32(index->map + HEADER_VERSION);
	uint64_t body_size = load_le64(index->map + HEADER_BODY_SIZE);
	uint64_t block_count = (body_size + INDEX_BLOCK_SIZE - 1) >> INDEX_BLOCK_SHIFT;

	if (memcmp(index->map, INDEX_MAGIC, strlen(INDEX_MAGIC)) != 0)
		return index_damaged(index, "it does not start as one");
	if (version > INDEX_VERSION)
		return fail("%s: index format %" PRIu32 " is newer than this program's %d, or the file is damaged; "
			    "upgrade symq",
			    index->path, version, INDEX_VERSION);
	if (body_size < HEADER_SIZE || body_size > index->map_size ||
	    index->map_size - body_size != block_count * INDEX_CHECKSUM_SIZE)
		return index_damaged(index, "it is cut short, or its size is wrong");
	index->version = version;
	index->body_size = body_size;
	index->blocks = calloc(block_count + 1, 1); /* the byte after the body has a state too */
	return index->blocks ? check_block(index, 0) : fail_errno("%s", index->path);
}

static bool read_column(const struct symq_index *index, const uint8_t *entry, uint32_t row_size, struct column *column)
{
	uint32_t bit_offset = (uint32_t)load_integer(entry + COLUMN_BIT_OFFSET, 2, false);
	uint32_t width = entry[COLUMN_WIDTH];

	if (bit_offset % 8 + width > 64 || bit_offset + width > row_size * 8)
		return index_damaged(index, "a column lies outside its row");
	*column = (struct column){ .base = load_le64(entry + COLUMN_BASE),
				   .mask = width < 64 ? (1ULL << width) - 1 : UINT64_MAX,
				   .byte = bit_offset / 8,
				   .shift = bit_offset % 8 };
	return true;
}

static bool read_chunk(struct symq_index *index, const uint8_t *entry, uint64_t column_count, struct chunk *chunk)
{
	*chunk = (struct chunk){ .offset = load_le64(entry + ENTRY_OFFSET),
				 .size = load_le64(entry + ENTRY_BYTES),
				 .row_count = load_le32(entry + ENTRY_ROW_COUNT),
				 .row_size = (uint32_t)load_integer(entry + ENTRY_ROW_SIZE, 2, false),
				 .column_count = (uint32_t)column_count,
				 .is_present = true };
	/* A row takes at least a byte, so no loop over rows can outlast the file's size. */
	if (chunk->offset > index->body_size || chunk->size > index->body_size - chunk->offset ||
	    chunk->row_size > MAX_ROW_SIZE || chunk->row_count * max_u64(chunk->row_size, 1) > chunk->size)
		return index_damaged(index, "a chunk lies outside the file");
	for (size_t i = 0; i < min_u64(column_count, MAX_COLUMNS); i++)
		if (!read_column(index, entry + ENTRY_SIZE + i * COLUMN_SIZE, chunk->row_size, &chunk->columns[i]))
			return false;
	return true;
}

static bool read_directory(struct symq_index *index)
{
	uint64_t offset = HEADER_SIZE;

	for (uint32_t left = load_le32(index->map + HEADER_CHUNK_COUNT); left; left--) {
		const uint8_t *entry = index_check_bytes(index, offset, ENTRY_SIZE);

		if (!entry)
			return false;
		uint32_t type = load_le32(entry + ENTRY_TYPE);
		uint64_t column_count = load_integer(entry + ENTRY_COLUMN_COUNT, 2, false);
		uint64_t size = ENTRY_SIZE + column_count * COLUMN_SIZE;

		if (!index_check_bytes(index, offset, size) ||
		    (type < CHUNK_TYPE_COUNT && !read_chunk(index, entry, column_count, &index->chunks[type])))
			return false;
		index->has_unknown_chunk |= type >= CHUNK_TYPE_COUNT;
		offset += size;
	}
	return true;
}

static bool read_object(struct symq_index *index)
{
	struct row object;

	if (!index_row(index, CHUNK_OBJECT, 1, &object))
		return false;
	for (unsigned column = 0; column < OBJECT_STRING_COUNT; column++)
		if (!(index->strings[column] = index_string(index, cell(object, column))))
			return false;
	if (cell(object, OBJECT_KIND) >= KIND_COUNT)
		return index_damaged(index, "the kind of object is unknown");
	index->kind = (enum object_kind)cell(object, OBJECT_KIND);
	index->flags = (uint32_t)cell(object, OBJECT_FLAGS);
	index->name_rank = (uint32_t)cell(object, OBJECT_NAME_RANK);
	index->revision = (uint32_t)cell(object, OBJECT_REVISION);
	return true;
}

struct symq_index *symq_index_open(const char *path)
{
	struct opened_index *opened = calloc(1, sizeof(*opened));
	struct symq_index *index = opened ? &opened->index : NULL;

	if (!index || !(index->path = strdup(path)))
		error_set(errno, "%s", path);
	else if (map_file(index) && check_header(index) && read_directory(index) && read_object(index))
		return index;
	symq_index_close(index);
	return NULL;
}

void symq_index_close(struct symq_index *index)
{
	if (!index)
		return;
	if (index->map)
		munmap((void *)index->map, index->map_size);

	struct unpacked_blocks *unpacked = unpacked_blocks_of(index);

	for (size_t i = 0; i < unpacked->count; i++)
		free(unpacked->slots[i]);
	free((void *)unpacked->slots);
	free((void *)index->blocks);
	free(index->path);
	free(index);
}
