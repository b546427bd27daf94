/*
 * Checked reading of untrusted bytes. A read past the end gives zero and marks the cursor as overrun, which it then
 * stays, so a parser can read a whole record and check once.
 */
#pragma once

#include "common/bytes.h"

struct cursor {
	const uint8_t *next, *end;
	bool is_big_endian;
	bool has_overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size, bool is_big_endian)
{
	const uint8_t *start = bytes;

	return (struct cursor){ start, size ? start + size : start, is_big_endian, false };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->next);
}

static inline void cursor_overrun(struct cursor *cursor)
{
	cursor->next = cursor->end;
	cursor->has_overrun = true;
}

/* Steps over `size` bytes and returns them, or NULL. */
static inline const uint8_t *cursor_bytes(struct cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor->next;

	if (unlikely(size > cursor_left(cursor))) {
		cursor_overrun(cursor);
		return NULL;
	}
	if (size)
		cursor->next += size;
	return bytes;
}

/* Steps over `size` bytes, and returns a cursor of their own. */
static inline struct cursor cursor_part(struct cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor_bytes(cursor, size);
	struct cursor part = cursor_over(bytes, bytes ? size : 0, cursor->is_big_endian);

	part.has_overrun = cursor->has_overrun;
	return part;
}

/* A copy of the cursor, `offset` bytes on. */
static inline struct cursor cursor_at(struct cursor cursor, uint64_t offset)
{
	cursor_bytes(&cursor, offset);
	return cursor;
}

/* An integer of 1 to 8 bytes. */
static ALWAYS_INLINE uint64_t cursor_unsigned(struct cursor *cursor, unsigned size)
{
	const uint8_t *bytes = cursor_bytes(cursor, size);

	return bytes ? load_integer(bytes, size, cursor->is_big_endian) : 0;
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned size)
{
	return (int64_t)sign_extend(cursor_unsigned(cursor, size), 8 * size);
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
	if (unlikely(cursor->next == cursor->end)) {
		cursor->has_overrun = true;
		return 0;
	}
	return *cursor->next++; // NOLINT(clang-analyzer-core.NullDereference): only an empty cursor is NULL
}

/* Bits beyond the 64th are dropped. */
static ALWAYS_INLINE uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
	uint8_t byte = cursor_byte(cursor);
	uint64_t value = byte & 0x7f;
	unsigned shift = 7;

	while (byte & 0x80) {
		byte = cursor_byte(cursor);
		if (shift < 64) {
			value |= (uint64_t)(byte & 0x7f) << shift;
			shift += 7;
		}
	}
	return is_signed && shift < 64 ? sign_extend(value, shift) : value;
}

static ALWAYS_INLINE uint64_t cursor_uleb128(struct cursor *cursor)
{
	return cursor_leb128(cursor, false);
}

static ALWAYS_INLINE int64_t cursor_sleb128(struct cursor *cursor)
{
	return (int64_t)cursor_leb128(cursor, true);
}

/* A NUL-terminated string, or the empty one after an overrun. */
static ALWAYS_INLINE const char *cursor_string(struct cursor *cursor)
{
	const uint8_t *end = cursor_left(cursor) ? memchr(cursor->next, 0, cursor_left(cursor)) : NULL;

	if (!end) {
		cursor_overrun(cursor);
		return "";
	}
	const char *string = (const char *)cursor->next;

	cursor->next = end + 1;
	return string;
}
