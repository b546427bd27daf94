/* An index's unwind rules. docs/index-format.md is their specification. Numbers here never change meaning. */
#pragma once

#define MAX_UNWIND_EXPRESSION 127

/* A rule is a chain of clauses, each of which recovers one value of the caller. Rules share their tails. */
enum clause_column {
	CLAUSE_TARGET,
	CLAUSE_KIND,
	CLAUSE_BASE,
	CLAUSE_OFFSET, /* plus 2^31; for an expression, the offset of its length in CHUNK_UNWIND_EXPRESSIONS */
	CLAUSE_NEXT,   /* an earlier row, or 0 */
	CLAUSE_COLUMN_COUNT
};
#define CLAUSE_OFFSET_BIAS (1LL << 31)

/* As a target or a base, beside the registers of common/arch.h. */
enum {
	UNWIND_CFA = 33, /* the canonical frame address; a rule's first clause */
	UNWIND_PC,       /* only as a target: the return address */
	MAX_UNWIND_CLAUSES
};

enum clause_kind {
	CLAUSE_IS_UNDEFINED, /* for UNWIND_PC: this is the outermost frame */
	CLAUSE_IS_SUM,       /* base + offset */
	CLAUSE_AT_SUM,       /* the word in memory there */
	CLAUSE_IS_EXPRESSION,
	CLAUSE_AT_EXPRESSION,
	CLAUSE_KIND_COUNT
};

enum unwind_map_value {
	MAP_RULE,       /* the row of its first clause */
	MAP_RULE_FLAGS, /* an unwind_origin << UNWIND_ORIGIN_SHIFT | UNWIND_SIGNAL_FRAME */
};

/* The caller did not call: a signal, interrupt or exception stopped it at the recovered address. */
#define UNWIND_SIGNAL_FRAME 1U
#define UNWIND_ORIGIN_SHIFT 1

/* Where several cover an address, the last wins. */
enum unwind_origin {
	FROM_PLT,              /* a stub that symdb has decoded, which not every linker describes */
	FROM_EXIDX = FROM_PLT, /* `.ARM.exidx`, which says nothing of epilogues */
	FROM_GO = FROM_PLT,    /* the sizes of frames in Go's own table */
	FROM_DEBUG_FRAME,
	FROM_EH_FRAME,
	FROM_ORC,
	UNWIND_ORIGIN_COUNT
};
