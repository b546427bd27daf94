#include "query/vmcore/log.h"

#include <inttypes.h>

#include "common/bounds.h"
#include "query/vmcore/vmcoreinfo.h"

#define NANOSECONDS 1000000000U
/* The kernel allows a ring of 2 GiB. */
#define MAX_RING_BITS 31

struct log_reader {
	const struct machine *memory;
	const char *vmcoreinfo;
	text *log;
	uint64_t room; /* for text: the records of a sound log do not overlap */
	size_t wanted, record_count, missing_count;
	char *first_cause;
};

struct wanted_number {
	const char *kind, *name;
	uint64_t *value;
};

static bool read_numbers(const struct log_reader *reader, const struct wanted_number *wanted)
{
	for (; wanted->kind; wanted++)
		if (!vmcoreinfo_number(reader->vmcoreinfo, wanted->kind, wanted->name, wanted->value))
			return false;
	return true;
}

static bool put_record(struct log_reader *reader, uint64_t nanoseconds, uint64_t address, uint16_t length)
{
	auto_free uint8_t *bytes = must_allocate(length + 1U, 1);
	text *log = reader->log;
	size_t start = log->count;

	if (length > reader->room)
		return fail("its records overlap");
	if (length && !memory_read(reader->memory, address, bytes, length))
		return false;
	reader->room -= length;
	put_format(log, "[%5" PRIu64 ".%06" PRIu64 "] ", nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS / 1000);

	size_t indent = log->count - start;

	for (const uint8_t *byte = bytes; byte < bytes + length; byte++) {
		if (*byte == '\t' || *byte == '\n' || (*byte >= ' ' && *byte <= '~'))
			put_char(log, (char)*byte);
		else
			put_format(log, "\\x%02x", *byte);
		if (*byte == '\n')
			put_repeated(log, ' ', indent);
	}
	put_char(log, '\n');
	return true;
}

/* The lockless ring of Linux 5.10 and later: descriptors, each of which points into a ring of text. */
struct ring {
	uint64_t descriptors, descriptor_size, state_offset, begin_offset, next_offset;
	uint64_t infos, info_size, time_offset, length_offset;
	uint64_t count_bits, head_id, tail_id;
	uint64_t data, size_bits;
};

enum descriptor_state {
	DESCRIPTOR_RESERVED,
	DESCRIPTOR_COMMITTED,
	DESCRIPTOR_FINALIZED,
	DESCRIPTOR_REUSABLE
};

/* Reads a member of the structure at `base`. */
static bool read_member(const struct log_reader *reader, uint64_t base, const char *name, unsigned size,
			uint64_t *value)
{
	uint64_t offset;

	return vmcoreinfo_number(reader->vmcoreinfo, "OFFSET", name, &offset) &&
	       memory_integer(reader->memory, base + offset, size, value);
}

static bool find_ring(const struct log_reader *reader, struct ring *ring)
{
	unsigned word = word_size(reader->memory);
	uint64_t base;
	uint64_t descriptor_ring;
	uint64_t text_ring;
	uint64_t positions;
	const struct wanted_number wanted[] = {
		{ "SYMBOL", "prb", &base },
		{ "OFFSET", "printk_ringbuffer.desc_ring", &descriptor_ring },
		{ "OFFSET", "printk_ringbuffer.text_data_ring", &text_ring },
		{ "SIZE", "prb_desc", &ring->descriptor_size },
		{ "OFFSET", "prb_desc.state_var", &ring->state_offset },
		{ "OFFSET", "prb_desc.text_blk_lpos", &positions },
		{ "OFFSET", "prb_data_blk_lpos.begin", &ring->begin_offset },
		{ "OFFSET", "prb_data_blk_lpos.next", &ring->next_offset },
		{ "SIZE", "printk_info", &ring->info_size },
		{ "OFFSET", "printk_info.ts_nsec", &ring->time_offset },
		{ "OFFSET", "printk_info.text_len", &ring->length_offset },
		{ NULL },
	};

	if (!read_numbers(reader, wanted) || !memory_word(reader->memory, base, &base))
		return false;
	ring->begin_offset += positions;
	ring->next_offset += positions;
	descriptor_ring += base;
	text_ring += base;
	return read_member(reader, descriptor_ring, "prb_desc_ring.count_bits", 4, &ring->count_bits) &&
	       read_member(reader, descriptor_ring, "prb_desc_ring.descs", word, &ring->descriptors) &&
	       read_member(reader, descriptor_ring, "prb_desc_ring.infos", word, &ring->infos) &&
	       read_member(reader, descriptor_ring, "prb_desc_ring.head_id", word, &ring->head_id) &&
	       read_member(reader, descriptor_ring, "prb_desc_ring.tail_id", word, &ring->tail_id) &&
	       read_member(reader, text_ring, "prb_data_ring.size_bits", 4, &ring->size_bits) &&
	       read_member(reader, text_ring, "prb_data_ring.data", word, &ring->data);
}

/* A descriptor's word has its state in the top two bits, above its ID. */
static uint64_t id_mask(const struct log_reader *reader)
{
	return UINT64_MAX >> (64 - 8 * word_size(reader->memory) + 2);
}

static bool put_ring_record(struct log_reader *reader, const struct ring *ring, uint64_t id)
{
	const struct machine *memory = reader->memory;
	uint64_t slot = id % (1ULL << ring->count_bits);
	uint64_t descriptor = ring->descriptors + slot * ring->descriptor_size;
	uint64_t info = ring->infos + slot * ring->info_size;
	uint64_t size = 1ULL << ring->size_bits;
	uint64_t word;
	uint64_t begin;
	uint64_t next;
	uint64_t time;
	uint64_t length;

	if (!memory_word(memory, descriptor + ring->state_offset, &word))
		return false;

	uint64_t state = word >> (8 * word_size(memory) - 2);

	if (state == DESCRIPTOR_REUSABLE || (state == DESCRIPTOR_RESERVED && word == id))
		return true;
	/* The head is claimed before its descriptor is written. */
	if ((word & id_mask(reader)) != id)
		return id == ring->head_id || fail("the descriptor at 0x%" PRIx64 " is corrupt", descriptor);
	if (!memory_word(memory, descriptor + ring->begin_offset, &begin) ||
	    !memory_word(memory, descriptor + ring->next_offset, &next) ||
	    !memory_integer(memory, info + ring->time_offset, 8, &time) ||
	    !memory_integer(memory, info + ring->length_offset, 2, &length))
		return false;
	/* An odd position marks a record without text. */
	if (begin & 1)
		return put_record(reader, time, 0, 0);

	/* A block that would cross the ring's end is stored whole at its start. The text follows the block's ID. */
	uint64_t end = next % size;
	uint64_t start = begin % size < end ? begin % size : 0;

	/* Newer kernels let a block end exactly at the ring's end, where older ones count that as crossing it. */
	if (!end) {
		start = begin % size;
		end = size;
	}
	start += word_size(memory);
	if (start > end)
		return fail("the descriptor at 0x%" PRIx64 " is corrupt", descriptor);
	return put_record(reader, time, ring->data + start, (uint16_t)min_u64(length, end - start));
}

static bool read_ring(struct log_reader *reader)
{
	struct ring ring;

	if (!find_ring(reader, &ring))
		return false;

	uint64_t count = ((ring.head_id - ring.tail_id) & id_mask(reader)) + 1;

	if (ring.size_bits > MAX_RING_BITS || ring.count_bits > ring.size_bits || count > 1ULL << ring.count_bits)
		return fail("its ring is corrupt");
	reader->room = 1ULL << ring.size_bits;
	reader->record_count = min_u64(count, reader->wanted);
	if (reader->record_count > MAX_LOG_RECORDS) {
		reader->missing_count = reader->record_count - MAX_LOG_RECORDS;
		reader->first_cause = must_format("only the last %u are read", MAX_LOG_RECORDS);
	}
	for (uint64_t i = count - reader->record_count + reader->missing_count; i < count; i++)
		if (!put_ring_record(reader, &ring, (ring.tail_id + i) & id_mask(reader)) && !reader->missing_count++)
			reader->first_cause = must_copy(error_message());
	return !reader->missing_count || fail("%zu of its %zu records are missing: %s", reader->missing_count,
					      reader->record_count, reader->first_cause);
}

/* The buffer of Linux 3.5 to 5.9: records one after another, each a header and its text. */
struct record_buffer {
	uint64_t start, size, first, end;
	uint64_t header_size, time_offset, size_offset, length_offset;
};

static bool find_record_buffer(const struct log_reader *reader, struct record_buffer *buffer)
{
	const struct machine *memory = reader->memory;
	/* The structure was renamed in 3.11. */
	bool is_old = vmcoreinfo_value(reader->vmcoreinfo, "SIZE(log)").length;
	const struct wanted_number wanted[] = {
		{ "SYMBOL", "log_buf", &buffer->start },
		{ "SYMBOL", "log_buf_len", &buffer->size },
		{ "SYMBOL", "log_first_idx", &buffer->first },
		{ "SYMBOL", "log_next_idx", &buffer->end },
		{ "SIZE", is_old ? "log" : "printk_log", &buffer->header_size },
		{ "OFFSET", is_old ? "log.ts_nsec" : "printk_log.ts_nsec", &buffer->time_offset },
		{ "OFFSET", is_old ? "log.len" : "printk_log.len", &buffer->size_offset },
		{ "OFFSET", is_old ? "log.text_len" : "printk_log.text_len", &buffer->length_offset },
		{ NULL },
	};

	return read_numbers(reader, wanted) && memory_word(memory, buffer->start, &buffer->start) &&
	       memory_integer(memory, buffer->size, 4, &buffer->size) &&
	       memory_integer(memory, buffer->first, 4, &buffer->first) &&
	       memory_integer(memory, buffer->end, 4, &buffer->end);
}

/* Prints the records from `offset` up to `end`, or up to the empty header that says that the next is at the start. */
static bool put_record_run(struct log_reader *reader, const struct record_buffer *buffer, uint64_t offset, uint64_t end)
{
	const struct machine *memory = reader->memory;

	for (uint64_t size; offset < end; offset += size) {
		uint64_t record = buffer->start + offset;
		uint64_t time;
		uint64_t length;

		if (!memory_integer(memory, record + buffer->size_offset, 2, &size) ||
		    !memory_integer(memory, record + buffer->length_offset, 2, &length) ||
		    !memory_integer(memory, record + buffer->time_offset, 8, &time))
			return false;
		if (!size && end == buffer->size)
			return true;
		if (size < max_u64(buffer->header_size, 1) || length > size - buffer->header_size ||
		    size > end - offset)
			return fail("the record at 0x%" PRIx64 " is corrupt", record);
		if (++reader->record_count > MAX_LOG_RECORDS)
			return fail("it has more than the limit of %u records", MAX_LOG_RECORDS);
		if (!put_record(reader, time, record + buffer->header_size, (uint16_t)length))
			return false;
	}
	return true;
}

static bool read_record_buffer(struct log_reader *reader)
{
	struct record_buffer buffer;

	if (!find_record_buffer(reader, &buffer))
		return false;
	if (buffer.first >= buffer.size || buffer.end >= buffer.size)
		return fail("its buffer is corrupt");
	reader->room = buffer.size;
	if (buffer.first <= buffer.end)
		return put_record_run(reader, &buffer, buffer.first, buffer.end);

	/* The newer records, which have the crash, are read even if the older ones cannot be. */
	bool has_older = put_record_run(reader, &buffer, buffer.first, buffer.size);

	return put_record_run(reader, &buffer, 0, buffer.end) && has_older;
}

bool read_kernel_log(const struct machine *memory, const char *vmcoreinfo, size_t wanted, text *log)
{
	struct log_reader reader = { .memory = memory, .vmcoreinfo = vmcoreinfo, .log = log, .wanted = wanted };
	size_t start = log->count;
	bool is_whole =
		vmcoreinfo_value(vmcoreinfo, "SYMBOL(prb)").length ? read_ring(&reader) : read_record_buffer(&reader);

	free(reader.first_cause);
	return is_whole || fail_within("the kernel's log %s", log->count > start ? "is incomplete" : "cannot be read");
}
