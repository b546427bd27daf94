/* The functions whose names say how to read a stack, and which frames are not the bug's own. */
#pragma once

#include "common/scan.h"

enum function_role {
	/* How the frame came to be on the stack. These serve where there is no index, or it has no unwind rules. */
	INTERRUPTS_CALLER = 1 << 0, /* the next frame of a trace is the place that it interrupted */
	IS_RETURNED_TO = 1 << 1, /* its address is put on a stack as a place to return to, and no call precedes that */
	STARTS_PROCESS = 1 << 2, /* has no caller, though not every architecture's rules say so */
	STARTS_THREAD = 1 << 3,  /* the same in a new thread or coroutine; the creator runs it too, and has callers */
	ENDS_TRACE = 1 << 4,     /* a log's stack that ends here is complete */
	SYSTEM_CALLER = 1 << 5,  /* the system's own code, which calls the program's first function */
	ENTRY_POINT = 1 << 6,    /* such a first function: its callers differ between architectures */
	IN_C_LIBRARY = 1 << 7,   /* tells the C library in a static program; named without leading underscores */
	SYSTEM_LIBRARY = 1 << 8, /* an object, all of whose functions are helpers */
	AWAITS_SIGNAL = 1 << 9,  /* a signal that stops it is no fault of its own */

	/* What it has to do with a crash. Of several, the last holds. */
	GENERAL_HELPER = 1 << 10, /* waits, or fails for any caller that passes a bad argument */
	RETURNS_FROM_SIGNAL = 1 << 11,
	HIDES_CALLEES = 1 << 12, /* a helper that calls nothing but its own insides */
	/* From here on, the frame and those above it only report a crash. */
	STOPS_PROGRAM = 1 << 13,  /* a handler may call it for a fault that struck elsewhere */
	WRITES_REPORT = 1 << 14,  /* a reporter's inner part, whose callers may be other such parts */
	REPORTS_CALLER = 1 << 15, /* has found, or been told, that its caller is wrong */
	PANICS = 1 << 16,
	HANDLES_FAULT = 1 << 17, /* of the frame that was stopped, further out */
	IS_OWN = 1 << 18,        /* none of these, whatever else says so; only a user gives it */
};

/* Adds a name, in which `*` stands for any characters, for kernels and programs alike. Before any thread starts. */
void add_function_roles(const char *name, unsigned roles);

/* Those of the wanted roles that it has. */
unsigned wanted_roles(struct span name, bool is_kernel, unsigned wanted);
#define function_roles(name, is_kernel) wanted_roles(name, is_kernel, ~0U)

/* Whether it has any of the roles. `name` may be NULL. */
static inline bool has_role(const char *name, bool is_kernel, unsigned roles)
{
	return name && wanted_roles((struct span){ name, strlen(name) }, is_kernel, roles);
}
#define has_kernel_role(name, roles) has_role(name, true, roles)
#define has_user_role(name, roles) has_role(name, false, roles)
