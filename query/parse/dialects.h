/* What the lines of kernels and programs look like, and what each means. report_forms.h has those of reports. */
#pragma once

#include "query/crash/location.h"
#include "query/parse/shape.h"

#define MAX_DIALECTS 768

/* A line has at most one meaning of each group. */
enum meaning {
	/* Its location. */
	FRAME,
	STOP,        /* where a fault or an interrupt stopped the processor: a frame, which may be printed again */
	MENTION,     /* a location that is no frame */
	INLINED,     /* a function that was inlined into the next frame's */
	SOURCE_LINE, /* of the function on the line before */
	OTHER_FRAME, /* a frame without a place in machine code */
	UNREAD,      /* it looks like a frame, but no shape fits */
	UNFINISHED,  /* mail may have wrapped its location into the next line */

	/* Its statement. */
	NOTICE,          /* explains the report that follows it */
	TITLE,           /* opens a crash, if frames follow */
	FATAL_TITLE,     /* opens a crash in any case */
	CONSEQUENCE,     /* the same, unless it follows the report that caused it */
	SEQUEL,          /* would be a title, but goes on with the open report */
	HEADING,         /* of a further stack of the same crash */
	CRASHED_HEADING, /* of the one that crashed */
	LATE_HEADING,    /* of one that follows the line that ends its crash */
	TASK,            /* who was running */
	TRACE_END,
	USER_ENTRY, /* the kernel's stack reached user space */
	STACK_END,  /* a program's stack reached its start */
	CRASH_END,
	DETAIL,  /* any other line of the open report; a task or processor in it is a suspect */
	LABEL,   /* the next line's location is exact, and no frame */
	HISTORY, /* the places that follow are where some memory was allocated or freed, and no frames */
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

	/* Only a crash has such words, in whatever form it is reported. */
	OMEN,
};
#define FIRST_STATEMENT NOTICE

enum dialect_flag {
	BY_PROGRAM = 1 << 0,         /* not the kernel's own text: any other line ends the stack */
	TOP_IS_EXACT = 1 << 1,       /* the row's role is that of all frames but a stack's first */
	NEXT_IS_EXACT = 1 << 2,      /* the next frame is where a signal struck */
	IS_REPEATED = 1 << 3,        /* the same place in the trace that follows has this role too */
	MOVED_BACK = 1 << 4,         /* the tool has moved return addresses back into their calls */
	HAS_SOURCE = 1 << 5,         /* the line gives the file and line itself */
	IN_STACK = 1 << 6,           /* counts only after a frame, or a program's title or heading */
	STANDS_ALONE = 1 << 7,       /* no frame follows in the same crash */
	AFTER_TRAP = 1 << 8,         /* a return address if a WARN or a BUG has trapped */
	TRAPS = 1 << 9,              /* the title of such a WARN or BUG */
	NEEDS_NAME = 1 << 10,        /* a bare number is no location in this shape */
	IS_CALLER = 1 << 11,         /* arm's `callee from caller`, unless it is a sentence that has the word */
	IS_SAMPLE = 1 << 12,         /* its file may be the kernel's */
	ADDRESS_IS_UNSURE = 1 << 13, /* see struct location */
	MAY_GO_ON = 1 << 14,         /* the start of a location that may be wrapped over more than two lines */
	IS_DOUBTFUL = 1 << 15,       /* other programs print this shape too, so alone it makes no crash */
	LEFT_OUT = 1 << 16,          /* a frame of a virtual machine's own */
	IS_TITLED = 1 << 17,         /* the process has a title in the place of its file's name, which starts it */

	/* Of statements. */
	EXPLAINS = 1 << 18,     /* it is a part of the message: its {message}, or else all from its start */
	TEXT_FOLLOWS = 1 << 19, /* the next line of plain text is */
	BYSTANDER = 1 << 20,    /* the next stack is not the one at fault */
	IS_PANIC = 1 << 21,
	DIES = 1 << 22,         /* the kernel kills the task */
	PROVISIONAL = 1 << 23,  /* a title that the next one replaces, if that comes before the trace */
	AFTER_OOPS = 1 << 24,   /* a consequence of any report in which the kernel died */
	AFTER_ANY = 1 << 25,    /* or of any report at all */
	UNTIL_TRACE = 1 << 26,  /* it counts only before the trace of the stack at fault */
	ADJOINS = 1 << 27,      /* it counts only on the line after a title */
	NAMES_THREAD = 1 << 28, /* the one at which gdb stopped */
};

struct report_form;

struct dialect {
	const char *shape;
	enum meaning meaning;
	unsigned flags;
	enum role role;
	enum location_kind kind;        /* of a shape without {place} */
	const char *arch;               /* the only one that prints this; may be NULL */
	const struct report_form *form; /* whose line it is; find_dialect() fills it in */
};

static inline bool has_location(const struct dialect *dialect)
{
	return dialect && dialect->meaning <= MENTION;
}

static inline bool is_title(const struct dialect *dialect)
{
	return dialect->meaning >= TITLE && dialect->meaning <= SEQUEL;
}

static inline bool is_heading(const struct dialect *dialect)
{
	return dialect->meaning >= HEADING && dialect->meaning <= LATE_HEADING;
}

/* Where several rows fit a line, the first holds: of the lookalikes, then of the reports, then of the dialects. */
extern const struct dialect lookalikes[], dialects[];

/* A place after nothing but the log's prefix is a frame. In any other sentence it is a mention. */
extern const struct dialect plain_frame, plain_mention;

/* In dialect_search.c. */

enum row_group {
	PLACE_ROWS, /* those that end in {place} */
	LOCATION_ROWS,
	STATEMENT_ROWS,
	OMEN_ROWS,
	ROW_GROUP_COUNT
};

/* Where a line stands, which decides the rows that count. */
struct line_context {
	const struct report_form *form; /* of the open report; may be NULL */
	unsigned unmet;                 /* those of IN_STACK, UNTIL_TRACE and ADJOINS that do not hold */
};

/* The rows whose keys a line has. */
struct candidates {
	const char *line, *end;
	uint64_t rows[MAX_DIALECTS / 64];
	uint64_t characters;             /* a bit for each that the line has */
	uint16_t words[ROW_GROUP_COUNT]; /* a bit for each word of `rows` in which the group has one */
	const struct report_form *form;
	unsigned unmet;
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

void find_candidates(const char *line, struct line_context context, struct candidates *candidates);
/* The first row of the group that fits the line from `start` to `end`, or NULL. */
const struct dialect *find_dialect(const struct candidates *candidates, enum row_group group, const char *start,
				   const char *end, struct match *match);
