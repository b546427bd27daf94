/* C's operations on what is in a dump. Each changes its operand, or sets an error that names the cause. */
#pragma once

#include "query/print/names.h"
#include "query/values/value.h"

#define MAX_DERIVATIONS 8
/* In place of an array's length. */
#define DERIVED_POINTER UINT64_MAX

/* An expression can make pointers and arrays that no index has a record of. */
struct derived_type {
	struct type base;
	uint64_t derivations[MAX_DERIVATIONS]; /* the outermost is the last */
	unsigned count;
};

enum storage {
	STORED_NOWHERE, /* it is a number */
	STORED_IN_VARIABLE,
	STORED_BEHIND_POINTER,
	STORED_PER_CPU, /* its address is not yet that of any CPU's copy */
};

struct operand {
	struct derived_type type;
	enum storage storage;
	uint64_t number; /* or its address */
	uint32_t bit_offset, bit_size;
	const struct loaded_object *object; /* of its variable, unless it is behind a pointer */
	bool is_behind_null;
	bool is_untyped; /* a symbol, whose type is then void */
	bool is_function;
};

struct evaluation {
	const struct dump_names *names;
	unsigned unevaluated; /* within so many sizeofs, where nothing is read */
	bool has_met_damage;
	text doubts; /* a line for each */
};

/* Notes damage. True if the status is SYMQ_FOUND. */
bool is_found_in_dump(struct evaluation *evaluation, enum symq_status status);
bool derive_type(struct derived_type *type, uint64_t derivation);
bool put_derived_type(text *buffer, const struct derived_type *type);
/* One of C's own integers, as wide as the dump's architecture has it. `longs` is -1 for a short, and -2 for a char. */
struct type integer_type(const struct evaluation *evaluation, int longs, bool is_signed);

/* A variable, a function or an enumerator. */
bool operand_of_name(struct evaluation *evaluation, const char *name, struct operand *operand);
void operand_of_number(const struct evaluation *evaluation, uint64_t number, struct operand *operand);
bool operand_of_size(struct evaluation *evaluation, const struct derived_type *type, struct operand *operand);

bool take_member(struct evaluation *evaluation, const char *name, struct operand *operand);
bool take_element(struct evaluation *evaluation, const struct operand *index, struct operand *operand);
bool take_target(struct evaluation *evaluation, struct operand *operand);
bool take_address(struct evaluation *evaluation, struct operand *operand);
bool take_size(struct evaluation *evaluation, struct operand *operand);
bool take_cpu_copy(struct evaluation *evaluation, const struct operand *cpu, struct operand *operand);
bool negate(struct evaluation *evaluation, struct operand *operand);
bool convert(struct evaluation *evaluation, const struct derived_type *type, struct operand *operand);

/* For showing it. The place must outlive the value. */
bool value_of_operand(struct evaluation *evaluation, struct operand *operand, struct place *place, struct value *value);
