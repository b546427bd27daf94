/* A crash's signature: the same for one bug in any boot, build or architecture. docs/reports.md has the rules. */
#pragma once

#include "common/text.h"
#include "query/crash/report_kind.h"

/* No signature needs more of a stack than this many functions. */
#define MAX_SIGNATURE_DEPTH 256

struct symq_index;

/* A function on the stack, inlined or not. */
struct source_frame {
	char *function;            /* as source_level_name() gives it; NULL if unknown */
	char *place;               /* what stands for a nameless function of an indexed object; else NULL */
	const char *file;          /* NULL if unknown */
	const char *object;        /* NULL if the address is in none */
	const char *next_function; /* in the object, where only that is known; else NULL */
	uint64_t address; /* of a program's nameless frame that is not indexed, at run time or in its file; else 0 */
	bool is_stopped;  /* the innermost function at the place where a fault, signal or interrupt struck */
	bool has_faulted; /* and that is known to have been a fault */
	bool object_has_lines;
	bool is_in_c_library; /* that was linked into the object */

	/* What its index says. */
	const struct symq_index *index; /* NULL if the object is not indexed */
	const char *raw_name;           /* NULL if it has none */
	uint64_t key, start;            /* of its place, and of its symbol */
	uint32_t depth;                 /* how many functions it was inlined through */
	bool is_inlined, is_cold_part, is_tail_call;
	bool is_declared_fatal; /* as `noreturn` */
	bool ends_with_this_call;
};

struct source_stack {
	struct source_frame frames[MAX_SIGNATURE_DEPTH]; /* the reliable ones, innermost first */
	size_t count;
	enum report_kind kind;
	const char *title; /* may be NULL */
	bool is_kernel;
	bool rules_out_stack_overflow; /* the crash is known to have another cause */
	bool has_aborted;              /* the signal is SIGABRT */
	bool is_deliberate;            /* it is that, or a trap's */
	bool has_trapped;              /* the first signal, which a handler may have caught, is a trap's */
};

struct signature {
	text words;
	size_t culprit; /* the number of the frame that it starts with; the stack's count if there is none */
	bool is_vague;  /* it lacks the name of a function, so it may stand for several bugs */
};

/* Fills a zeroed signature, whose words are then to be freed. */
void make_signature(const struct source_stack *stack, struct signature *signature);
