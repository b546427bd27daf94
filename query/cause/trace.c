#include "query/cause/trace.h"

#include "query/cause/site.h"
#include "query/lib/cold/globals.h"
#include "query/values/value.h"

/* Each step may ask about two registers, so the questions are counted. */
#define MAX_QUESTIONS 256
#define MAX_STEPS_BACK 64
#define NO_STEP SIZE_MAX

struct tracer {
	const struct fault *fault;
	const struct code *code;
	unsigned questions_left;
	bool is_off_path; /* the step may not have run before the fault, so the registers say nothing of it */
};

/* How an access's address differs from the register that is being traced. */
struct reach {
	uint64_t offset, size;
	uint64_t address; /* of the access */
	bool has_address;
	bool is_indexed, has_unknown_index;
	bool is_moved; /* through other registers, any of which a loop may have advanced */
};

static uint64_t key_of(const struct tracer *tracer, size_t step)
{
	return tracer->code->steps.items[step].address - tracer->fault->bias;
}

static uint32_t line_of(const struct tracer *tracer, size_t step)
{
	const struct symq_index *index = tracer->fault->index;
	struct symq_location location;
	struct symq_frame frame;

	return index && lookup_key(index, key_of(tracer, step), &location) == SYMQ_FOUND &&
			       symq_next_frame(index, &location, &frame) == SYMQ_FOUND
		       ? frame.line
		       : 0;
}

/*
 * Whether control can get to step `last` other than through step `first`. Where only some of the code is known, a
 * branch that leaves it may come back, as one arm of `a ? b : c` does; that is believed of a branch on the same source
 * line.
 */
static bool may_be_joined(const struct tracer *tracer, size_t first, size_t last)
{
	const struct step *steps = tracer->code->steps.items;
	uint64_t end = vector_last(&tracer->code->steps)->address;

	for (size_t i = 0; i < tracer->code->steps.count; i++) {
		const struct step *step = &steps[i];
		bool is_between = i > first && i < last;

		if (step->kind == STEP_JUMP && is_between)
			return true;
		if (!step->has_target || step->kind == STEP_CALL || is_between)
			continue;
		if (step->target > steps[first].address && step->target <= steps[last].address)
			return true;
		if (!tracer->code->is_whole && step->kind == STEP_BRANCH && i < first && step->target > end &&
		    line_of(tracer, i) == line_of(tracer, first))
			return true;
	}
	return false;
}

/* The step that gave the register the value that it has just before another. */
static size_t find_writer(const struct tracer *tracer, size_t step, unsigned number)
{
	for (size_t i = step; i-- && step - i <= MAX_STEPS_BACK;)
		if (tracer->code->steps.items[i].written & register_bit(number))
			return may_be_joined(tracer, i, step) ? NO_STEP : i;
	return NO_STEP;
}

static bool find_value(struct tracer *tracer, size_t step, unsigned number, uint64_t *value);

// NOLINTNEXTLINE(misc-no-recursion): MAX_QUESTIONS
static bool find_index(struct tracer *tracer, size_t step, const struct sum *sum, uint64_t *offset)
{
	*offset = 0;
	if (sum->index == REGISTER_NONE)
		return true;
	if (!sum->scale || !find_value(tracer, step, sum->index, offset))
		return false;
	*offset = sign_extend(*offset, sum->index_bits) * sum->scale;
	return true;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_QUESTIONS
static bool find_sum(struct tracer *tracer, size_t step, uint64_t *address)
{
	const struct sum *sum = &tracer->code->steps.items[step].sum;
	uint64_t base = 0;

	if ((sum->is_relative && !tracer->fault->has_bias) || !find_index(tracer, step, sum, address) ||
	    (sum->base != REGISTER_NONE && !find_value(tracer, step, sum->base, &base)))
		return false;
	*address += base + sum->displacement;
	return true;
}

/* Of the word that a load has put into the register, from the load's own address. */
static uint64_t offset_of_result(const struct step *load, unsigned number)
{
	return number == load->results[1] ? load->access_size : 0;
}

/* Whether a branch between two steps may pass over, or repeat, others between them. */
static bool has_inner_branch(const struct step *steps, size_t first, size_t last)
{
	for (size_t i = first; i < last; i++)
		if (steps[i].kind == STEP_BRANCH && steps[i].target > steps[first].address &&
		    steps[i].target <= steps[last].address)
			return true;
	return false;
}

static bool is_result(const struct step *step, unsigned number)
{
	return number == step->results[0] || number == step->results[1];
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_QUESTIONS
static bool find_value(struct tracer *tracer, size_t step, unsigned number, uint64_t *value)
{
	const struct fault *fault = tracer->fault;
	const struct step *steps = tracer->code->steps.items;
	uint64_t added = 0;
	bool is_lost = false;

	if (tracer->is_off_path || !tracer->questions_left)
		return false;
	tracer->questions_left--;
	/* A constant that was added can be taken off again. */
	for (size_t i = step; i < tracer->code->fault; i++)
		if (steps[i].written & register_bit(number)) {
			is_lost |= steps[i].advanced != number;
			added += steps[i].advance;
		}
	if (!is_lost && !(added && has_inner_branch(steps, step, tracer->code->fault))) {
		*value = register_is_known(&fault->registers, number) ? fault->registers.values[number] - added : 0;
		return register_is_known(&fault->registers, number);
	}

	size_t writer = find_writer(tracer, step, number);

	if (writer == NO_STEP || !is_result(&steps[writer], number) || !find_sum(tracer, writer, value))
		return false;
	return steps[writer].kind == STEP_SUM ||
	       (steps[writer].kind == STEP_LOAD && fault->scene->machine.read &&
		memory_word(&fault->scene->machine, *value + offset_of_result(&steps[writer], number), value));
}

/* The two addresses say exactly which part it is, whatever the code did between them. */
static bool reach_into(struct whole *whole, struct reach reach, struct part *part)
{
	struct type inner;

	if (!whole->has_address && whole->is_pointed_to && reach.has_address) {
		uint64_t address = reach.has_unknown_index ? 0 : reach.address - reach.offset;

		whole->has_address = reach.has_unknown_index ? reach.address < NULL_REACH : !reach.is_moved || !address;
		whole->address = address;
	}

	bool is_exact = whole->has_address && reach.has_address;
	bool may_be_array = reach.is_indexed || (underlying_type(&whole->type, &inner) && !is_aggregate(&inner));
	size_t own = strlen(whole->name);

	if (!find_part(whole, is_exact ? reach.address - whole->address : reach.offset, reach.size, may_be_array, part))
		return false;
	if (is_exact || !(reach.has_unknown_index || reach.is_moved))
		return true;
	return (!reach.has_unknown_index || strstr(part->name + own, "[0]")) && hide_subscripts(part->name, own);
}

static bool reach_through(struct tracer *tracer, const struct part *pointer, const uint64_t *value, struct reach reach,
			  struct part *part)
{
	struct whole whole;

	if (!pointer->is_exact || !whole_pointed_to(tracer->fault, pointer->name, &pointer->type, &whole))
		return false;
	whole.has_address = value;
	whole.address = value ? *value : 0;
	return reach_into(&whole, reach, part);
}

/* `address` is at run time, or if the crash does not tell those, a key. */
static bool reach_global(struct tracer *tracer, uint64_t address, bool is_relative, struct reach reach,
			 struct part *part)
{
	const struct fault *fault = tracer->fault;
	const struct symq_index *index = fault->index;
	uint64_t key = address - fault->bias;
	struct space_hit hit;
	struct global global;
	struct whole whole;

	if (fault->scene->space && space_find(fault->scene->space, address, &hit) == SYMQ_FOUND) {
		index = hit.placement->target->index;
		key = hit.key;
	} else if (!fault->answer || !index_is_linked(index) || !(is_relative || fault->has_bias)) {
		return false;
	}
	if (global_before(index, key, &global) != SYMQ_FOUND ||
	    !whole_variable(index, global.name, global.type, &whole))
		return false;
	reach.offset = key - global.key;
	reach.is_moved &= !reach.has_address;
	reach.has_address = false;
	return reach_into(&whole, reach, part);
}

static bool pointer_of_tenant(const struct tracer *tracer, const struct tenant *tenant, struct part *pointer)
{
	struct whole whole;

	return !tenant->is_in_memory &&
	       whole_variable(tracer->fault->index, tenant->variable->name, tenant->variable->type, &whole) &&
	       find_part(&whole, tenant->offset, tracer->fault->architecture->address_size, false, pointer);
}

static bool reach_tenant(struct tracer *tracer, const struct tenant *tenant, const uint64_t *value, struct reach reach,
			 struct part *part)
{
	uint64_t address = value ? *value + tenant->distance : 0;
	struct part pointer;
	struct whole whole;

	reach.offset -= tenant->distance;
	if (!tenant->is_in_memory)
		return pointer_of_tenant(tracer, tenant, &pointer) &&
		       reach_through(tracer, &pointer, value ? &address : NULL, reach, part);
	if (!whole_variable(tracer->fault->index, tenant->variable->name, tenant->variable->type, &whole))
		return false;
	whole.address = address;
	whole.has_address = value;
	return reach_into(&whole, reach, part);
}

/* As `dev->refs.counter` is to `v->counter`, and `s->a` to `*p`. */
static bool tells_more(const struct part *part, const struct part *other)
{
	const char *path = part->name + strlen(part->whole.name);
	const char *other_path = *other->name == '*' ? "" : other->name + strlen(other->whole.name);

	scan_literal(&other_path, "->");
	return *part->name != '*' && strlen(path) > strlen(other_path) + strlen("->") && ends_with(path, other_path);
}

static bool reach_variable(struct tracer *tracer, size_t step, unsigned number, struct reach reach, struct part *part)
{
	CLEANUP(site_deinit) struct site site = { 0 };
	uint64_t value;
	bool has_value = find_value(tracer, step, number, &value);
	bool is_found = false;
	struct part other;

	find_tenants(tracer->fault, key_of(tracer, step), number, &site);
	vector_each (tenant, &site.tenants)
		if (reach_tenant(tracer, tenant, has_value ? &value : NULL, reach, &other) &&
		    (!is_found || tells_more(&other, part))) {
			*part = other;
			is_found = true;
		}
	return is_found;
}

/* A variable may have moved on to a copy of the register, while the code still uses the original. */
static bool reach_copy(struct tracer *tracer, size_t step, unsigned number, struct reach reach, struct part *part)
{
	uint64_t written = 0;

	for (size_t i = step; i-- && step - i <= MAX_STEPS_BACK && !(written & register_bit(number));) {
		const struct step *copy = &tracer->code->steps.items[i];
		struct reach further = reach;

		further.offset -= copy->sum.displacement;
		if (copy->kind == STEP_SUM && copy->sum.base == number && copy->sum.index == REGISTER_NONE &&
		    copy->results[0] != number && !(written & copy->written) && !may_be_joined(tracer, i, step) &&
		    reach_variable(tracer, step, copy->results[0], further, part))
			return true;
		written |= copy->written;
	}
	return false;
}

/* A loop steps through an array with a register of its own, so only the address tells which variable leads there. */
static bool reach_by_address(const struct fault *fault, struct reach reach, struct part *part)
{
	CLEANUP(value_frame_deinit) struct value_frame frame = { 0 };
	struct whole variable;
	struct whole whole;
	struct place place;

	if (!fault->answer ||
	    open_value_frame(fault->scene, fault->scene->crash->stacks.items, fault->location, &frame) != SYMQ_FOUND)
		return false;
	vector_each (each, &frame.variables.list) {
		if (!*each->name || !whole_variable(fault->index, each->name, each->type, &variable) ||
		    !whole_pointed_to(fault, each->name, &variable.type, &whole))
			continue;
		find_variable(&frame, each, &place);

		struct value value = value_in_place(&variable.type, &place);

		whole.has_address = value_integer(&fault->scene->machine, &value, &whole.address) == PRESENT;
		if (whole.has_address && find_part(&whole, reach.address - whole.address, reach.size, false, part))
			return true;
	}
	return false;
}

static bool reach_sum(struct tracer *tracer, size_t step, struct reach reach, struct part *part);

// NOLINTNEXTLINE(misc-no-recursion): MAX_QUESTIONS
static bool reach_loaded(struct tracer *tracer, size_t load, uint64_t offset, struct part *part)
{
	struct reach reach = { offset, tracer->fault->architecture->address_size };

	reach.has_address = find_sum(tracer, load, &reach.address);
	reach.address += offset;
	return reach_sum(tracer, load, reach, part) ||
	       (reach.has_address && reach_by_address(tracer->fault, reach, part));
}

/* Where the dump has the pointer, it must still be what the register got. */
static bool is_confirmed(struct tracer *tracer, size_t load, uint64_t offset, uint64_t value)
{
	const struct machine *machine = &tracer->fault->scene->machine;
	uint64_t stored;

	return !machine->read || !find_sum(tracer, load, &stored) || !memory_word(machine, stored + offset, &stored) ||
	       stored == value;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_QUESTIONS
static bool reach_register(struct tracer *tracer, size_t step, unsigned number, struct reach reach, struct part *part)
{
	struct part pointer;
	uint64_t value;

	if (!tracer->questions_left || number == REGISTER_NONE)
		return false;
	tracer->questions_left--;
	if (reach_variable(tracer, step, number, reach, part) || reach_copy(tracer, step, number, reach, part))
		return true;

	size_t writer = find_writer(tracer, step, number);
	const struct step *last = writer == NO_STEP ? NULL : &tracer->code->steps.items[writer];
	enum step_kind kind = last && is_result(last, number) ? last->kind : STEP_OTHER;
	bool has_value = find_value(tracer, step, number, &value);
	struct reach further = reach;

	further.is_moved = true;
	if (kind == STEP_SUM && reach_sum(tracer, writer, further, part))
		return true;
	further.is_indexed = further.has_unknown_index = true;
	if (kind == STEP_ADD_LOADED && reach_loaded(tracer, writer, 0, &pointer)) {
		has_value = tracer->fault->scene->machine.read && find_sum(tracer, writer, &value) &&
			    memory_word(&tracer->fault->scene->machine, value, &value);
		return reach_through(tracer, &pointer, has_value ? &value : NULL, further, part);
	}
	if (kind == STEP_LOAD && reach_loaded(tracer, writer, offset_of_result(last, number), &pointer) &&
	    (!has_value || is_confirmed(tracer, writer, offset_of_result(last, number), value)))
		return reach_through(tracer, &pointer, has_value ? &value : NULL, reach, part);
	return reach.has_address && reach_global(tracer, reach.address, false, reach, part);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_QUESTIONS
static bool reach_sum(struct tracer *tracer, size_t step, struct reach reach, struct part *part)
{
	struct sum sum = tracer->code->steps.items[step].sum;

	reach.offset += sum.displacement;
	reach.is_indexed |= sum.index != REGISTER_NONE;
	/* Without a scale, either register may be the pointer. */
	for (unsigned turn = 0; turn < (sum.index != REGISTER_NONE && sum.scale == 1 && sum.index_bits == 64 ? 2U : 1U);
	     turn++) {
		struct reach further = reach;
		uint64_t offset;

		if (find_index(tracer, step, &sum, &offset))
			further.offset += offset;
		else
			further.has_unknown_index = true;
		if (sum.base == REGISTER_NONE ? reach_global(tracer, reach.has_address ? reach.address : further.offset,
							     sum.is_relative && !reach.has_address, further, part)
					      : reach_register(tracer, step, sum.base, further, part))
			return true;
		sum = (struct sum){ sum.index, sum.base, 64, .scale = 1 };
	}
	return false;
}

bool value_before(const struct fault *fault, const struct code *code, size_t step, unsigned number, uint64_t *value)
{
	return find_value(&(struct tracer){ fault, code, MAX_QUESTIONS }, step, number, value);
}

bool address_of_sum(const struct fault *fault, const struct code *code, size_t step, uint64_t *address)
{
	return find_sum(&(struct tracer){ fault, code, MAX_QUESTIONS }, step, address);
}

bool trace_access(const struct fault *fault, const struct code *code, size_t step, const uint64_t *address,
		  struct part *part)
{
	struct tracer tracer = { fault, code, MAX_QUESTIONS };
	struct reach reach = { .size = code->steps.items[step].access_size, .address = address ? *address : 0 };

	tracer.is_off_path = step > code->fault || may_be_joined(&tracer, step, code->fault);
	reach.has_address = address || find_sum(&tracer, step, &reach.address);
	return reach.size && reach_sum(&tracer, step, reach, part);
}

bool trace_pointer(const struct fault *fault, const struct code *code, size_t step, unsigned number, bool is_origin,
		   struct part *part)
{
	struct tracer tracer = { fault, code, MAX_QUESTIONS };

	for (size_t writer; number != REGISTER_NONE; step = writer) {
		CLEANUP(site_deinit) struct site site = { 0 };
		const struct step *last =
			(writer = find_writer(&tracer, step, number)) == NO_STEP ? NULL : &code->steps.items[writer];
		uint64_t value;

		if (!is_origin)
			find_tenants(fault, key_of(&tracer, step), number, &site);
		vector_each (tenant, &site.tenants)
			if (!tenant->distance && pointer_of_tenant(&tracer, tenant, part))
				return part->is_exact;
		if (!last || !is_result(last, number))
			return false;
		if (last->kind == STEP_LOAD)
			return reach_loaded(&tracer, writer, offset_of_result(last, number), part) && part->is_exact &&
			       (!find_value(&tracer, step, number, &value) ||
				is_confirmed(&tracer, writer, offset_of_result(last, number), value));
		number = last->kind == STEP_SUM && last->sum.index == REGISTER_NONE && !last->sum.displacement
				 ? last->sum.base
				 : REGISTER_NONE;
	}
	return false;
}
