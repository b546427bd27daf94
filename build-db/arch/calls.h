/*
 * Finding the calls in machine code. Every position is tried, since a stripped file does not say where instructions
 * start. That finds some calls that are none, which is harmless; to miss one would condemn a right build.
 */
#pragma once

#include "common/cursor.h"

/* One section of code. */
struct call_scan {
	struct cursor code;
	uint64_t address;
	uint64_t first_target, target_span; /* a relative call that leads elsewhere is taken for something else */
	bool is_kernel_code;                /* which the kernel patches as it runs */
	uint64_t *last_bytes;               /* a bit for each byte: whether a call may end with it */
};

/* How a kernel's table of alternatives is laid out. An entry starts with the distances to the old and the new code. */
struct alternative_layout {
	unsigned entry_size, new_length_at;
};

enum branch_kind {
	BRANCH_NONE, /* also a call through a pointer */
	BRANCH_CALL,
	BRANCH_JUMP,     /* conditional or not */
	BRANCH_ANYWHERE, /* a return, a jump through a pointer, or an instruction that is not known; it has no size */
};

struct branch {
	enum branch_kind kind;
	unsigned size;
	uint64_t target;
};

/* Of the instruction that `code` starts with. */
typedef struct branch branch_decoder(struct cursor code, uint64_t address);
branch_decoder decode_x86_64_branch, decode_i386_branch, decode_aarch64_branch;

/* The bytes of an operand, from its ModRM byte on. */
unsigned x86_operand_size(unsigned modrm, unsigned sib);

struct call_rules {
	void (*find)(struct call_scan *scan);
	const struct alternative_layout *alternatives; /* in all versions; ends with zeros */
	/* Sections that start with these names list the calls through thunks that the kernel may make shorter. */
	const char *thunk_tables[2];
	branch_decoder *decode_branch; /* may be NULL */
	unsigned call_size;            /* of a BRANCH_CALL */
};

extern const struct call_rules x86_64_calls, i386_calls, aarch64_calls, arm_calls, ppc64_calls, s390x_calls,
	riscv64_calls, riscv32_calls;

/* Notes a call that returns to this offset in the section. */
static inline void mark_return(struct call_scan *scan, uint64_t offset)
{
	if (offset - 1 < cursor_left(&scan->code))
		scan->last_bytes[(offset - 1) / 64] |= 1ULL << (offset - 1) % 64;
}

static inline bool is_marked_return(const struct call_scan *scan, uint64_t offset)
{
	return offset - 1 < cursor_left(&scan->code) && scan->last_bytes[(offset - 1) / 64] >> (offset - 1) % 64 & 1;
}

/* `offset` is from the section's start. A call of an undefined weak function leads to address 0. */
static inline bool may_be_called(const struct call_scan *scan, uint64_t offset)
{
	return scan->address + offset - scan->first_target <= scan->target_span || scan->address + offset == 0;
}

/* The integer of `size` bytes at an offset, or 0 if it is not all there. */
static ALWAYS_INLINE uint64_t code_at(const struct call_scan *scan, uint64_t offset, unsigned size, bool is_big_endian)
{
	struct cursor cursor = cursor_at(scan->code, offset);

	cursor.is_big_endian = is_big_endian;
	return cursor_unsigned(&cursor, size);
}
