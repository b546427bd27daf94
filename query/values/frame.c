#include "query/values/frame.h"

#include <dwarf.h>

#include "query/lib/cold/calls.h"
#include "query/output/details.h"
#include "query/values/entry.h"

/* How many callers may be asked for one variable. An expression may ask for several values, and each of those too. */
#define MAX_CALLERS_ASKED 64
#define MAX_PROLOGUE_SIZE 256

struct scene scene_of(const struct crash *crash, const struct machine *memory, struct symq_space *space)
{
	return (struct scene){ crash, memory ? *memory : (struct machine){ architecture_named(crash->arch) }, space };
}

/* A log has the registers of the place that faulted. */
static bool take_logged_registers(struct value_frame *frame)
{
	const struct architecture *architecture = frame->scene->machine.architecture;
	const struct location *location = frame->location;

	frame->registers = (struct symq_registers){ .pc = location->address };
	if (!frame->stack->is_crashed || location != frame->stack->locations.items || location->resolution->is_return ||
	    location->is_moved_back || (location->role != ROLE_PC && location->role != ROLE_WARNING))
		return false;
	vector_each (logged, &frame->scene->crash->registers)
		for (unsigned number = 0; number < REGISTER_COUNT; number++)
			if (architecture->register_names[number] &&
			    equal(logged->name, architecture->register_names[number]))
				register_set(&frame->registers, number, logged->value);
	return frame->registers.known;
}

/* Where the walk has made no step from the frame, its rule may still tell. */
static uint64_t cfa_by_rule(const struct value_frame *frame)
{
	struct unwind_rule rule;

	if (index_unwind_rule(frame->function.index, frame->key, &rule) != SYMQ_FOUND || !rule.count ||
	    rule.is_signal_frame)
		return 0;

	const struct unwind_clause *clause = rule.clauses;

	if (clause->target != UNWIND_CFA || clause->kind != CLAUSE_IS_SUM ||
	    !register_is_known(&frame->registers, clause->base))
		return 0;
	return (frame->registers.values[clause->base] + (uint64_t)(int64_t)clause->offset) &
	       address_mask(frame->scene->machine.architecture);
}

enum symq_status open_value_frame(const struct scene *scene, const struct stack *stack, const struct location *location,
				  struct value_frame *frame)
{
	const struct resolution *resolution = location->resolution;
	const struct answer *answer = resolution->answers.list.items;
	const struct architecture *architecture = scene->machine.architecture;
	uint64_t key;

	if (resolution->answers.list.count != 1 || resolution->error || answer->mismatch || location->is_unreliable ||
	    resolution->is_past_evidence || location->role == ROLE_LANDING || !location_has_frames(&answer->location) ||
	    !architecture || !equal(index_text(answer->target->index, OBJECT_ARCH), architecture->name))
		return SYMQ_ABSENT;
	if (!location_key(answer->target->index, &answer->location, &key))
		return SYMQ_ERROR;

	/* A recursion has the same variables in frame after frame. */
	bool is_same_place = frame->answer && frame->function.index == answer->target->index && frame->key == key;

	frame->scene = scene;
	frame->stack = stack;
	frame->location = location;
	frame->key = key;
	frame->answer = NULL;
	if (location->state)
		frame->registers = frame_registers(location->state);
	else if (!take_logged_registers(frame))
		return SYMQ_ABSENT;
	if (!is_same_place) {
		enum symq_status status = is_shared_code(answer)
						  ? SYMQ_ABSENT
						  : find_function_record(answer->target->index, key, &frame->function);

		if (status != SYMQ_FOUND)
			return status;
		if (!variables_at(&frame->function, key, &frame->variables))
			return SYMQ_ERROR;
	}
	frame->answer = answer;
	frame->cfa = (location->state ? location->state->cfa : 0) ?: cfa_by_rule(frame);
	return SYMQ_FOUND;
}

/* A module's sections are placed one by one. */
static enum absence place_in_module(const struct value_frame *frame, uint64_t *address)
{
	const struct symq_index *index = frame->function.index;
	struct symq_location location;
	struct space_hit hit;

	if (!frame->scene->space || !frame->location->has_address ||
	    space_find(frame->scene->space, frame->location->address - frame->answer->is_return, &hit) != SYMQ_FOUND)
		return NOT_IN_MEMORY;

	enum symq_status status = lookup_key(index, *address, &location);

	if (status != SYMQ_FOUND && status != SYMQ_GAP)
		return NOT_COMPUTED;
	vector_each (placement, &hit.mapping->image->placements)
		if (placement->target == frame->answer->target && placement->section == location_section(&location)) {
			*address = placement->bias + location.section_offset;
			return PRESENT;
		}
	return NOT_IN_MEMORY;
}

static enum absence runtime_address(const struct value_frame *frame, uint64_t *address)
{
	const struct symq_index *index = frame->function.index;

	if (!index_is_linked(index))
		return place_in_module(frame, address);
	/* An x86-64 kernel's per-CPU variables count from 0, and do not move with it. */
	if (index_kind(index) == KIND_KERNEL && *address <= UINT32_MAX && frame->key > UINT32_MAX)
		return PRESENT;
	if (!frame->location->has_address)
		return NOT_IN_MEMORY;
	*address += frame->location->address - shown_address(frame->answer);
	return PRESENT;
}

/* The evaluation of one variable, which may go on in the frames of its callers. */
struct question {
	const struct value_frame *frame;
	unsigned *callers_left;
	bool is_for_frame_base;
};

static enum absence answer_question(void *context, enum frame_fact fact, struct expression operand, uint64_t *value);

static enum absence evaluate_in(struct question question, struct expression expression, uint64_t *value)
{
	const struct value_frame *frame = question.frame;

	return evaluate_number(
		&(struct evaluator){ &frame->scene->machine, &frame->registers, answer_question, &question },
		expression, value);
}

/* Whether the call went straight to the frame's function, with no tail call between. */
static bool calls_directly(struct question caller, const struct described_call *call, const struct value_frame *callee)
{
	uint64_t entry = callee->function.entry;
	uint64_t target;

	if (call->target_kind != TARGET_COMPUTED)
		return is_call_of(caller.frame->function.index, call, &callee->function);
	return !evaluate_in(caller, call->target_expression, &target) && !runtime_address(callee, &entry) &&
	       target == entry;
}

static enum absence entry_value(const struct question *question, struct expression place, uint64_t *value)
{
	const struct value_frame *frame = question->frame;
	const struct location *outer = frame->location + 1;
	CLEANUP(value_frame_deinit) struct value_frame caller = { 0 };
	struct question next = { &caller, question->callers_left };
	struct described_call call;

	if (!frame->location->state || outer > vector_last(&frame->stack->locations) || outer->role != ROLE_RETURN ||
	    !*question->callers_left)
		return OPTIMIZED_OUT;
	--*question->callers_left;
	if (open_value_frame(frame->scene, frame->stack, outer, &caller) != SYMQ_FOUND ||
	    find_call(&caller.function, caller.key + 1, &call) != SYMQ_FOUND || !calls_directly(next, &call, frame) ||
	    may_reenter_by_tail_calls(&frame->function))
		return OPTIMIZED_OUT;
	return evaluate_in(next, call_argument(&call, place), value);
}

static enum absence answer_question(void *context, enum frame_fact fact, struct expression operand, uint64_t *value)
{
	const struct question *question = context;
	const struct value_frame *frame = question->frame;

	switch (fact) {
	case FRAME_CFA:
		*value = frame->cfa;
		return frame->cfa ? PRESENT : NOT_SAVED;
	case FRAME_BASE:
		if (question->is_for_frame_base)
			return NOT_COMPUTED;
		return evaluate_in((struct question){ frame, question->callers_left, true },
				   frame->variables.frame_base, value);
	case FRAME_ADDRESS:
		/* A linker leaves 0 for what it has discarded. */
		if (!*value && index_kind(frame->function.index) != KIND_KERNEL)
			return OPTIMIZED_OUT;
		*value += frame->function.shift;
		return runtime_address(frame, value);
	default:
		return entry_value(question, operand, value);
	}
}

static bool outermost_frame(const struct symq_index *index, uint64_t key, struct symq_frame *frame)
{
	struct symq_location location;

	return lookup_key(index, key, &location) != SYMQ_ERROR &&
	       symq_next_frame(index, &location, frame) == SYMQ_FOUND && !frame->inlined;
}

/* A compiler gives a variable in the frame one place for the whole function, though a prologue has yet to make it. */
static bool is_in_prologue(const struct value_frame *frame)
{
	struct symq_frame first;
	struct symq_frame here;

	return !frame->answer->is_return && frame->key - frame->function.entry < MAX_PROLOGUE_SIZE &&
	       outermost_frame(frame->function.index, frame->function.entry, &first) &&
	       outermost_frame(frame->function.index, frame->key, &here) && first.line == here.line &&
	       first.column == here.column;
}

void find_variable(const struct value_frame *frame, const struct variable *variable, struct place *place)
{
	unsigned callers_left = MAX_CALLERS_ASKED;
	struct question question = { frame, &callers_left };
	const struct expression *base = &frame->variables.frame_base;

	evaluate_place(&(struct evaluator){ &frame->scene->machine, &frame->registers, answer_question, &question },
		       variable->place, place);
	if (!variable->place.size || *variable->place.bytes != DW_OP_fbreg || !is_in_prologue(frame))
		return;
	/* Only what the caller has put on the stack is there, and only the CFA is sure to lead to it. */
	if (base->size != 1 || *base->bytes != DW_OP_call_frame_cfa || place->pieces->kind != PIECE_MEMORY ||
	    place->pieces->number < frame->cfa)
		place_set_absent(place, NOT_YET_STORED);
}
