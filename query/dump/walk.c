#include "query/dump/walk.h"

#include <inttypes.h>

#include "common/bounds.h"
#include "query/crash/function_roles.h"
#include "query/dump/addresses.h"
#include "query/dump/lost_vdso.h"
#include "query/dump/missing_rule.h"

/* What tells one frame from every other. */
struct frame_identity {
	uint64_t pc, position;
};

struct walk {
	struct walker *walker;
	struct stack *stack;
	struct symq_registers registers;
	struct address_cache cache;
	VECTOR(struct frame_identity) frames;
	unsigned switch_count;
	char *reason_to_guess; /* NULL as long as every frame is reliable */
	size_t first_guess;
};

static const char *symbol_of(const struct space_hit *hit)
{
	return has_one_build(hit) ? hit->location.symbol : NULL;
}

static bool is_outermost_by_name(const struct walk *walk, const struct space_hit *hit)
{
	return has_user_role(symbol_of(hit), STARTS_PROCESS) ||
	       (walk->registers.flags & SYMQ_PC_IS_RETURN && has_user_role(symbol_of(hit), STARTS_THREAD));
}

/* Takes the note over, and returns false. */
static bool stop(struct walk *walk, char *note)
{
	walk->stack->note = note;
	return false;
}

/* Returns false, like stop(). */
static bool finish(struct walk *walk)
{
	walk->stack->is_complete = true;
	return false;
}

static uint64_t stack_position(const struct walk *walk, const struct symq_registers *registers)
{
	const struct architecture *architecture = walk->walker->machine->architecture;

	if (register_is_known(registers, architecture->stack_pointer))
		return registers->values[architecture->stack_pointer];
	return register_is_known(registers, architecture->frame_pointer)
		       ? registers->values[architecture->frame_pointer]
		       : 0;
}

/* The walk may have repeated frames before the circle was seen. */
static void drop_repeated_frames(struct walk *walk, size_t period)
{
	const struct frame_identity *frames = walk->frames.items;

	for (size_t last = walk->frames.count - 1;
	     last >= period && memcmp(&frames[last], &frames[last - period], sizeof(*frames)) == 0; last--)
		location_deinit(&walk->stack->locations.items[--walk->stack->locations.count]);
}

/* A circle needs a step that does not move up the stack. Real stacks have few, so only those are looked for. */
static bool is_new_frame(struct walk *walk, struct frame_identity frame)
{
	if (!walk->frames.count || frame.position > vector_last(&walk->frames)->position)
		return true;
	for (size_t i = walk->frames.count; i--;)
		if (memcmp(&walk->frames.items[i], &frame, sizeof(frame)) == 0) {
			drop_repeated_frames(walk, walk->frames.count - i);
			return stop(walk, must_copy("the stack is damaged: its frames lead in a circle"));
		}
	return ++walk->switch_count <= MAX_STACK_SWITCHES ||
	       stop(walk,
		    must_format("the stack is damaged, or changes its place more than %u times, which is the limit",
				MAX_STACK_SWITCHES));
}

static bool record_frame(struct walk *walk)
{
	const struct symq_registers *registers = &walk->registers;
	struct frame_identity frame = { registers->pc, stack_position(walk, registers) };

	if (walk->frames.count == MAX_STACK_FRAMES)
		return stop(walk,
			    must_format("the stack has more than %u frames, which is the limit", MAX_STACK_FRAMES));
	if (walk->frames.count && walk->walker->frame_count >= MAX_DUMP_FRAMES)
		return stop(walk, must_format("the stacks together have more than %u frames, which is the limit",
					      MAX_DUMP_FRAMES));
	if (!is_new_frame(walk, frame))
		return false;
	walk->walker->frame_count++;
	vector_push(&walk->frames, frame);
	vector_push(&walk->stack->locations,
		    (struct location){ .kind = DUMP_ADDRESS,
				       .role = registers->flags & SYMQ_PC_IS_RETURN ? ROLE_RETURN : ROLE_PC,
				       .text = must_format("0x%" PRIx64, registers->pc),
				       .address = registers->pc,
				       .state = frame_state_create(registers),
				       .has_address = true,
				       .is_unreliable = walk->reason_to_guess });
	return true;
}

/* The last frame is a signal trampoline or the start of a coroutine: it is returned to, but has made no call. */
static void mark_landing(struct walk *walk)
{
	struct location *location = vector_last(&walk->stack->locations);

	if (location->role == ROLE_RETURN && !walk->walker->is_kernel)
		location->role = ROLE_LANDING;
}

/* The last frame's CFA follows from the stack pointer that it was called with. */
static void record_cfa(const struct walk *walk, const struct symq_registers *caller)
{
	const struct architecture *architecture = walk->walker->machine->architecture;

	if (caller->flags & SYMQ_PC_IS_RETURN && register_is_known(caller, architecture->stack_pointer))
		vector_last(&walk->stack->locations)->state->cfa =
			caller->values[architecture->stack_pointer] + architecture->cfa_offset;
}

/* A call through a bad pointer has left its return address, and nothing else has run. */
static bool step_from_bad_address(struct walk *walk)
{
	struct symq_registers caller = walk->registers;

	if (unwind_at_entry(walk->walker->machine, &caller) != STEP_DONE)
		return stop(walk, must_format("there is no code at 0x%" PRIx64 ", and %s", walk->registers.pc,
					      error_message()));
	if (follows_call(&walk->cache, &caller) == VERDICT_CONTRADICTS)
		return stop(walk, must_format("there is no code at 0x%" PRIx64
					      ", and no call led there: the stack may be overwritten",
					      walk->registers.pc));
	walk->registers = caller;
	return true;
}

/*
 * A leaf such as strlen() makes no frame, so the frame pointer would skip its caller. A link register that points into
 * the function itself is left over from a call that it made.
 */
static bool guess_leaf(struct walk *walk, const struct space_hit *hit, struct symq_registers *caller)
{
	struct space_hit other;

	return !(caller->flags & SYMQ_PC_IS_RETURN) && hit->mapping &&
	       unwind_at_entry(walk->walker->machine, caller) == STEP_DONE &&
	       follows_call(&walk->cache, caller) == VERDICT_FITS &&
	       find_address(&walk->cache, frame_address(caller), &other) && other.mapping &&
	       (other.mapping->image != hit->mapping->image || symbol_of(&other) != symbol_of(hit));
}

static bool guess_by_frame_pointer(struct walk *walk, struct symq_registers *caller)
{
	*caller = walk->registers;
	return unwind_by_frame_pointer(walk->walker->machine, caller) == STEP_DONE &&
	       follows_call(&walk->cache, caller) != VERDICT_CONTRADICTS;
}

/* Takes the reason over. The frames after the present one are unreliable. */
static void begin_guessing(struct walk *walk, char *reason)
{
	if (walk->reason_to_guess) {
		free(reason);
		return;
	}
	walk->reason_to_guess = reason;
	walk->first_guess = walk->stack->locations.count;
}

/* Takes the reason over. */
static bool guess(struct walk *walk, const struct space_hit *hit, char *reason)
{
	struct symq_registers caller = walk->registers;

	if (!guess_leaf(walk, hit, &caller) && !guess_by_frame_pointer(walk, &caller))
		return stop(walk, reason);
	begin_guessing(walk, reason);
	walk->registers = caller;
	return true;
}

static bool accept_caller(struct walk *walk, const struct space_hit *hit, const struct symq_registers *caller)
{
	bool is_return = caller->flags & SYMQ_PC_IS_RETURN;

	record_cfa(walk, caller);
	if (!is_return)
		mark_landing(walk);
	if (is_return && is_outermost_by_name(walk, hit) && !lies_in_code(&walk->cache, caller))
		return finish(walk);
	if (is_return && !caller->pc)
		return stop(walk, must_copy("the next return address is 0: the stack is overwritten, or starts here "
					    "without a rule that says so"));
	/* A kernel's generated code lies in no image. */
	if (is_return && !walk->walker->is_kernel && !lies_in_code(&walk->cache, caller))
		return stop(
			walk,
			must_format("the stack is overwritten: there is no code at the next return address, 0x%" PRIx64,
				    caller->pc));
	walk->registers = *caller;
	return true;
}

/* Go's runtime turns a fault into a call from the instruction that faulted. */
static bool is_called_by_fault(struct walk *walk)
{
	struct space_hit hit;

	return !walk->walker->is_kernel && walk->frames.count > 1 &&
	       find_address(&walk->cache, walk->frames.items[walk->frames.count - 2].pc - 1, &hit) &&
	       has_user_role(symbol_of(&hit), INTERRUPTS_CALLER);
}

/* A frame that was stopped may have hidden its own caller, and so is no evidence. */
static bool calls_another(const struct walk *walk, const struct location *frame)
{
	const struct walker *walker = walk->walker;

	return walker->calls_another && frame > walk->stack->locations.items && frame[-1].role == ROLE_RETURN &&
	       walker->calls_another(walker->context, frame->address, frame[-1].address);
}

/* The last frame is unreliable too. Takes the reason over. */
static void distrust_frame(struct walk *walk, char *reason)
{
	vector_last(&walk->stack->locations)->is_unreliable = true;
	begin_guessing(walk, reason);
	walk->first_guess--;
}

/* For the last frame, if it is returned to. False once the walk has ended. */
static bool check_return(struct walk *walk)
{
	struct location *frame = vector_last(&walk->stack->locations);
	enum return_site site = judge_frame(&walk->cache, &walk->registers);

	if (site == RETURN_TO_STACK_START ||
	    (!walk->walker->is_kernel &&
	     has_user_role(symbol_starting_at(&walk->cache, frame->address), IS_RETURNED_TO))) {
		mark_landing(walk);
		return finish(walk);
	}
	if (site == RETURN_AFTER_CALL && !walk->reason_to_guess && calls_another(walk, frame))
		distrust_frame(walk, must_format("no call to the frame above precedes the return address 0x%" PRIx64
						 ": the stack is overwritten",
						 frame->address));
	if (site < RETURN_TO_FUNCTION_START || walk->reason_to_guess)
		return true;
	if (is_called_by_fault(walk)) {
		frame->role = ROLE_PC;
		frame->state->flags = walk->registers.flags = 0;
		return true;
	}
	frame->state->follows_no_call = true;
	distrust_frame(walk,
		       must_format("no call precedes the return address 0x%" PRIx64 ": %sthe stack is overwritten",
				   frame->address, walk->walker->is_kernel ? "" : "a coroutine starts there, or "));
	return true;
}

/*
 * Assembly that knows its callee may keep its return address in a scratch register, as glibc's rawmemchr() does on
 * AArch64. A step leaves the values of the registers that it marks as unknown.
 */
static enum step_result step_by_index(struct walk *walk, const struct space_hit *hit, struct symq_registers *caller)
{
	const struct machine *machine = walk->walker->machine;
	const struct architecture *architecture = machine->architecture;
	const location_list *frames = &walk->stack->locations;

	if (frames->count > 1 && !walk->reason_to_guess)
		caller->known |= frames->items[frames->count - 2].state->known & ~architecture->callee_saved &
				 ~register_bit(architecture->link_register);
	return unwind_by_index(machine, hit->placement->target->index, hit->key, caller);
}

/* False once the walk has ended. */
static bool step(struct walk *walk)
{
	const struct walker *walker = walk->walker;
	struct symq_registers caller = walk->registers;
	bool is_return = caller.flags & SYMQ_PC_IS_RETURN;
	const char *landing = walker->is_kernel ? NULL : symbol_starting_at(&walk->cache, caller.pc);
	enum step_result result = STEP_NO_RULE;
	struct space_hit hit;

	if (!find_address(&walk->cache, frame_address(&caller), &hit))
		return stop(walk, must_copy(error_message()));
	if (!is_return && !is_code(&walk->cache, caller.pc))
		return step_from_bad_address(walk);
	if (!walker->is_kernel)
		result = unwind_signal_trampoline(walker->machine, landing, &caller);
	if (result == STEP_NO_RULE && is_return && walk->frames.count > 1)
		result = unwind_lost_trampoline(&walk->cache, walk->frames.items[walk->frames.count - 2].pc, &caller);
	if (result == STEP_NO_RULE && has_one_build(&hit))
		result = step_by_index(walk, &hit, &caller);
	if (result == STEP_DONE)
		return accept_caller(walk, &hit, &caller);
	if (result == STEP_OUTERMOST || (result == STEP_NO_RULE && is_outermost_by_name(walk, &hit)))
		return finish(walk);
	if (result == STEP_NO_RULE)
		return guess(walk, &hit, explain_missing_rule(walker->space, caller.pc, &hit));
	/* A guess recovers too few registers for some rules. */
	if (result == STEP_FAILED && walk->reason_to_guess)
		return guess(walk, &hit, must_copy(error_message()));
	return stop(walk, must_copy(error_message()));
}

/* Records the present frame and moves to its caller. False once the walk has ended. */
static bool walk_one_frame(struct walk *walk)
{
	const struct walker *walker = walk->walker;
	void *context = walker->context;

	if (walker->before_frame)
		walker->before_frame(context, &walk->registers);
	if (!record_frame(walk) || (walk->registers.flags & SYMQ_PC_IS_RETURN && !check_return(walk)))
		return false;

	enum hook_result result =
		walker->before_step ? walker->before_step(context, &walk->registers, walk->stack) : HOOK_PASS;

	if (result == HOOK_STEPPED)
		record_cfa(walk, &walk->registers);
	return result == HOOK_PASS ? step(walk) : result == HOOK_STEPPED;
}

static void note_guesses(struct walk *walk)
{
	struct stack *stack = walk->stack;
	auto_free char *ending = stack->note;
	bool ends_otherwise = ending && !equal(ending, walk->reason_to_guess);
	size_t count = stack->locations.count - min_u64(walk->first_guess, stack->locations.count);

	stack->is_complete = false;
	if (!count) {
		stack->note = must_copy(walk->reason_to_guess);
		return;
	}
	stack->note = must_format("%s; the last %zu frame%s guessed%s%s", walk->reason_to_guess, count,
				  count == 1 ? " is" : "s are", ends_otherwise ? "; then " : "",
				  ends_otherwise ? ending : "");
}

void walk_stack(struct walker *walker, struct symq_registers registers, struct stack *stack)
{
	struct walk walk = { walker, stack, registers, { walker } };

	while (walk_one_frame(&walk))
		continue;
	if (walk.reason_to_guess)
		note_guesses(&walk);
	free(walk.reason_to_guess);
	vector_free(&walk.frames);
}
