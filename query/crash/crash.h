/* One crash, as plain data. Parsers and unwinders make it, and outputs read it. It owns its strings. */
#pragma once

#include "query/crash/location.h"
#include "query/crash/report_kind.h"
#include "query/crash/usage.h"

#define MAX_REGISTER_NAME_LENGTH 15

enum crash_kind {
	CRASH_IN_LOG,
	CRASH_IN_CORE,
	CRASH_IN_VMCORE
};

/* The lock that a thread or task waits for. */
struct lock_wait {
	const char *kind;     /* as `mutex`; NULL if it is not known to wait for one */
	char *name;           /* of the variable or member; may be NULL */
	uint64_t lock, owner; /* its address, and its owner's ID */
	bool has_owner, has_readers;
};

/* One thread, task or processor. */
struct stack {
	location_list locations; /* innermost first, one for each physical frame */
	char *name;              /* NULL if unknown */
	char *note;              /* why it is not complete, and what to index; may be NULL */
	uint64_t id, cpu;
	bool has_id, has_cpu;
	char state;                   /* of a task, one of the kernel's letters RSDITtPZX; 0 if unknown */
	uint64_t blocked_nanoseconds; /* since a task that waits last ran; 0 if unknown */
	struct lock_wait waits_for;
	bool is_crashed;
	bool is_complete; /* it reaches the outermost frame, or a kernel's entry from user space */
};

struct register_value {
	char name[MAX_REGISTER_NAME_LENGTH + 1]; /* in lower case, as the architecture's assembler spells it */
	uint64_t value;
};

/* The task or processor that a log holds to be at fault. It need not be the one that reported or panicked. */
struct blame {
	uint64_t id, cpu;
	bool has_id, has_cpu;
};

struct crash {
	enum crash_kind kind;
	enum report_kind report_kind;
	char *title;   /* what happened, in one line; NULL if nothing says */
	char *message; /* the crash's own words, in one or more lines; NULL if it has none but its title */
	char *taint;   /* a kernel's letters, such as `GOE`; NULL if it is untainted or nothing says */
	char *command; /* a process's command line, which may hold secrets; may be NULL */
	struct blame blamed;
	const char *arch;                        /* a name from the table of architectures; NULL if unknown */
	uint64_t log_line;                       /* where it starts in a log; else 0 */
	VECTOR(struct stack) stacks;             /* the crashed one first */
	VECTOR(struct register_value) registers; /* of the crashed stack, at the fault */
	struct faulting_code code;
	struct kernel_usage usage;
	uint64_t fault_address; /* that could not be read, written or run, if `has_fault_address` */
	bool has_fault_address;
	string_list notes;      /* what is missing from the crash as a whole, such as the end of a dump */
	bool is_snapshot;       /* of a process or kernel that had not crashed */
	bool is_far_from_stack; /* the address that faulted is known, and an overflow of the stack cannot explain it */
};

void stack_deinit(struct stack *stack);
void crash_deinit(struct crash *crash);
#define auto_crash CLEANUP(crash_deinit)
