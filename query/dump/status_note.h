/* An NT_PRSTATUS note: one thread of a core, or one processor of a vmcore. */
#pragma once

#include "common/cursor.h"
#include "query/lib/unwind.h"
#include "query/lib/vector_registers.h"

/* The processor sets it in the flags that it saves for a fault, and not for a system call or most interrupts. */
#define X86_RESUME_FLAG 0x10000

struct status_note {
	struct symq_registers registers;
	struct vector_registers vectors; /* from a later note */
	uint64_t thread_pointer;         /* 0 if unknown */
	uint32_t id;                     /* of the thread or task */
	int signal;
	bool has_resume_flag; /* x86-64's */
};

/* False if the note ends before its registers do. What comes before them is then still set. */
bool parse_status_note(const struct architecture *architecture, struct cursor content, struct status_note *note);
