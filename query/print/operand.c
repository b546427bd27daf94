#include "query/print/operand.h"

#include <inttypes.h>

#include "query/print/thread_local.h"
#include "query/space/space.h"

static const struct machine *memory_of(const struct evaluation *evaluation)
{
	return evaluation->names->dump->memory;
}

static bool is_intact(struct evaluation *evaluation, bool condition)
{
	evaluation->has_met_damage |= !condition;
	return condition;
}

bool is_found_in_dump(struct evaluation *evaluation, enum symq_status status)
{
	if (status == SYMQ_ABSENT)
		advise_on_objects(evaluation->names);
	return is_intact(evaluation, status != SYMQ_ERROR) && status == SYMQ_FOUND;
}

bool derive_type(struct derived_type *type, uint64_t derivation)
{
	if (type->count == MAX_DERIVATIONS)
		return fail("a type may have at most %d stars and brackets", MAX_DERIVATIONS);
	type->derivations[type->count++] = derivation;
	return true;
}

static bool is_derived_pointer(const struct derived_type *type)
{
	return type->count && type->derivations[type->count - 1] == DERIVED_POINTER;
}

bool put_derived_type(text *buffer, const struct derived_type *type)
{
	auto_free char *declarator = must_copy("");
	bool is_pointed_to = false;

	for (unsigned left = type->count; left--;) {
		uint64_t length = type->derivations[left];
		char *wider = length == DERIVED_POINTER
				      ? must_format("*%s", declarator)
				      : must_format(is_pointed_to ? "(%s)[%" PRIu64 "]" : "%s[%" PRIu64 "]", declarator,
						    length);

		free(declarator);
		declarator = wider;
		is_pointed_to = length == DERIVED_POINTER;
	}
	return put_declaration(buffer, &type->base, declarator);
}

/* Sets an error whose `%s` is the type. */
static bool fail_on_type(struct evaluation *evaluation, const char *format, const struct derived_type *type)
{
	auto_text text spelled = { 0 };

	return is_intact(evaluation, put_derived_type(&spelled, type)) && fail(format, text_string(&spelled));
}

struct type integer_type(const struct evaluation *evaluation, int longs, bool is_signed)
{
	/* As gcc spells them, and as clang does. */
	static const char *const names[][2][2] = {
		{ { "unsigned char", "unsigned char" }, { "signed char", "signed char" } },
		{ { "short unsigned int", "unsigned short" }, { "short int", "short" } },
		{ { "unsigned int", "unsigned int" }, { "int", "int" } },
		{ { "long unsigned int", "unsigned long" }, { "long int", "long" } },
		{ { "long long unsigned int", "unsigned long long" }, { "long long int", "long long" } },
	};
	const uint64_t sizes[] = { 1, 2, 4, word_size(memory_of(evaluation)), 8 };
	struct type type = { .kind = is_signed ? TYPE_SIGNED : TYPE_UNSIGNED, .size = sizes[longs + 2] };
	struct type stored;

	/* An array of them can only be shown if they have a record. */
	array_each (name, names[longs + 2][is_signed])
		if (!type.number && find_dump_type(evaluation->names, *name, &stored) == SYMQ_FOUND &&
		    stored.kind == type.kind && stored.size == type.size)
			type = stored;
	type.name = names[longs + 2][is_signed][1];
	return type;
}

void operand_of_number(const struct evaluation *evaluation, uint64_t number, struct operand *operand)
{
	int longs = number <= INT32_MAX ? 0 : word_size(memory_of(evaluation)) == 8 ? 1 : 2;

	*operand =
		(struct operand){ .type.base = integer_type(evaluation, longs, number <= INT64_MAX), .number = number };
}

/* The outermost layer as an index would have it. A pointer to what has no record points to void. */
static bool outer_type(struct evaluation *evaluation, const struct derived_type *type, struct type *outer)
{
	bool has_record = type->count == 1 && type->base.number;

	*outer = type->base;
	if (!type->count)
		return is_intact(evaluation, define_in_dump(evaluation->names, outer));
	*outer = (struct type){ .index = type->base.index, .target = has_record ? type->base.number : VOID_TYPE };
	outer->kind = is_derived_pointer(type) ? TYPE_POINTER : TYPE_ARRAY;
	outer->size = is_derived_pointer(type) ? word_size(memory_of(evaluation)) : 0;
	outer->length = is_derived_pointer(type) ? 0 : type->derivations[type->count - 1];
	return true;
}

/* From a pointer or an array to what it points to or holds. */
static bool step_inside(struct evaluation *evaluation, const struct type *outer, struct derived_type *type)
{
	if (!type->count)
		return is_intact(evaluation, target_of(outer, &type->base));
	type->count--;
	return true;
}

static bool measure(struct evaluation *evaluation, const struct derived_type *whole, uint64_t *size)
{
	struct derived_type type = *whole;
	struct type outer;

	*size = 1;
	for (unsigned depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
		if (!outer_type(evaluation, &type, &outer))
			return false;
		if (outer.flags & TYPE_IS_INCOMPLETE || outer.kind == TYPE_VOID || outer.kind == TYPE_FUNCTION ||
		    (outer.kind == TYPE_UNKNOWN && !outer.size) ||
		    __builtin_mul_overflow(*size, outer.kind == TYPE_ARRAY ? outer.length : outer.size, size))
			break;
		if (outer.kind != TYPE_ARRAY)
			return true;
		if (!step_inside(evaluation, &outer, &type))
			return false;
	}
	return fail_on_type(evaluation, "the size of %s is not known", whole);
}

bool operand_of_size(struct evaluation *evaluation, const struct derived_type *type, struct operand *operand)
{
	uint64_t size;

	if (!measure(evaluation, type, &size))
		return false;
	*operand = (struct operand){ .type.base = integer_type(evaluation, 1, false), .number = size };
	return true;
}

static bool require_type(const struct operand *operand)
{
	if (!operand->is_untyped || operand->is_function)
		return !operand->is_function || fail("this is a function");

	const struct target *target = operand->object->target;
	const char *advice = cold_chunk_advice(target->index, CHUNK_VARIABLES);

	return fail("its type is not known, so give one, as in *(int *)&NAME%s%s%s%s", advice ? "; " : "",
		    advice ? target->entry.name : "", advice ? " " : "", or_empty(advice));
}

static bool require_cpu(const struct evaluation *evaluation, const struct operand *operand)
{
	return operand->storage != STORED_PER_CPU || evaluation->unevaluated ||
	       fail("each CPU has its own copy of this; choose one with per_cpu(NAME, CPU)");
}

bool take_size(struct evaluation *evaluation, struct operand *operand)
{
	struct derived_type type = operand->type;

	return require_type(operand) && (!operand->bit_size || fail("a bit field has no size in bytes")) &&
	       operand_of_size(evaluation, &type, operand);
}

static bool make_value(struct evaluation *evaluation, const struct operand *operand, struct place *place,
		       struct value *value)
{
	struct type type;

	if (!require_type(operand) || !require_cpu(evaluation, operand) ||
	    !outer_type(evaluation, &operand->type, &type))
		return false;
	*value = (operand->storage ? value_in_memory : value_of_number)(&type, operand->number, place);
	value->bit_offset = operand->bit_offset;
	value->bit_size = operand->bit_size;
	return true;
}

static bool fail_to_read(const struct operand *operand)
{
	return fail(operand->is_behind_null ? "this is at 0x%" PRIx64 ", behind a NULL pointer"
					    : "this is at 0x%" PRIx64 ", which is not in the dump",
		    operand->number);
}

/* An integer, an enumerator or a pointer. */
static bool load(struct evaluation *evaluation, const struct operand *operand, uint64_t *number)
{
	struct place place;
	struct value value;

	if (!make_value(evaluation, operand, &place, &value))
		return false;

	enum type_kind kind = value.type.kind;

	if ((kind < TYPE_SIGNED || kind > TYPE_BOOLEAN) && kind != TYPE_ENUM && !is_pointer(&value.type))
		return fail_on_type(evaluation, "%s is neither an integer nor a pointer", &operand->type);
	*number = 0;

	enum absence absence = evaluation->unevaluated && operand->storage
				       ? PRESENT
				       : value_integer(memory_of(evaluation), &value, number);

	return !absence ||
	       (absence == NOT_IN_MEMORY ? fail_to_read(operand)
					 : fail_on_type(evaluation, "%s is too wide for this", &operand->type));
}

static void move_by(const struct evaluation *evaluation, struct operand *operand, uint64_t distance)
{
	operand->number = (operand->number + distance) & address_mask(memory_of(evaluation)->architecture);
}

/* `outer` is the operand's type: a pointer, a reference or an array. */
static bool enter(struct evaluation *evaluation, const struct type *outer, struct operand *operand)
{
	uint64_t address = 0;

	if (outer->kind != TYPE_ARRAY) {
		if (!load(evaluation, operand, &address))
			return false;
		*operand =
			(struct operand){ operand->type, STORED_BEHIND_POINTER, address, .is_behind_null = !address };
	}
	return step_inside(evaluation, outer, &operand->type);
}

/* In C++, a reference stands for what it refers to. */
static bool follow_reference(struct evaluation *evaluation, struct operand *operand)
{
	struct type outer;

	return outer_type(evaluation, &operand->type, &outer) &&
	       (outer.kind == TYPE_POINTER || !is_pointer(&outer) || enter(evaluation, &outer, operand));
}

bool operand_of_name(struct evaluation *evaluation, const char *name, struct operand *operand)
{
	struct named_variable variable;
	enum symq_status status = find_dump_variable(evaluation->names, name, &variable, &evaluation->doubts);

	*operand = (struct operand){ 0 };
	if (status == SYMQ_ABSENT)
		return is_found_in_dump(evaluation, find_dump_enumerator(evaluation->names, name, &operand->type.base,
									 &operand->number));
	if (!is_found_in_dump(evaluation, status))
		return false;
	if (variable.is_thread_local && !evaluation->unevaluated &&
	    !place_thread_local(evaluation->names->dump, name, &variable, &evaluation->doubts))
		return false;
	if (!variable.is_placed && !evaluation->unevaluated)
		return fail("the dump does not show where %s is; it may have been freed after its object was loaded",
			    name);
	*operand = (struct operand){ .type.base = variable.type,
				     .storage = variable.is_per_cpu ? STORED_PER_CPU : STORED_IN_VARIABLE,
				     .number = variable.address,
				     .object = variable.object,
				     .is_untyped = !variable.type.kind,
				     .is_function = variable.is_function };
	return follow_reference(evaluation, operand);
}

bool take_member(struct evaluation *evaluation, const char *name, struct operand *operand)
{
	struct member member;
	struct type outer;
	struct type type;

	if (!require_type(operand) || !outer_type(evaluation, &operand->type, &outer))
		return false;
	if (!is_aggregate(&outer))
		return fail_on_type(evaluation,
				    outer.kind == TYPE_POINTER ? "%s is a pointer; use ->" : "%s has no members",
				    &operand->type);
	if (outer.flags & TYPE_IS_INCOMPLETE) {
		if (!fail_on_type(evaluation, "%s has no certain definition", &operand->type))
			advise_on_objects(evaluation->names);
		return false;
	}
	enum symq_status status = find_member(&outer, name, &member, &type);

	if (!is_intact(evaluation, status != SYMQ_ERROR))
		return false;
	if (status != SYMQ_FOUND) {
		/* The name has only the characters of an identifier. */
		auto_free char *format = status == SYMQ_AMBIGUOUS
						 ? must_format("%%s inherits several members named %s", name)
						 : must_format("%%s has no member %s", name);

		return fail_on_type(evaluation, format, &operand->type);
	}
	operand->type = (struct derived_type){ type };
	operand->bit_offset = member.bit_offset;
	operand->bit_size = member.bit_size;
	move_by(evaluation, operand, member.offset);
	return follow_reference(evaluation, operand);
}

static bool find_pointer(struct evaluation *evaluation, const struct operand *operand, struct type *outer)
{
	return require_type(operand) && outer_type(evaluation, &operand->type, outer) &&
	       (outer->kind == TYPE_POINTER || outer->kind == TYPE_ARRAY ||
		fail_on_type(evaluation, "%s is neither a pointer nor an array", &operand->type));
}

bool take_target(struct evaluation *evaluation, struct operand *operand)
{
	struct type outer;

	if (!find_pointer(evaluation, operand, &outer) || !enter(evaluation, &outer, operand) ||
	    !outer_type(evaluation, &operand->type, &outer))
		return false;
	return outer.kind != TYPE_VOID || fail("a pointer to void needs a cast");
}

bool take_element(struct evaluation *evaluation, const struct operand *index, struct operand *operand)
{
	struct type outer;
	uint64_t number;
	uint64_t size;

	if (!find_pointer(evaluation, operand, &outer) || !load(evaluation, index, &number))
		return false;
	if (outer.length && number >= outer.length && !evaluation->unevaluated)
		return fail("the array has %" PRIu64 " element%s, and so no [%" PRId64 "]", outer.length,
			    outer.length == 1 ? "" : "s", (int64_t)number);
	if (!take_target(evaluation, operand) || !measure(evaluation, &operand->type, &size))
		return false;
	move_by(evaluation, operand, number * size);
	return true;
}

bool take_address(struct evaluation *evaluation, struct operand *operand)
{
	if (!operand->storage || operand->bit_size)
		return fail("%s has no address", operand->bit_size ? "a bit field" : "a number");
	if (!require_cpu(evaluation, operand))
		return false;
	*operand = (struct operand){ operand->type, .number = operand->number };
	return derive_type(&operand->type, DERIVED_POINTER);
}

/* What a pointer leads to is taken on trust to be per-CPU, as the kernel's own macro does. */
bool take_cpu_copy(struct evaluation *evaluation, const struct operand *cpu, struct operand *operand)
{
	struct dump *dump = evaluation->names->dump;
	uint64_t number;

	if (!dump->format->per_cpu)
		return fail("only a kernel has per-CPU variables");
	if (operand->storage != STORED_PER_CPU && operand->storage != STORED_BEHIND_POINTER)
		return fail("this is not a per-CPU variable");
	if (operand->is_behind_null && !evaluation->unevaluated)
		return fail_to_read(operand);

	const struct image *module = operand->object && !operand->object->is_main ? operand->object->image : NULL;

	operand->storage = STORED_IN_VARIABLE;
	return load(evaluation, cpu, &number) &&
	       (evaluation->unevaluated || dump->format->per_cpu(dump, module, number, &operand->number));
}

bool negate(struct evaluation *evaluation, struct operand *operand)
{
	uint64_t number;

	if (!load(evaluation, operand, &number))
		return false;
	*operand = (struct operand){ .type.base = integer_type(evaluation, 2, true), .number = -number };
	return true;
}

bool convert(struct evaluation *evaluation, const struct derived_type *type, struct operand *operand)
{
	struct type from;
	struct type to;
	uint64_t number = operand->number;

	if (!outer_type(evaluation, &operand->type, &from) || !outer_type(evaluation, type, &to))
		return false;
	if (((to.kind < TYPE_SIGNED || to.kind > TYPE_BOOLEAN) && to.kind != TYPE_ENUM && to.kind != TYPE_POINTER) ||
	    to.size > sizeof(number))
		return fail_on_type(evaluation, "a cast gives an integer or a pointer, not %s", type);
	/* An array and a function stand for their addresses. */
	if (!(from.kind == TYPE_ARRAY || operand->is_function ? require_cpu(evaluation, operand)
							      : load(evaluation, operand, &number)))
		return false;
	*operand = (struct operand){ *type, .number = to.kind == TYPE_BOOLEAN ? !!number : number };
	return true;
}

bool value_of_operand(struct evaluation *evaluation, struct operand *operand, struct place *place, struct value *value)
{
	if (operand->is_function && !take_address(evaluation, operand))
		return false;
	if (operand->is_behind_null && operand->number < SMALLEST_PAGE)
		return fail_to_read(operand);
	if (!make_value(evaluation, operand, place, value))
		return false;
	return value->type.kind != TYPE_ARRAY || value->type.target ||
	       fail_on_type(evaluation, "%s cannot be shown whole; give an index", &operand->type);
}
