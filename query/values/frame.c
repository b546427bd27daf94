#include "query/values/frame.h"

#include <dwarf.h>

#include "query/output/details.h"

/* At so many places in a function, its rule for the CFA is looked up. */
#define RULE_SAMPLES 64

static void add_index(struct scene *scene, const struct symq_index *index)
{
	for (size_t i = 0; i < scene->index_count; i++)
		if (scene->indexes[i] == index)
			return;
	if (index && scene->index_count < MAX_SCENE_INDEXES)
		scene->indexes[scene->index_count++] = index;
}

struct scene scene_of(const struct crash *crash, const struct machine *memory, struct symq_space *space)
{
	struct scene scene = { crash, memory ? *memory : (struct machine){ architecture_named(crash->arch) }, space };

	vector_each (stack, &crash->stacks)
		vector_each (location, &stack->locations)
			if (location->resolution->answers.list.count == 1 && any_found(&location->resolution->answers))
				add_index(&scene, location->resolution->answers.list.items->target->index);
	return scene;
}

bool has_logged_registers(const struct stack *stack, const struct location *location)
{
	return stack->is_crashed && location == stack->locations.items && !location->resolution->is_return &&
	       !location->is_moved_back && (location->role == ROLE_PC || location->role == ROLE_WARNING);
}

void add_logged_registers(const struct scene *scene, struct symq_registers *registers)
{
	vector_each (logged, &scene->crash->registers)
		for (unsigned number = 0; number < REGISTER_COUNT; number++)
			if (equal(logged->name, or_empty(scene->machine.architecture->register_names[number])))
				register_set(registers, number, logged->value);
}

static bool take_logged_registers(struct value_frame *frame)
{
	const struct location *location = frame->location;

	frame->registers = (struct symq_registers){ .pc = location->address };
	if (has_logged_registers(frame->stack, location))
		add_logged_registers(frame->scene, &frame->registers);
	return frame->registers.known;
}

static bool find_cfa_clause(const struct symq_index *index, uint64_t key, struct unwind_clause *clause)
{
	struct unwind_rule rule;

	if (index_unwind_rule(index, key, &rule) != SYMQ_FOUND || !rule.count || rule.is_signal_frame)
		return false;
	*clause = rule.clauses[0];
	return clause->target == UNWIND_CFA;
}

uint64_t cfa_by_rule(const struct symq_index *index, uint64_t key, const struct architecture *architecture,
		     const struct symq_registers *registers)
{
	struct unwind_clause clause;

	if (!find_cfa_clause(index, key, &clause) || clause.kind != CLAUSE_IS_SUM ||
	    !register_is_known(registers, clause.base))
		return 0;
	return (registers->values[clause.base] + (uint64_t)(int64_t)clause.offset) & address_mask(architecture);
}

static bool is_same_clause(const struct unwind_clause *first, const struct unwind_clause *second)
{
	return first->kind == second->kind && first->base == second->base && first->offset == second->offset;
}

/* How the function's body finds the CFA: by the clause that holds the longest, once it has made a frame. */
static struct unwind_clause cfa_clause_of_body(const struct value_frame *frame)
{
	const struct symq_location *location = &frame->answer->location;
	uint64_t step = location->size / RULE_SAMPLES + 1;
	struct unwind_rule entry;

	rule_at_entry(frame->scene->machine.architecture, &entry);

	struct unwind_clause body = entry.clauses[0];
	struct unwind_clause previous = body;
	struct unwind_clause clause;

	for (uint64_t i = 0, run = 0, longest = 0; i < location->size / step; i++) {
		if (!find_cfa_clause(frame->function.index, frame->key - location->offset + i * step, &clause))
			continue;
		run = is_same_clause(&clause, &previous) ? run + 1 : 1;
		previous = clause;
		if (run > longest && !is_same_clause(&clause, entry.clauses)) {
			longest = run;
			body = clause;
		}
	}
	return body;
}

/*
 * Compilers place variables by the stack or frame pointer as the function's body has it. Before the frame is made,
 * once it is being taken down, and while arguments are pushed, those registers would lead to other bytes.
 */
static uint64_t find_misleading_registers(const struct value_frame *frame)
{
	const struct architecture *architecture = frame->scene->machine.architecture;
	const struct expression *base = &frame->variables.frame_base;
	bool is_based_on_register = base->size == 1 && *base->bytes != DW_OP_call_frame_cfa;
	struct unwind_clause here;

	if ((frame->answer->is_return && !is_based_on_register) ||
	    !find_cfa_clause(frame->function.index, frame->key, &here) ||
	    (here.kind == CLAUSE_IS_SUM && here.base == architecture->frame_pointer))
		return 0;

	struct unwind_clause body = cfa_clause_of_body(frame);
	uint64_t stack_pointer = register_bit(architecture->stack_pointer);

	if (is_same_clause(&here, &body))
		return 0;
	if (body.kind != CLAUSE_IS_SUM || body.base != architecture->stack_pointer)
		return stack_pointer | register_bit(architecture->frame_pointer);
	return is_based_on_register ? stack_pointer : 0;
}

static enum symq_status open_frame(const struct scene *scene, const struct stack *stack,
				   const struct location *location, bool lists_variables, struct value_frame *frame)
{
	const struct resolution *resolution = location->resolution;
	const struct answer *answer = resolution->answers.list.items;
	const struct architecture *architecture = scene->machine.architecture;
	uint64_t key;

	if (resolution->answers.list.count != 1 || resolution->error || answer->mismatch || location->is_unreliable ||
	    resolution->is_beyond_checked_code || location->role == ROLE_LANDING ||
	    !location_has_frames(&answer->location) || !architecture ||
	    !equal(index_text(answer->target->index, OBJECT_ARCH), architecture->name))
		return SYMQ_ABSENT;
	if (!location_key(answer->target->index, &answer->location, &key))
		return SYMQ_ERROR;

	/* A recursion has the same variables in frame after frame. */
	bool is_same_place = frame->answer && frame->function.index == answer->target->index && frame->key == key &&
			     frame->answer->is_return == answer->is_return;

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
		if (!lists_variables)
			frame->variables.frame_base = frame_base_at(&frame->function, key);
		else if (!variables_at(&frame->function, key, &frame->variables))
			return SYMQ_ERROR;
	}
	frame->answer = answer;
	frame->cfa = (location->state ? location->state->cfa : 0)
			     ?: cfa_by_rule(frame->function.index, key, architecture, &frame->registers);
	if (!is_same_place)
		frame->misleading_registers = find_misleading_registers(frame);
	frame->registers.known &= ~frame->misleading_registers;
	return SYMQ_FOUND;
}

enum symq_status open_value_frame(const struct scene *scene, const struct stack *stack, const struct location *location,
				  struct value_frame *frame)
{
	return open_frame(scene, stack, location, true, frame);
}

bool open_calling_frame(const struct value_frame *callee, struct value_frame *caller)
{
	const struct location *outer = callee->location + 1;

	*caller = (struct value_frame){ 0 };
	return callee->location->state && outer <= vector_last(&callee->stack->locations) &&
	       outer->role == ROLE_RETURN &&
	       open_frame(callee->scene, callee->stack, outer, false, caller) == SYMQ_FOUND;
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

enum absence runtime_address(const struct value_frame *frame, uint64_t *address)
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
