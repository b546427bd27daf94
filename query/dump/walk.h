/* From a thread's registers to its stack, for cores and vmcores. */
#pragma once

#include "query/crash/crash.h"
#include "query/lib/unwind.h"

struct symq_space;

enum hook_result {
	HOOK_PASS,    /* the walker takes the step */
	HOOK_STEPPED, /* the registers are now the caller's */
	HOOK_ENDED,   /* the hook has set the stack's `is_complete` or `note` */
};

struct walker {
	const struct machine *machine;
	struct symq_space *space;
	bool is_kernel;     /* it has no signal trampolines, and changes stacks in ordinary frames */
	size_t frame_count; /* of all its walks, which have a limit together */

	/* Whether the dump shows that no call precedes an address, where no index tells. May be NULL. */
	bool (*lacks_call)(const struct machine *machine, uint64_t address);

	/* All but the first may be NULL. */
	void *context;
	bool (*is_code)(void *context, uint64_t address, bool is_in_image);
	/* Whether the call before an address cannot have led to the function that returns there from `inner`. */
	bool (*calls_another)(void *context, uint64_t address, uint64_t inner);
	/* May correct `pc` before the frame is recorded. */
	void (*before_frame)(void *context, struct symq_registers *registers);
	/* Called when the frame is the last of the stack's locations. */
	enum hook_result (*before_step)(void *context, struct symq_registers *registers, struct stack *stack);
};

/*
 * Appends the frames as locations of kind DUMP_ADDRESS, and sets `is_complete` or `note`. Where rules are missing
 * it follows frame pointers, and marks the frames from there on as unreliable.
 */
void walk_stack(struct walker *walker, struct symq_registers registers, struct stack *stack);
