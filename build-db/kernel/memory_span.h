/* A piece of a kernel, as a boot image or a dump holds it. */
#pragma once

#include "common/arch.h"
#include "common/cursor.h"
#include "common/memory.h"

struct memory_span {
	uint64_t address; /* the link address of its first byte */
	struct cursor bytes;
};

struct kernel_memory {
	const struct architecture *architecture;
	uint64_t slide; /* how far the pointers in it have been moved from their link addresses */
	VECTOR(struct memory_span) spans;
};

static inline uint64_t span_size(const struct memory_span *span)
{
	return cursor_left(&span->bytes);
}

/* 0 for what lies outside. */
static inline uint64_t span_integer(const struct memory_span *span, uint64_t offset, unsigned size)
{
	struct cursor field = cursor_at(span->bytes, offset);

	return cursor_unsigned(&field, size);
}

/* The address that a field of 32 bits leads to by its distance from there. */
static inline uint64_t span_relative_address(const struct memory_span *span, uint64_t offset)
{
	return span->address + offset + sign_extend(span_integer(span, offset, 4), 32);
}

/* The offset of the next such bytes from `offset` on, or the span's size. */
static inline uint64_t span_find(const struct memory_span *span, uint64_t offset, const void *bytes, size_t size)
{
	const uint8_t *found = offset < span_size(span)
				       ? memmem(span->bytes.next + offset, span_size(span) - offset, bytes, size)
				       : NULL;

	return found ? (uint64_t)(found - span->bytes.next) : span_size(span);
}

/* No sound table has so many zeros in a row. A damaged one must not be cached for every dump of its build. */
static inline bool has_zeroed_range(struct cursor table)
{
	static const uint8_t zeros[512];

	while (cursor_left(&table) >= sizeof(zeros))
		if (memcmp(cursor_bytes(&table, sizeof(zeros)), zeros, sizeof(zeros)) == 0)
			return true;
	return false;
}

/* From that address to the end of its span, or an overrun cursor. */
static inline struct cursor kernel_bytes_at(const struct kernel_memory *memory, uint64_t address)
{
	vector_each (span, &memory->spans)
		if (address - span->address < span_size(span))
			return cursor_at(span->bytes, address - span->address);
	return (struct cursor){ .has_overrun = true };
}
