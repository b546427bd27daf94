/* The one table of what the lines of kernels and programs look like, and of what each means. */
#pragma once

#include "query/crash/location.h"
#include "query/parse/shape.h"

#define MAX_DIALECTS 320

/* A line has at most one meaning of each of the two groups. */
enum meaning {
	/* Its location. */
	FRAME,
	STOP,        /* where a fault or an interrupt stopped the processor: a frame, which may be printed again */
	MENTION,     /* a location that is no frame */
	OTHER_FRAME, /* a frame without a place in machine code */
	UNREAD,      /* it looks like a frame, but no shape fits */
	UNFINISHED,  /* mail may have wrapped its location into the next line */

	/* Its statement. */
	TITLE,       /* opens a crash, if frames follow */
	FATAL_TITLE, /* opens a crash in any case */
	OOPS,        /* the same, unless it follows the title of its cause */
	PANIC,
	CONSEQUENCE, /* a panic that an earlier report may have caused */
	TASK_DUMP,
	HEADING,         /* of a further stack of the same crash */
	CRASHED_HEADING, /* of the one that crashed */
	LATE_HEADING,    /* of one that follows the line that ends its crash */
	TASK,            /* who was running */
	TRACE_END,
	USER_ENTRY, /* the kernel's stack reached user space */
	CRASH_END,
	LABEL, /* the next line's location is exact, and no frame */
	CODE,
	MODULE,      /* a file's build ID or package */
	FRAME_BUILD, /* the build ID and base for the frame before */
	MAPPING,     /* where a file's code lay; the row's kind says how to count from there */
	BANNER,
	KERNEL_OFFSET,
	RELEASE, /* crash's RELEASE: line; VERSION is the one after it */
	VERSION,
	CUT_HERE,
	NOTHING, /* the row only tells the architecture, or keeps a later row from matching */
};
#define FIRST_STATEMENT TITLE

enum dialect_flag {
	BY_PROGRAM = 1 << 0,         /* not the kernel's own text: any other line ends the stack */
	TOP_IS_EXACT = 1 << 1,       /* the row's role is that of all frames but a stack's first */
	NEXT_IS_EXACT = 1 << 2,      /* the next frame is where a signal struck */
	IS_REPEATED = 1 << 3,        /* the same place in the trace that follows has this role too */
	MOVED_BACK = 1 << 4,         /* the tool has moved return addresses back into their calls */
	HAS_SOURCE = 1 << 5,         /* the line gives the file and line itself */
	IN_STACK = 1 << 6,           /* the shape is too common to count unless a frame precedes it */
	STANDS_ALONE = 1 << 7,       /* no frame follows in the same crash */
	AFTER_TRAP = 1 << 8,         /* a return address if a WARN or a BUG has trapped */
	TRAPS = 1 << 9,              /* the title of such a WARN or BUG */
	NEEDS_NAME = 1 << 10,        /* a bare number is no location in this shape */
	IS_CALLER = 1 << 11,         /* arm's `callee from caller`, unless it is a sentence that has the word */
	IS_SAMPLE = 1 << 12,         /* its file may be the kernel's */
	ADDRESS_IS_UNSURE = 1 << 13, /* see struct location */
	MAY_GO_ON = 1 << 14,         /* the start of a location that may be wrapped over more than two lines */
};

struct dialect {
	const char *shape;
	enum meaning meaning;
	unsigned flags;
	enum role role;
	enum location_kind kind; /* of a shape without {place} */
	const char *arch;        /* the only one that prints this; may be NULL */
};

static inline bool has_location(const struct dialect *dialect)
{
	return dialect && dialect->meaning <= MENTION;
}

/* Where several fit a line, the first holds. */
extern const struct dialect dialects[];
extern const size_t dialect_count;

/* A place after nothing but the log's prefix is a frame. In any other sentence it is a mention. */
extern const struct dialect plain_frame, plain_mention;

/* In dialect_search.c. */

/* The rows whose keys a line has. */
struct candidates {
	const char *line, *end;
	uint64_t rows[MAX_DIALECTS / 64];
	uint64_t characters; /* a bit for each that the line has */
	bool is_in_stack;
};

enum row_group {
	PLACE_ROWS, /* those that end in {place} */
	LOCATION_ROWS,
	STATEMENT_ROWS,
	ROW_GROUP_COUNT
};

/* A letter shares its bit with its capital. */
static inline uint64_t character_bit(char character)
{
	return 1ULL << (character - (character < 'a' ? ' ' : '@')) % 64;
}

static inline bool has_character(const struct candidates *candidates, char character)
{
	return candidates->characters & character_bit(character);
}

void find_candidates(const char *line, bool is_in_stack, struct candidates *candidates);
/* The first row of the group that fits the line from `start` to `end`, or NULL. */
const struct dialect *find_dialect(const struct candidates *candidates, enum row_group group, const char *start,
				   const char *end, struct match *match);
