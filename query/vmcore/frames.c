#include "query/vmcore/frames.h"

#include <inttypes.h>

#include "query/space/space.h"

/* BPF programs and tracers' trampolines are in no image. */
static bool is_code(void *context, uint64_t address, bool is_in_image)
{
	const struct kernel_walk *walk = context;
	uint8_t byte;

	return is_in_image || ((int64_t)address < 0 && memory_read(walk->kernel->memory, address, &byte, 1));
}

enum hook_result end_complete(struct stack *stack)
{
	stack->is_complete = true;
	return HOOK_ENDED;
}

enum hook_result end_incomplete(struct stack *stack)
{
	free(stack->note);
	stack->note = must_copy(error_message());
	return HOOK_ENDED;
}

bool find_kernel_rule(const struct kernel_walk *walk, uint64_t address, struct unwind_rule *rule)
{
	struct space_hit hit;
	enum symq_status status = space_find(walk->walker.space, address, &hit);

	return (status == SYMQ_FOUND || status == SYMQ_GAP) &&
	       index_unwind_rule(hit.placement->target->index, hit.key, rule) == SYMQ_FOUND;
}

/* A kernel that calls through a null pointer has a low `pc` too, but not a low stack. */
static bool is_in_user_mode(const struct kernel_walk *walk, const struct symq_registers *registers)
{
	unsigned stack_pointer = walk->kernel->architecture->stack_pointer;

	return register_is_known(registers, stack_pointer) && (int64_t)registers->values[stack_pointer] > 0 &&
	       (int64_t)registers->pc >= 0;
}

static bool is_diverted(const struct kernel_walk *walk, const struct symq_registers *registers)
{
	return registers->flags & SYMQ_PC_IS_RETURN && registers->pc &&
	       (registers->pc == walk->landmarks.graph_return || registers->pc == walk->landmarks.probe_return);
}

static void before_frame(void *context, struct symq_registers *registers)
{
	struct kernel_walk *walk = context;

	if (registers->flags & SYMQ_PC_IS_RETURN && walk->frames)
		restore_return_address(walk, registers);
}

static enum hook_result before_step(void *context, struct symq_registers *registers, struct stack *stack)
{
	struct kernel_walk *walk = context;
	struct location *frame = vector_last(&stack->locations);

	if (!walk->frames)
		return HOOK_PASS;
	frame->is_unreliable |= walk->is_guess;
	walk->is_guess = false;
	if (is_diverted(walk, registers)) {
		frame->role = ROLE_LANDING;
		error_set(0, "a tracer has diverted this return, and its record of the caller cannot be found");
		return end_incomplete(stack);
	}
	if (!is_in_user_mode(walk, registers))
		return walk->frames->step(walk, registers, stack);
	location_deinit(frame);
	if (!--stack->locations.count)
		stack->note = must_copy("it was running in user space");
	return end_complete(stack);
}

/* 0 if the kernel has neither. */
static uint64_t address_of(const struct kernel *kernel, const char *name, const char *older_name)
{
	uint64_t address;

	return kernel_symbol(kernel, name, &address) || (older_name && kernel_symbol(kernel, older_name, &address))
		       ? address
		       : 0;
}

void kernel_walk_init(struct kernel_walk *walk, const struct kernel *kernel, struct symq_space *space)
{
	static const struct kernel_frames *const frames[ARCH_COUNT] = {
		[ARCH_X86_64] = &x86_64_frames,
		[ARCH_AARCH64] = &aarch64_frames,
	};

	*walk = (struct kernel_walk){
		.walker = { .machine = kernel->memory,
			    .context = walk,
			    .space = space,
			    .is_kernel = true,
			    .is_code = is_code,
			    .before_frame = before_frame,
			    .before_step = before_step },
		.kernel = kernel,
		.frames = frames[kernel->architecture->id],
		.landmarks = { .entry_start = address_of(kernel, "__entry_text_start", NULL),
			       .entry_end = address_of(kernel, "__entry_text_end", NULL),
			       .graph_return = address_of(kernel, "return_to_handler", NULL),
			       .probe_return =
				       address_of(kernel, "arch_rethook_trampoline", "__kretprobe_trampoline") },
	};
	if (walk->frames) {
		walk->walker.lacks_call = walk->frames->lacks_call;
		walk->walker.calls_another = walk->frames->calls_another;
	}
}

void walk_kernel_stack(struct kernel_walk *walk, uint64_t task, struct symq_registers registers, struct stack *stack)
{
	walk->task = task;
	walk->probe = 0;
	walk->is_guess = false;
	walk_stack(&walk->walker, registers, stack);
}
