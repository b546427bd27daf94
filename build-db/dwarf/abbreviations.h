/* An abbreviation table, compiled into the steps that read an entry and the steps that skip it. */
#pragma once

#include "build-db/dwarf/form.h"

/* The attributes that are read. */
enum attribute {
	AT_OTHER,
	AT_SIBLING,
	AT_NAME,
	AT_LINKAGE_NAME,
	AT_ORIGIN,
	AT_SPECIFICATION,
	AT_LOW_PC,
	AT_HIGH_PC,
	AT_RANGES,
	AT_CALL_FILE,
	AT_CALL_LINE,
	AT_CALL_COLUMN,
	AT_DECL_FILE,
	AT_DECL_LINE,
	AT_NORETURN,
	/* Of types. */
	AT_TYPE,
	AT_BYTE_SIZE,
	AT_BIT_SIZE,
	AT_MEMBER_OFFSET,
	AT_UPPER_BOUND,
	AT_ELEMENT_COUNT,
	/* Of a unit's first entry. */
	AT_LINE_TABLE,
	AT_FOLDER,
	AT_LANGUAGE,
	AT_SPLIT_NAME,
	AT_SPLIT_ID,
	AT_STRINGS_BASE,
	AT_ADDRESSES_BASE,
	AT_RANGE_LISTS_BASE,
	AT_SPLIT_RANGES_BASE,
	/* The rest are not read from a lean file. */
	AT_DECLARATION,
	FIRST_COLD_ATTRIBUTE = AT_DECLARATION,
	AT_SIGNATURE,
	AT_IMPORT,
	AT_ENCODING,
	AT_LOWER_BOUND,
	AT_BIT_OFFSET,
	AT_DATA_BIT_OFFSET,
	AT_CONTAINING_TYPE,
	AT_VIRTUALITY,
	AT_DISCRIMINANT_VALUE,
	AT_CONST_VALUE,
	AT_EXTERNAL,
	AT_LOCATION,
	AT_FRAME_BASE,
	AT_LOCATION_LISTS_BASE,
	/* Of calls. GNU's forms have AT_LOW_PC for the return address, and AT_ORIGIN for the callee or parameter. */
	AT_CALL_RETURN_PC,
	AT_CALL_PC,
	AT_CALL_ORIGIN,
	AT_CALL_TARGET,
	AT_CALL_VALUE,
	AT_CALL_PARAMETER,
	AT_CALL_TAIL_CALL,
	AT_CALL_ALL_CALLS, /* or all tail calls */
	AT_COUNT
};
_Static_assert(AT_COUNT <= 64, "an abbreviation has one bit for each attribute");

/* Passes over `gap` bytes, then reads one value. */
struct step {
	uint64_t constant; /* the value, if the encoding takes no bytes; else 0 */
	uint32_t gap;
	uint16_t form;
	uint8_t encoding, attribute;
};

struct steps {
	uint32_t first, end; /* in the table's list */
	uint32_t last_gap;
};

/* Where a value lies among an entry's bytes. Its size is 0 if it has none there. */
struct field {
	uint8_t offset, size;
};

/* Most entries have values of fixed sizes only. They can be read with no steps, and so with few branches. */
struct fixed_layout {
	bool can_skip; /* with its children, by `sibling` if it has that and else by `size` */
	bool is_plain; /* it says no more than a DW_FORM_strp name, a DW_FORM_ref4 type and one small number */
	uint8_t size;
	struct field sibling, name, type, number;
	uint32_t constant; /* the number, if that takes no bytes */
};

#define BIT(number) (1ULL << (number))
#define COMPOSITE_TAGS                                                                                                 \
	(BIT(DW_TAG_structure_type) | BIT(DW_TAG_class_type) | BIT(DW_TAG_union_type) | BIT(DW_TAG_enumeration_type))
#define CLASS_TAGS (COMPOSITE_TAGS | BIT(DW_TAG_interface_type))
/* A plain entry may have these too. */
#define INCIDENTAL_ATTRIBUTES (BIT(AT_OTHER) | BIT(AT_SIBLING) | BIT(AT_DECL_FILE) | BIT(AT_DECL_LINE))

struct abbreviation {
	uint64_t code;
	uint64_t attributes; /* a bit for each `enum attribute` */
	uint16_t tag;
	bool has_children;
	struct steps reading;
	struct steps skipping; /* these read only the sibling, and values whose size varies */
	struct fixed_layout fixed;
};

typedef VECTOR(struct step) step_list;

struct abbreviations {
	VECTOR(struct abbreviation) by_code;
	step_list reading, skipping;
};

/* Replaces the table's content, and reuses its memory. */
bool read_abbreviations(struct cursor bytes, struct dwarf_sizes sizes, bool is_lean, struct abbreviations *table);
void abbreviations_deinit(struct abbreviations *table);

static inline bool has_attribute(const struct abbreviation *abbreviation, enum attribute attribute)
{
	return abbreviation->attributes >> attribute & 1;
}

/* `tags` has a bit for each. A switch over them would often be mispredicted. */
static ALWAYS_INLINE bool has_tag(const struct abbreviation *abbreviation, uint64_t tags)
{
	return abbreviation->tag < 64 && tags >> abbreviation->tag & 1;
}

/* NULL for an unknown code. Compilers number them from 1, which needs no search. */
static ALWAYS_INLINE const struct abbreviation *find_abbreviation(const struct abbreviations *table, uint64_t code)
{
	if (code - 1 < table->by_code.count && table->by_code.items[code - 1].code == code)
		return &table->by_code.items[code - 1];

	size_t count = vector_count_up_to(&table->by_code, code);

	return count && table->by_code.items[count - 1].code == code ? &table->by_code.items[count - 1] : NULL;
}
