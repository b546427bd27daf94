/* A typed value in a dump, and its text and JSON. A value is right, or it is absent with its reason. */
#pragma once

#include "query/lib/cold/types.h"
#include "query/lib/place.h"

struct symq_space;

struct value {
	struct type type;
	const struct place *place;     /* of the variable or the object that it is, or is part of */
	uint64_t whole_size;           /* of that */
	uint64_t offset;               /* within that */
	uint32_t bit_offset, bit_size; /* of a bit field, as in struct member */
};

/* Each sets the place, which must outlive the value. */
struct value value_in_memory(const struct type *type, uint64_t address, struct place *place);
struct value value_of_number(const struct type *type, uint64_t number, struct place *place);
struct value value_in_place(const struct type *type, const struct place *place);

/* An integer, enumerator or pointer of up to 8 bytes, sign-extended if its type is signed. */
enum absence value_integer(const struct machine *machine, const struct value *value, uint64_t *number);
/* In a few words, such as "optimized out". */
const char *absence_text(const struct machine *machine, enum absence absence);

struct value_style {
	const struct machine *machine;
	struct symq_space *space; /* names what pointers point to; may be NULL */
	bool demangle;
	/* Without it only numbers, pointers and enumerators are shown, since a dump holds secrets. */
	bool shows_contents;
	bool is_multiline; /* in text, a line for each member */
	uint64_t limit;    /* how many numbers, members and strings one value may show */
};

/* What showing a value came to. */
struct shown_value {
	bool is_intact;   /* false if an index is damaged; the error is set */
	const char *note; /* why all or part of it is not shown; NULL if all is */
	bool is_absent;   /* nothing of it is known */
	uint64_t cost;    /* how much of the limit it took */
};

/* Without a newline. */
struct shown_value put_text_value(text *buffer, const struct value_style *style, const struct value *value);
/* As fields of an open object: `value`, and `note`, `symbol` and `string` where they apply. */
struct shown_value put_json_value(text *buffer, const struct value_style *style, const struct value *value);
