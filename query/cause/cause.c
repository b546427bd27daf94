#include "query/cause/cause.h"

#include "query/cause/bad_values.h"
#include "query/cause/search.h"
#include "query/cause/trace.h"
#include "query/lib/cold/calls.h"

/* AArch64 reports an address without its top byte. */
#define UNTAGGED_BITS 56

static bool is_of_kernel(const struct fault *fault)
{
	return fault->scene->crash->kind == CRASH_IN_VMCORE ||
	       (!is_in_user_space(fault->location) && fault->location->kind != DUMP_ADDRESS);
}

static void put_part(text *sentence, const char *verb, const struct part *part)
{
	struct type inner;

	put_format(sentence, "%s %s", verb, part->name);
	if (underlying_type(&part->whole.type, &inner) && is_aggregate(&inner) && part->whole.type.name) {
		put(sentence, " of ");
		put_type(sentence, &part->whole.type);
	}
}

static void put_call(const struct fault *fault, const struct part *pointer, uint64_t value, text *sentence)
{
	put_part(sentence, "it called", pointer);
	put(sentence, ", which is ");
	if (!put_bad_value(sentence, value, is_of_kernel(fault)))
		put(sentence, ", where there is no code");
}

/* A pointer that is no known bad value may itself be sound, and the subscript or the object's size wrong. */
static bool put_access(const struct fault *fault, const char *verb, const struct part *part, text *sentence)
{
	if (!part->whole.is_pointed_to || !part->whole.has_address)
		return false;
	put_part(sentence, verb, part);
	put_format(sentence, ", and %s%s is ", part->whole.is_reference ? "the address of " : "", part->whole.name);
	if (!put_bad_value(sentence, part->whole.address, is_of_kernel(fault)))
		put(sentence, part->offset < SMALLEST_PAGE ? ", where that is not allowed" : ", too far before it");
	return true;
}

/* In a log, a module's calls of other sections cannot be placed. */
static const char *symbol_at(const struct fault *fault, uint64_t address, uint64_t *offset)
{
	uint64_t key = address - fault->bias;
	struct space_hit hit;

	if (fault->scene->space)
		return space_find(fault->scene->space, address, &hit) == SYMQ_FOUND
			       ? printed_symbol(hit.placement->target->index, &hit.location, offset)
			       : NULL;
	if (!fault->answer || (!index_is_linked(fault->index) && key - fault->symbol_key >= fault->symbol_size))
		return NULL;
	return lookup_key(fault->index, key, &hit.location) == SYMQ_FOUND
		       ? printed_symbol(fault->index, &hit.location, offset)
		       : NULL;
}

/* The pointer that a call or a jump goes through. A member says more than the variable that holds a copy of it. */
static bool trace_callee(const struct fault *fault, const struct code *code, struct part *pointer, uint64_t *value)
{
	const struct machine *machine = &fault->scene->machine;
	const struct step *step = &code->steps.items[code->fault];
	unsigned number = step->sum.base;

	if (step->kind != STEP_CALL && step->kind != STEP_JUMP)
		return false;
	if (step->access_size)
		return machine->read && address_of_sum(fault, code, code->fault, value) &&
		       memory_word(machine, *value, value) && trace_access(fault, code, code->fault, NULL, pointer);
	if (step->has_target)
		number = register_of_thunk(fault->architecture, symbol_at(fault, step->target, value));
	return value_before(fault, code, code->fault, number, value) &&
	       ((code->is_whole && trace_pointer(fault, code, code->fault, number, true, pointer)) ||
		trace_pointer(fault, code, code->fault, number, false, pointer));
}

/* A call of an impossible address faults before it jumps. */
static bool explain_call(const struct cause *cause, text *sentence)
{
	const struct fault *fault = &cause->fault;
	struct part pointer;
	uint64_t value;

	if (!trace_callee(fault, &cause->code, &pointer, &value) ||
	    (fault->has_jumped ? value != fault->bad_address
			       : fault->has_bad_address || !is_impossible_address(fault, value)))
		return false;
	put_call(fault, &pointer, value, sentence);
	return true;
}

static bool is_bad_access(const struct fault *fault, const struct step *step, uint64_t address)
{
	uint64_t beyond = (fault->bad_address - address) << (64 - UNTAGGED_BITS) >> (64 - UNTAGGED_BITS);

	return fault->has_bad_address ? beyond < (uint64_t)step->access_size << step->is_pair
				      : is_unmapped(fault, address);
}

/* Only where no branch can have been missed. */
static void put_origin(const struct cause *cause, const struct part *part, text *sentence)
{
	const struct code *code = &cause->code;
	unsigned base = code->steps.items[code->fault].sum.base;
	struct part origin;
	uint64_t value;

	if (code->is_whole && value_before(&cause->fault, code, code->fault, base, &value) &&
	    value == part->whole.address && trace_pointer(&cause->fault, code, code->fault, base, true, &origin) &&
	    !equal(origin.name, part->whole.name))
		put_format(sentence, "; it came from %s", origin.name);
}

/* A pointer to void, or to a type that is only declared, has no members to name. */
static bool put_opaque_pointer(const struct cause *cause, const char *verb, uint64_t address, text *sentence)
{
	const struct fault *fault = &cause->fault;
	const struct code *code = &cause->code;
	unsigned base = code->steps.items[code->fault].sum.base;
	struct part pointer;
	struct whole whole;
	uint64_t value;
	uint64_t size;

	if (!value_before(fault, code, code->fault, base, &value) || address - value >= SMALLEST_PAGE ||
	    !trace_pointer(fault, code, code->fault, base, false, &pointer) ||
	    !whole_pointed_to(fault, pointer.name, &pointer.type, &whole) ||
	    (type_size(&whole.type, &size) == SYMQ_FOUND && size))
		return false;
	put_format(sentence, "%s offset %u from %s, which is ", verb, (unsigned)(address - value), pointer.name);
	if (!put_bad_value(sentence, value, is_of_kernel(fault)))
		put(sentence, ", where that is not allowed");
	return true;
}

/* Poison tells much even where no variable does. */
static bool put_poisoned_register(const struct cause *cause, const char *verb, text *sentence)
{
	const struct fault *fault = &cause->fault;
	unsigned base = cause->code.steps.items[cause->code.fault].sum.base;
	uint64_t poison;

	if (!is_of_kernel(fault) || !register_is_known(&fault->registers, base) ||
	    !poison_near(fault->registers.values[base], &poison))
		return false;
	put_format(sentence, "%s what %s points to, and that is ", verb, fault->architecture->register_names[base]);
	return put_bad_value(sentence, fault->registers.values[base], true);
}

static bool explain_access(const struct cause *cause, text *sentence)
{
	const struct fault *fault = &cause->fault;
	const struct code *code = &cause->code;
	const struct step *step = &code->steps.items[code->fault];
	const char *verb = step->is_store ? "it wrote to" : "it read";
	uint64_t address;
	struct part part;

	if (!step->access_size)
		return false;
	/* A kernel's line about a process has no registers. */
	if (!address_of_sum(fault, code, code->fault, &address))
		return fault->has_bad_address && trace_access(fault, code, code->fault, &fault->bad_address, &part) &&
		       !part.whole.address && put_access(fault, verb, &part, sentence);
	if (!is_bad_access(fault, step, address))
		return false;
	if (!trace_access(fault, code, code->fault, &address, &part) || !put_access(fault, verb, &part, sentence))
		return put_opaque_pointer(cause, verb, address, sentence) ||
		       put_poisoned_register(cause, verb, sentence);
	put_origin(cause, &part, sentence);
	return true;
}

/* Where the code leads to no variable, a search could only find another pointer than the one that was used. */
static bool explain(const struct cause *cause, text *sentence)
{
	const struct fault *fault = &cause->fault;
	struct part part;

	if (cause->has_code)
		return (!fault->has_jumped && explain_access(cause, sentence)) || explain_call(cause, sentence);
	if (!fault->scene->machine.read || !search_pointers(fault, &part))
		return false;
	if (fault->has_jumped)
		put_call(fault, &part, fault->bad_address, sentence);
	return fault->has_jumped || put_access(fault, "the address is that of", &part, sentence);
}

void cause_init(struct cause *cause, const struct scene *scene)
{
	auto_text text sentence = { 0 };

	*cause = (struct cause){ 0 };
	cause->has_fault = find_fault(scene, &cause->fault);
	cause->has_code = cause->has_fault && (cause->fault.is_memory_fault || scene->crash->code.size) &&
			  read_code(&cause->fault, &cause->code);
	if (cause->has_fault && cause->fault.is_memory_fault && explain(cause, &sentence))
		cause->sentence = must_copy(text_string(&sentence));
}

void cause_deinit(struct cause *cause)
{
	code_deinit(&cause->code);
	free(cause->sentence);
}

/* A log does not say where a module lay, but the module's index describes its calls. */
static char *name_target(const struct fault *fault, const struct step *step)
{
	struct described_call call;
	struct symq_location location;
	uint64_t offset;
	const char *name = symbol_at(fault, step->target, &offset);

	if (name)
		return offset ? must_format("%s+0x%llx", name, (unsigned long long)offset) : must_copy(name);
	if (!fault->answer || !fault->function.index ||
	    find_call(&fault->function, step->address + step->size - fault->bias, &call) != SYMQ_FOUND)
		return NULL;
	if (call.target_kind == TARGET_KEY && lookup_key(fault->index, call.target_key, &location) == SYMQ_FOUND)
		return must_copy(location.symbol);
	return call.target_kind == TARGET_NAME ? must_copy(call.target_name) : NULL;
}

char *name_operand(const struct cause *cause, int64_t distance)
{
	const struct code *code = &cause->code;
	struct part part;

	if (!cause->has_code || cause->fault.has_jumped)
		return NULL;
	vector_each (step, &code->steps) {
		if (step->address != code->steps.items[code->fault].address + (uint64_t)distance)
			continue;
		if (step->has_target)
			return name_target(&cause->fault, step);
		if (trace_access(&cause->fault, code, (size_t)(step - code->steps.items), NULL, &part))
			return must_copy(part.name);
	}
	return NULL;
}
