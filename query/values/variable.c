/* Finds a variable in its frame, or by what its callers have passed. */
#include <dwarf.h>

#include "query/lib/cold/tail_path.h"
#include "query/values/frame.h"

/* For one variable. A recursion may pass an argument on through any number of frames. */
#define MAX_CALLERS_ASKED 64
#define MAX_PROLOGUE_SIZE 256

/* The evaluation of one variable, which may go on in the frames of its callers. */
struct question {
	const struct value_frame *frame;
	unsigned *callers_left;
	bool is_for_frame_base;
	/* Where it is evaluated at a tail call that the frame's own call has led to: the calls up to that. */
	const struct indexed_call *calls;
	size_t tail_call_count;
};

static enum absence answer_question(void *context, enum frame_fact fact, struct expression operand, uint64_t *value);

/* A function that made a tail call has left neither registers nor a frame. */
static enum absence evaluate_in(struct question question, struct expression expression, uint64_t *value)
{
	static const struct symq_registers none;
	const struct value_frame *frame = question.frame;
	struct evaluator evaluator = { &frame->scene->machine, question.tail_call_count ? &none : &frame->registers,
				       answer_question, &question };

	return evaluate_number(&evaluator, expression, value);
}

/* Fills `calls` with the caller's call and the tail calls after it, and counts those. False unless all are proven. */
static bool prove_calls(struct question caller, const struct value_frame *callee, struct indexed_call *calls,
			size_t *count)
{
	const struct scene *scene = callee->scene;
	index_list others = { (const struct symq_index **)scene->indexes, scene->index_count };
	struct indexed_function entered = { callee->function.index, callee->function.entry };
	struct function_record between;
	struct tail_path path;
	uint64_t target;

	*count = 0;
	calls->index = caller.frame->function.index;
	if (find_call(&caller.frame->function, caller.frame->key + 1, &calls->call) != SYMQ_FOUND ||
	    may_reenter_by_tail_calls(&callee->function, &others))
		return false;
	if (calls->call.target_kind == TARGET_COMPUTED)
		return !evaluate_in(caller, calls->call.target_expression, &target) &&
		       !runtime_address(callee, &entered.entry) && target == entered.entry;
	if (find_tail_path(calls, entered, &others, &path) != SYMQ_FOUND || !path.is_only_path)
		return false;
	for (const struct indexed_call *call = path.calls; call < path.calls + path.count; call++) {
		if (find_function_record(call->index, call->call.key, &between) != SYMQ_FOUND ||
		    may_reenter_by_tail_calls(&between, &others))
			return false;
		calls[++*count] = *call;
	}
	return true;
}

static enum absence entry_value(const struct question *question, struct expression place, uint64_t *value)
{
	const struct value_frame *frame = question->frame;
	struct value_frame caller;
	struct indexed_call calls[MAX_TAIL_CALLS + 1];
	struct question next = { &caller, question->callers_left, .calls = calls };

	if (!*question->callers_left)
		return OPTIMIZED_OUT;
	--*question->callers_left;
	if (question->tail_call_count) {
		next = *question;
		next.tail_call_count--;
	} else if (!open_calling_frame(frame, &caller) || !prove_calls(next, frame, calls, &next.tail_call_count)) {
		return OPTIMIZED_OUT;
	}
	return evaluate_in(next, call_argument(&next.calls[next.tail_call_count].call, place), value);
}

static enum absence answer_question(void *context, enum frame_fact fact, struct expression operand, uint64_t *value)
{
	const struct question *question = context;
	const struct value_frame *frame = question->frame;

	if (fact == FRAME_ENTRY_VALUE)
		return entry_value(question, operand, value);
	if (question->tail_call_count &&
	    (fact != FRAME_ADDRESS || question->calls[question->tail_call_count].index != frame->function.index))
		return OPTIMIZED_OUT;
	if (fact == FRAME_CFA) {
		*value = frame->cfa;
		return frame->cfa ? PRESENT : NOT_SAVED;
	}
	if (fact == FRAME_BASE && question->is_for_frame_base)
		return NOT_COMPUTED;
	if (fact == FRAME_BASE)
		return evaluate_in((struct question){ frame, question->callers_left, true },
				   frame->variables.frame_base, value);
	/* A linker leaves 0 for what it has discarded. */
	if (!*value && index_kind(frame->function.index) != KIND_KERNEL)
		return OPTIMIZED_OUT;
	*value += frame->function.shift;
	return runtime_address(frame, value);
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

/* A function that aligns its frame may reach it through any register that its calls preserve. */
static bool is_in_frame(const struct value_frame *frame, struct expression place)
{
	const struct architecture *architecture = frame->scene->machine.architecture;
	unsigned opcode = place.size ? *place.bytes : DW_OP_nop;
	uint64_t bases = architecture->callee_saved | register_bit(architecture->stack_pointer);

	return opcode == DW_OP_fbreg ||
	       (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31 && bases & register_bit(opcode - DW_OP_breg0));
}

/* Such an argument is there from the start, but only the CFA is sure to lead to it. */
static bool is_passed_on_stack(const struct value_frame *frame, struct expression expression, const struct place *place)
{
	const struct expression *base = &frame->variables.frame_base;
	struct cursor code = cursor_over(expression.bytes, expression.size, false);
	bool is_from_base = cursor_byte(&code) == DW_OP_fbreg;

	cursor_sleb128(&code);
	return is_from_base && !cursor_left(&code) && base->size == 1 && *base->bytes == DW_OP_call_frame_cfa &&
	       place->pieces->kind == PIECE_MEMORY && place->pieces->number >= frame->cfa;
}

static bool lacks_register(const struct place *place)
{
	for (unsigned i = 0; i < place->count; i++)
		if (place->pieces[i].absence == NOT_SAVED)
			return true;
	return false;
}

/* clang leaves a variable in the register that passes it until the call returns. The call may say what that held. */
static void add_passed_registers(struct question question, struct symq_registers *registers)
{
	const struct value_frame *frame = question.frame;
	struct described_call call;
	uint64_t value;

	if (find_call(&frame->function, frame->key + 1, &call) != SYMQ_FOUND)
		return;
	for (unsigned number = 0; number <= DW_OP_reg31 - DW_OP_reg0; number++) {
		struct expression passed =
			call_argument(&call, (struct expression){ &(uint8_t){ (uint8_t)(DW_OP_reg0 + number) }, 1 });

		if (passed.size && !register_is_known(registers, number) && !evaluate_in(question, passed, &value))
			register_set(registers, number, value);
	}
}

void find_variable(const struct value_frame *frame, const struct variable *variable, struct place *place)
{
	unsigned callers_left = MAX_CALLERS_ASKED;
	struct question question = { frame, &callers_left };
	struct symq_registers registers = frame->registers;
	struct evaluator evaluator = { &frame->scene->machine, &registers, answer_question, &question,
				       frame->location->state ? frame->location->state->vectors : NULL };

	evaluate_place(&evaluator, variable->place, place);
	if (frame->answer->is_return && lacks_register(place)) {
		add_passed_registers(question, &registers);
		evaluate_place(&evaluator, variable->place, place);
	}
	if (is_in_frame(frame, variable->place) && is_in_prologue(frame) &&
	    !is_passed_on_stack(frame, variable->place, place))
		place_set_absent(place, NOT_YET_STORED);
}
