/* How the value of each form is stored. */
#pragma once

#include "build-db/dwarf/file.h"

/*
 * clang can give an address as an index and an offset, in a form of its own or as an expression. A value of either
 * has the first form, with the index in the upper half of its number. The second is a number of our own.
 */
#define FORM_ADDRX_OFFSET 0x2001
#define FORM_ADDRESS_EXPRESSION 0xffff

/* The values from 0 to 16 stand for that many bytes. */
enum encoding {
	ENCODING_LARGEST_FIXED = 16,
	ENCODING_ULEB128,
	ENCODING_SLEB128,
	ENCODING_STRING,
	ENCODING_BLOCK,
	ENCODING_BLOCK_1,
	ENCODING_BLOCK_2,
	ENCODING_BLOCK_4,
	ENCODING_RARE, /* only read_form() reads it */
	ENCODING_UNKNOWN
};

struct dwarf_value {
	union {
		uint64_t number;
		const char *string;   /* for DW_FORM_string */
		const uint8_t *bytes; /* for a block */
	};
	uint32_t size; /* of a block */
	uint16_t form;
};

enum encoding encoding_of(uint64_t form, struct dwarf_sizes sizes);

/* An expression is one too, and so is a constant of 16 bytes. */
static inline bool is_block(const struct dwarf_value *value)
{
	unsigned form = value->form;

	return form == DW_FORM_exprloc || form == DW_FORM_block1 || form == DW_FORM_block || form == DW_FORM_block2 ||
	       form == DW_FORM_block4 || form == DW_FORM_data16;
}

static ALWAYS_INLINE void read_block(struct cursor *cursor, uint64_t size, struct dwarf_value *value)
{
	value->bytes = cursor_bytes(cursor, size);
	value->size = value->bytes ? (uint32_t)size : 0;
}

/* Leaves the value's form as it is. An encoding that cannot be read overruns the cursor. */
static ALWAYS_INLINE void read_encoded(struct cursor *cursor, enum encoding encoding, struct dwarf_value *value)
{
	if (encoding < ENCODING_LARGEST_FIXED)
		value->number = cursor_unsigned(cursor, encoding);
	else if (encoding == ENCODING_STRING)
		value->string = cursor_string(cursor);
	else if (encoding == ENCODING_BLOCK)
		read_block(cursor, cursor_uleb128(cursor), value);
	else if (encoding == ENCODING_LARGEST_FIXED)
		read_block(cursor, encoding, value);
	else if (encoding <= ENCODING_SLEB128)
		value->number = cursor_leb128(cursor, encoding == ENCODING_SLEB128);
	else if (encoding <= ENCODING_BLOCK_4)
		read_block(cursor, cursor_unsigned(cursor, 1U << (encoding - ENCODING_BLOCK_1)), value);
	else
		cursor_overrun(cursor);
}

/* Returns the cursor after the value. Taking it by value lets a caller's own stay in registers. */
struct cursor read_form(struct cursor cursor, uint64_t form, struct dwarf_sizes sizes, struct dwarf_value *value);
