#include "build-db/types/fingerprint.h"

/* Names and references, and what is no part of a type. */
#define NOT_NUMBERS                                                                                                    \
	(BIT(AT_NAME) | BIT(AT_TYPE) | BIT(AT_CONTAINING_TYPE) | BIT(AT_SPECIFICATION) | INCIDENTAL_ATTRIBUTES)
#define MEMBER_TAGS                                                                                                    \
	(BIT(DW_TAG_member) | BIT(DW_TAG_inheritance) | BIT(DW_TAG_variant_part) | BIT(DW_TAG_variant) |               \
	 BIT(DW_TAG_enumerator) | BIT(DW_TAG_subrange_type) | BIT(DW_TAG_formal_parameter) |                           \
	 BIT(DW_TAG_unspecified_parameters))

/* What a type takes from its unit. */
static uint64_t conventions_of(const struct die_unit *unit)
{
	return 2U * unit->unit->header.sizes.address + unit->has_other_arrays;
}

/* A small constant means the same in every form, and gcc chooses the form anew in each unit. */
static ALWAYS_INLINE uint64_t fingerprint_number(const struct dwarf_entry *entry, enum attribute attribute)
{
	const struct dwarf_value *value = &entry->values[attribute];

	if (has_constant(entry, attribute) && value->number <= INT32_MAX)
		return value->number;
	return mix_hash(mix_hash(0, value->form),
			is_block(value) ? hash_bytes(value->bytes, value->size, 0) : value->number);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static ALWAYS_INLINE uint64_t fingerprint_entry(struct die_finder *finder, struct die_unit *unit,
						const struct dwarf_entry *entry, uint64_t name, unsigned depth)
{
	uint64_t numbers = entry->abbreviation->attributes & ~NOT_NUMBERS;
	uint64_t fingerprint = mix_hash(mix_hash(0, numbers) + entry->abbreviation->tag, name);

	for (; numbers; numbers &= numbers - 1)
		fingerprint =
			mix_hash(fingerprint, fingerprint_number(entry, (enum attribute)__builtin_ctzll(numbers)));
	return fingerprint + fingerprint_die(finder, follow(finder, unit, entry, AT_TYPE), depth + 1);
}

static ALWAYS_INLINE bool is_plain(const struct die_unit *unit, const struct abbreviation *abbreviation,
				   const struct cursor *cursor)
{
	return abbreviation->fixed.is_plain && unit->lasting_strings && can_load(cursor, abbreviation->fixed.size);
}

/* In place of read_attributes() and fingerprint_entry(). */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static ALWAYS_INLINE uint64_t fingerprint_plain(struct die_finder *finder, struct die_unit *unit,
						const struct abbreviation *abbreviation, struct cursor *cursor,
						unsigned depth)
{
	const struct fixed_layout *fixed = &abbreviation->fixed;
	struct dwarf_value type = { .number = load_field(cursor, fixed->type), .form = DW_FORM_ref4 };
	uint64_t number = load_field(cursor, fixed->number) | fixed->constant;
	uint64_t fingerprint = mix_hash(0, abbreviation->attributes & ~INCIDENTAL_ATTRIBUTES);

	fingerprint = mix_hash(fingerprint, number << 16 | abbreviation->tag);
	fingerprint = mix_hash(fingerprint, unit->lasting_strings + load_field(cursor, fixed->name));
	cursor->next += fixed->size;
	if (fixed->type.size)
		fingerprint += fingerprint_die(finder, find_die(finder, unit, unit->unit, &type), depth + 1);
	return fingerprint;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static uint64_t fingerprint_members(struct die_finder *finder, struct die_unit *unit, const uint8_t *first,
				    unsigned depth)
{
	const struct dwarf_unit *dwarf = unit->unit;
	struct cursor children = { first, dwarf->children.end, dwarf->children.is_big_endian };
	const struct abbreviation *abbreviation;
	struct dwarf_entry entry;
	uint64_t fingerprint = 0;

	for (size_t open = 0; (abbreviation = next_abbreviation(dwarf, &children)) || open;) {
		if (!abbreviation) {
			open--;
		} else if (!has_tag(abbreviation, MEMBER_TAGS)) {
			skip_entry(dwarf, abbreviation, &children);
		} else if (is_plain(unit, abbreviation, &children) && !abbreviation->has_children) {
			fingerprint = mix_hash(fingerprint,
					       fingerprint_plain(finder, unit, abbreviation, &children, depth) + open);
		} else {
			read_attributes(dwarf, abbreviation, &children, &entry);

			uint64_t name = fingerprint_string(finder, entry_string(dwarf, &entry, AT_NAME));

			fingerprint =
				mix_hash(fingerprint, fingerprint_entry(finder, unit, &entry, name, depth) + open);
			open += abbreviation->has_children;
		}
	}
	finder->has_met_damage |= children.has_overrun;
	return fingerprint + children.has_overrun;
}

/* `children` is where the entry ends. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static ALWAYS_INLINE uint64_t fingerprint_whole(struct die_finder *finder, struct die_unit *unit,
						const struct dwarf_entry *entry, const uint8_t *children, uint64_t name,
						unsigned depth)
{
	uint64_t fingerprint = mix_hash(conventions_of(unit), fingerprint_entry(finder, unit, entry, name, depth));

	if (entry_has(entry, AT_CONTAINING_TYPE))
		fingerprint =
			mix_hash(fingerprint,
				 fingerprint_die(finder, follow(finder, unit, entry, AT_CONTAINING_TYPE), depth + 1));
	if (entry->abbreviation->has_children)
		fingerprint = mix_hash(fingerprint, fingerprint_members(finder, unit, children, depth));
	return fingerprint;
}

/* A tag in a function, or in Rust, may share its name with another of its unit. */
static uint64_t fingerprint_declaration(struct die_reference die, const struct dwarf_entry *entry, uint64_t name)
{
	uint64_t fingerprint = mix_hash(mix_hash(0, name), entry->abbreviation->tag);

	if (!die_of(die)->defines_tag || (die_of(die)->is_listed && !die.unit->is_rust))
		return fingerprint;
	fingerprint = mix_hash(fingerprint, entry->values[AT_BYTE_SIZE].number);
	return die_of(die)->is_listed ? fingerprint : mix_hash(fingerprint, constant_or(entry, AT_DECL_LINE, 0));
}

static uint64_t avoid_reserved(uint64_t fingerprint)
{
	return fingerprint > UNKNOWN_FINGERPRINT ? fingerprint : fingerprint + UNKNOWN_FINGERPRINT + 1;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static __attribute__((noinline)) uint64_t fingerprint_any_die(struct die_finder *finder, struct die_reference die,
							      unsigned depth)
{
	struct dwarf_entry entry;
	const uint8_t *children = depth <= MAX_DIE_DEPTH ? read_head(die, &entry) : NULL;
	uint64_t fingerprint;

	if (!children) {
		finder->has_met_damage = true;
		return UNKNOWN_FINGERPRINT;
	}

	const char *own_name = entry_string(die.unit->unit, &entry, AT_NAME);
	bool is_specified = entry_has(&entry, AT_SPECIFICATION);
	uint64_t name = is_specified || (own_name && !die.unit->is_c) ? fingerprint_die_name(finder, die)
								      : fingerprint_string(finder, own_name);

	if (entry_has(&entry, AT_SIGNATURE)) {
		fingerprint = fingerprint_die(finder, follow(finder, die.unit, &entry, AT_SIGNATURE), depth + 1);
	} else if ((own_name || is_specified) && has_tag(entry.abbreviation, COMPOSITE_TAGS)) {
		die_of(die)->defines_tag = !entry_flag(&entry, AT_DECLARATION) && has_constant(&entry, AT_BYTE_SIZE);
		if (!die_of(die)->is_listed)
			queue_die(finder, die);
		fingerprint = avoid_reserved(fingerprint_declaration(die, &entry, name));
	} else {
		fingerprint = avoid_reserved(fingerprint_whole(finder, die.unit, &entry, children, name, depth));
	}
	return fingerprint;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
uint64_t fingerprint_new_die(struct die_finder *finder, struct die_reference die, unsigned depth)
{
	struct cursor cursor = bytes_of(die);
	const struct abbreviation *abbreviation = next_abbreviation(die.unit->unit, &cursor);
	uint64_t fingerprint;

	/* A cycle that passes no tag meets this. */
	die_of(die)->fingerprint = UNKNOWN_FINGERPRINT;
	if (!abbreviation || depth > MAX_DIE_DEPTH || !is_plain(die.unit, abbreviation, &cursor) ||
	    (abbreviation->fixed.name.size && (!die.unit->is_c || has_tag(abbreviation, COMPOSITE_TAGS)))) {
		fingerprint = fingerprint_any_die(finder, die, depth);
	} else {
		fingerprint = fingerprint_plain(finder, die.unit, abbreviation, &cursor, depth);
		if (abbreviation->has_children)
			fingerprint = mix_hash(fingerprint, fingerprint_members(finder, die.unit, cursor.next, depth));
		fingerprint = avoid_reserved(mix_hash(fingerprint, conventions_of(die.unit)));
	}
	return die_of(die)->fingerprint = fingerprint;
}

uint64_t fingerprint_in_full(struct die_finder *finder, struct die_reference die)
{
	uint64_t fingerprint = fingerprint_die(finder, die, 0);
	struct dwarf_entry entry;
	const uint8_t *children;

	if (die_of(die)->defines_tag && !die_of(die)->definition_fingerprint && (children = read_head(die, &entry))) {
		fingerprint = avoid_reserved(fingerprint_whole(finder, die.unit, &entry, children, fingerprint, 0));
		die_of(die)->definition_fingerprint = fingerprint;
	}
	return die_of(die)->definition_fingerprint ?: fingerprint;
}
