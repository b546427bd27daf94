/* A type's layout, and the members that a byte is in. False means a damaged index. */
#pragma once

#include "query/output/output.h"
#include "query/resolve/members.h"

/* As `init_task.pid  (pid_t)`, a line for each. */
void put_text_members(struct output *output, const named_members *members, const char *margin);
/* The field `member`, with its type under `type_key`. */
void put_json_members(text *buffer, const named_members *members, const char *type_key);

/* Its name and size, without a newline. */
bool put_text_type_heading(struct output *output, const struct type *type);
bool put_text_layout(struct output *output, const struct type *type);
/* Fields of an object that is open. */
bool put_json_layout(text *buffer, const struct type *type);

/*
 * A bit field is shown as pahole does: in a word of its type's size, at an offset that is a multiple of that size
 * unless the field would then not fit.
 */
static inline struct member in_its_word(struct member member, uint64_t size)
{
	uint64_t back = member.flags & MEMBER_IS_BIT_FIELD && size && size <= 16 ? member.offset % size : 0;

	if (8 * back + member.bit_offset + member.bit_size <= 8 * size) {
		member.offset -= back;
		member.bit_offset += (uint32_t)(8 * back);
	}
	return member;
}

/* In decimal. */
void put_enumerator_value(text *buffer, const struct type *enumeration, uint64_t value);
