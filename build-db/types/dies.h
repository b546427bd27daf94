/* The entries (DIEs) of types and of the scopes that name them, as one thread finds them by their references. */
#pragma once

#include "build-db/dwarf/entry.h"
#include "build-db/types/graph.h"
#include "common/hash.h"
#include "common/text.h"

/* Of types within types, and of scopes. Compilers stay far below it, and a cycle ends here. */
#define MAX_DIE_DEPTH 200

#define BUCKET_BYTES 8

struct die {
	uint32_t offset; /* in its unit */
	uint32_t next;   /* in its bucket */
	/* Each is 0 until it is known. */
	uint64_t fingerprint; /* of the node that a reference to it leads to */
	uint64_t definition_fingerprint;
	uint64_t name_fingerprint; /* of its name with its scopes */
	uint32_t full_node;        /* a tag's definition, or any other type's node */

	uint32_t scope;        /* the namespace or class around it, in the same unit; 0 for none */
	uint32_t handle, pass; /* the handle holds only during that pass */
	bool is_listed;        /* it is outside all functions */
	bool is_own;           /* a module's, rather than its kernel's */
	bool defines_tag;      /* known with the fingerprint */
	bool is_being_added, is_queued;
	uint8_t pointers_followed; /* in a module: one more than were followed from here */
};

/* A unit, with the entries that have been met in it, numbered from 1. */
struct die_unit {
	const struct dwarf_unit *unit; /* valid during the pass in which it was last looked up */
	number_list buckets;           /* for each few bytes of the unit, the latest entry that was met there */
	VECTOR(struct die) dies;
	uint32_t listed_count; /* the listed ones come first */
	uint32_t context;
	number_list nodes, imports; /* not yet added to the context */
	uintptr_t lasting_strings;  /* the address of its DEBUG_STR, if that is one of the finder's `strings`; else 0 */
	bool is_c, is_rust;
	bool has_other_arrays; /* than C's, which count from 0 and lie row by row */
};

/* `unit` is NULL for void, and then `number` is 1 if the reference was damaged instead. */
struct die_reference {
	struct die_unit *unit;
	uint32_t number;
};

/* A pass reads one unit of the linked file, and whatever that leads to. */
struct die_finder {
	struct type_graph *graph;
	const struct dwarf_file *linked_file;
	struct unit_cache *cache;
	uint32_t pass;
	struct die_unit own;
	uint64_t own_key;
	/* Those of dwz, LTO and type units are needed again and again, so they outlast a pass. */
	struct record_set other_keys;
	VECTOR(struct die_unit *) others;
	VECTOR(struct die_unit *) unread;   /* others that have been met for the first time, and no pass is for */
	VECTOR(struct die_unit *) changed;  /* with nodes or imports to add */
	VECTOR(struct die_reference) queue; /* types that are yet to be kept */
	struct cursor strings[2]; /* the sections that stay in place: the linked file's, and its supplement's */
	bool has_met_damage;
};

void start_pass(struct die_finder *finder, struct unit_cache *cache, const struct dwarf_unit *unit, uint64_t key);
/* Adds to the contexts what the pass found. */
void end_pass(struct die_finder *finder);
void die_finder_deinit(struct die_finder *finder);

/* The unit at a place, with its types listed. NULL if it is damaged. */
struct die_unit *find_die_unit(struct die_finder *finder, struct entry_place place);
/* 0 if it has not been met. */
static ALWAYS_INLINE uint32_t die_at(const struct die_unit *unit, uint64_t offset)
{
	uint32_t number = offset / BUCKET_BYTES < unit->buckets.count ? unit->buckets.items[offset / BUCKET_BYTES] : 0;

	while (number && unit->dies.items[number - 1].offset != offset)
		number = unit->dies.items[number - 1].next;
	return number;
}

struct die_reference find_new_die(struct die_finder *finder, struct die_unit *from, const struct dwarf_unit *unit,
				  const struct dwarf_value *reference);

/* `unit` holds the reference. `from` is its die_unit, which then imports a shared unit that it leads to; or NULL. */
static ALWAYS_INLINE struct die_reference find_die(struct die_finder *finder, struct die_unit *from,
						   const struct dwarf_unit *unit, const struct dwarf_value *reference)
{
	uint32_t number = from && reference->form == DW_FORM_ref4 ? die_at(from, reference->number) : 0;

	if (number)
		return (struct die_reference){ from, number };
	return find_new_die(finder, from, unit, reference);
}

/* Void if the entry lacks the attribute. */
static ALWAYS_INLINE struct die_reference follow(struct die_finder *finder, struct die_unit *unit,
						 const struct dwarf_entry *entry, enum attribute attribute)
{
	return entry_has(entry, attribute) ? find_die(finder, unit, unit->unit, &entry->values[attribute])
					   : (struct die_reference){ 0 };
}

/* Leaves `children` empty if it has none. */
bool read_die(struct die_reference die, struct dwarf_entry *entry, struct cursor *children);
const struct abbreviation *abbreviation_of(struct die_reference listed);
void keep_node(struct die_finder *finder, struct die_unit *unit, uint32_t node);

/* Valid until another entry of its unit is found. */
static inline struct die *die_of(struct die_reference reference)
{
	return &reference.unit->dies.items[reference.number - 1];
}

static ALWAYS_INLINE struct cursor bytes_of(struct die_reference die)
{
	const struct dwarf_unit *unit = die.unit->unit;
	uint64_t left = unit->header.end - unit->header.offset - die_of(die)->offset;

	return cursor_over(unit->children.end - left, left, unit->children.is_big_endian);
}

/* NULL if it is damaged, else where its attributes end. */
static ALWAYS_INLINE const uint8_t *read_head(struct die_reference die, struct dwarf_entry *entry)
{
	struct cursor cursor = bytes_of(die);
	const struct abbreviation *abbreviation = next_abbreviation(die.unit->unit, &cursor);

	if (!abbreviation)
		return NULL;
	read_attributes(die.unit->unit, abbreviation, &cursor, entry);
	return cursor.has_overrun ? NULL : cursor.next;
}

static inline void queue_die(struct die_finder *finder, struct die_reference die)
{
	if (!die_of(die)->is_queued)
		vector_push(&finder->queue, die);
	die_of(die)->is_queued = true;
}

/* A linker merges equal strings, so unit after unit has its names at the same addresses. */
static ALWAYS_INLINE uint64_t fingerprint_string(const struct die_finder *finder, const char *string)
{
	array_each (section, finder->strings)
		if ((uintptr_t)string - (uintptr_t)section->next < cursor_left(section))
			return (uintptr_t)string;
	return string ? hash_string(string) : 0;
}

/* Of the name with its scopes, as put_die_name() spells it. */
uint64_t fingerprint_die_name(struct die_finder *finder, struct die_reference die);
void put_die_name(struct die_finder *finder, struct die_reference die, text *name);
