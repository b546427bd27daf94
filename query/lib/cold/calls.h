/* The calls that a function makes, those of the code inlined into it too, as far as the compiler describes them. */
#pragma once

#include "query/lib/cold/functions.h"

enum target_kind {
	TARGET_UNKNOWN,  /* as for most calls through a pointer */
	TARGET_KEY,      /* a function of this object */
	TARGET_NAME,     /* a symbol that this object does not define */
	TARGET_COMPUTED, /* an expression gives its address, in the caller's frame */
};

struct described_call {
	uint64_t key; /* within the instruction: its last byte, or for clang's tail calls its first */
	bool is_tail_call;
	enum target_kind target_kind;
	uint64_t target_key;
	const char *target_name;
	struct expression target_expression;
	struct cursor arguments;
};

struct call_cursor {
	struct function_record function;
	uint64_t key;
};

static inline struct call_cursor calls_of(const struct function_record *function)
{
	return (struct call_cursor){ *function, function->entry };
}

/* Absent after the last. With `only_tail_calls`, it steps over the others. */
enum symq_status next_call(struct call_cursor *cursor, bool only_tail_calls, struct described_call *call);
/* The call, not a tail call, that returns to this key. */
enum symq_status find_call(const struct function_record *function, uint64_t return_key, struct described_call *call);
/* How the caller's frame gives what the call passed in `place`, such as `DW_OP_reg5`. Empty if it does not. */
struct expression call_argument(const struct described_call *call, struct expression place);
