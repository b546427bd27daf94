/* The numbers in the chunks of variables and calls. docs/index-format.md lays out their records. */
#pragma once

/* What follows the key and the size of a range of code. */
enum function_record_kind {
	RECORD_PART, /* of a function whose record is at another key */
	RECORD_FUNCTION,
	RECORD_FUNCTION_WITH_ALL_TAIL_CALLS,
};

/* The low bits of a call's head. The rest is the number of its arguments. */
enum {
	CALL_IS_TAIL_CALL = 1 << 0,
	CALL_HAS_TARGET = 1 << 1,
	CALL_HAS_EXPRESSION = 1 << 2,
	CALL_FLAG_BITS = 3
};

/* The low bits of a call's target. The rest is a distance or a declaration's number. */
enum {
	STORED_TARGET_UNKNOWN,
	STORED_TARGET_AFTER,
	STORED_TARGET_BEFORE,
	STORED_TARGET_NAME,
	STORED_TARGET_BITS = 2
};

/* The low bits of an item in a function's tree of scopes. The rest is a count of ranges, or of places plus one. */
enum scope_item {
	ITEM_ARGUMENT,
	ITEM_LOCAL,
	ITEM_INLINED,
	ITEM_BLOCK, /* with no ranges, it is the end of a scope instead */
	ITEM_BITS = 2
};

/* In place of a reference to a base type, an expression has its kind, plus its size in bytes shifted by these bits. */
enum operand_kind {
	OPERAND_UNSIGNED,
	OPERAND_SIGNED,
	OPERAND_FLOAT,
	OPERAND_OTHER,
	OPERAND_KIND_BITS = 2
};

enum global_kind {
	GLOBAL_PLAIN,
	GLOBAL_PER_CPU, /* its key is that of the copy from which each CPU's is made */
	GLOBAL_THREAD_LOCAL,
	GLOBAL_KIND_MASK = 3
};

enum {
	GLOBAL_IS_EXTERNAL = 1 << 2,
	GLOBAL_IS_IN_FUNCTION = 1 << 3,
};

#define GLOBAL_NAME_KEY(hash) ((hash) >> 44)
