/* What one thread needs to read the variables and calls of unit after unit. */
#pragma once

#include "build-db/dwarf/location_lists.h"
#include "build-db/lines/call_tree.h"
#include "build-db/variables/unit_variables.h"

/* The parameters of an abstract function: declarations that follow each other. */
struct parameters {
	uint32_t first, count;
};

/* A function, an inlined call or a block that the walk is within. */
struct variable_scope {
	uint64_t start;     /* of its first range */
	uint64_t low, high; /* around all of its ranges */
	struct parameters parameters;
	uint64_t met_parameters; /* a bit for each of the first 64 */
	uint32_t parameter_count;
	size_t head, body; /* where they start among the bytes of the scopes */
	bool is_inlined, has_code, was_first_use;
};

/* A list of children that the walk is within. */
struct level {
	size_t scope;
	bool owns_scope;
};

struct variable_reader {
	struct type_reader *types;
	struct unit_cache *cache;
	const struct call_tree *tree;
	const struct dwarf_unit *unit;
	bool is_split;
	struct unit_variables found;
	/* What was found of the entries that others refer to, numbered as `origins` are. */
	struct record_set origins;
	VECTOR(struct parameters) origin_facts;
	/* Of the function being read. */
	uint64_t call_key;
	bool is_first_use, has_all_tail_calls;
	VECTOR(struct variable_scope) scopes;
	VECTOR(struct level) levels;
	/* Scratch. */
	VECTOR(const uint8_t *) nested;
	interval_list ranges;
	location_entries entries;
	text expression, arguments;
};

/*
 * Reads the unit of a call tree that has been read, between start_unit_types() and end_unit_types(). After a failure
 * `variables` is empty.
 */
bool read_unit_variables(struct variable_reader *reader, const struct call_tree *tree, struct dwarf_context *context,
			 struct unit_variables *variables);
void variable_reader_deinit(struct variable_reader *reader);

/* The rest is for this folder. */

/* reader.c */

/* Does nothing unless the variable has a fixed place. */
void note_global(struct variable_reader *reader, const struct dwarf_entry *entry, bool is_in_function);
/* Whether it is a function's definition, or a type that may have one in it. */
bool may_hold_function(const struct variable_reader *reader, const struct abbreviation *abbreviation);

/* scopes.c */

/* The reader has the function's ranges. The cursor is at its children, and moves past them. */
bool read_function(struct variable_reader *reader, struct dwarf_entry *entry, struct cursor *cursor);

/* declarations.c. Each may change the entry that it is given. */

/* Where a copy has no place and its origin has, as for a constant, `unit` and `entry` become those of the origin. */
bool declare_variable(struct variable_reader *reader, const struct dwarf_unit **unit, struct dwarf_entry *entry,
		      uint32_t position, uint32_t *number);
uint32_t declare_global(struct variable_reader *reader, const struct dwarf_unit *unit, struct dwarf_entry *entry,
			bool *is_external);
/* Of a function or an inlined call that is a copy of an abstract one. */
bool declare_parameters(struct variable_reader *reader, const struct dwarf_value *origin,
			struct parameters *parameters);
bool declare_callee(struct variable_reader *reader, const struct dwarf_value *reference, uint32_t *number);
bool is_external_function(struct variable_reader *reader, struct dwarf_entry *entry);

/* places.c */

/* Appends the count of a variable's places, shifted up by `bits` above `low_bits`, and then the places. */
bool put_places(struct variable_reader *reader, const struct dwarf_unit *unit, const struct dwarf_value *location,
		const struct variable_scope *scope, unsigned bits, unsigned low_bits);
/* Appends, after its size, an expression that gives the constant. */
void put_constant(text *bytes, const struct dwarf_unit *unit, const struct dwarf_value *constant);
/* Whether the expression is that of a variable with a fixed place. Sets its address and its kind. */
bool is_fixed_place(const struct dwarf_unit *unit, struct cursor expression, struct unit_global *global);

/* expressions.c */

/* Appends its size and its bytes, with no reference to the DWARF left in them. It is empty if that cannot be done. */
void put_expression(struct variable_reader *reader, const struct dwarf_unit *unit, struct cursor expression,
		    text *bytes);
/* Appends the operation that stands for a parameter which the compiler has removed. */
void put_parameter_reference(text *bytes, uint64_t entry_offset);

/* calls.c */

/* The cursor is at the entry's children, and moves past them. */
bool read_call(struct variable_reader *reader, const struct dwarf_entry *entry, struct cursor *cursor);
