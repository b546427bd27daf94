#include "build-db/types/dies.h"

#include "common/bounds.h"

/* Entries of other units that a thread keeps. Each takes about 70 bytes. */
#define MAX_KEPT_DIES (2U << 20)

static uint32_t add_die(struct die_unit *unit, uint64_t offset)
{
	uint32_t *bucket = &unit->buckets.items[offset / BUCKET_BYTES];

	vector_reserve(&unit->dies, 1);
	unit->dies.items[unit->dies.count++] = (struct die){ .offset = (uint32_t)offset, .next = *bucket };
	return *bucket = (uint32_t)unit->dies.count;
}

#define SCOPE_TAGS                                                                                                     \
	(BIT(DW_TAG_namespace) | BIT(DW_TAG_structure_type) | BIT(DW_TAG_class_type) | BIT(DW_TAG_union_type))
#define LISTED_TAGS                                                                                                    \
	(SCOPE_TAGS | BIT(DW_TAG_enumeration_type) | BIT(DW_TAG_typedef) | BIT(DW_TAG_base_type) |                     \
	 BIT(DW_TAG_imported_unit))

/* An entry does not say what it is inside of, so all that have a scope are found in advance. C has no scopes. */
static void list_dies(struct die_finder *finder, struct die_unit *listed)
{
	const struct dwarf_unit *unit = listed->unit;
	uint64_t size = unit->header.end - unit->header.offset;
	struct cursor cursor = unit->children;
	struct dwarf_entry entry;
	uint32_t scope = 0;

	if (size > UINT32_MAX)
		cursor_overrun(&cursor);
	for (;;) {
		uint64_t offset = size - cursor_left(&cursor);
		const struct abbreviation *abbreviation = next_abbreviation(unit, &cursor);
		uint32_t number = abbreviation && has_tag(abbreviation, LISTED_TAGS) ? add_die(listed, offset) : 0;

		if (number) {
			listed->dies.items[number - 1].scope = scope;
			listed->dies.items[number - 1].is_listed = true;
		}
		if (!abbreviation && !scope)
			break;
		if (!abbreviation) {
			scope = listed->dies.items[scope - 1].scope;
		} else if (!listed->is_c && abbreviation->has_children && has_tag(abbreviation, SCOPE_TAGS)) {
			read_attributes(unit, abbreviation, &cursor, &entry);
			scope = number;
		} else {
			skip_entry(unit, abbreviation, &cursor);
		}
	}
	listed->listed_count = (uint32_t)listed->dies.count;
	finder->has_met_damage |= cursor.has_overrun;
}

#define LANGUAGES_COUNTING_FROM_1                                                                                      \
	(BIT(DW_LANG_Ada83) | BIT(DW_LANG_Ada95) | BIT(DW_LANG_Cobol74) | BIT(DW_LANG_Cobol85) |                       \
	 BIT(DW_LANG_Fortran77) | BIT(DW_LANG_Fortran90) | BIT(DW_LANG_Fortran95) | BIT(DW_LANG_Fortran03) |           \
	 BIT(DW_LANG_Fortran08) | BIT(DW_LANG_Pascal83) | BIT(DW_LANG_Modula2) | BIT(DW_LANG_Modula3) |                \
	 BIT(DW_LANG_PLI) | BIT(DW_LANG_Julia))

static void open_die_unit(struct die_finder *finder, struct die_unit *opened, const struct dwarf_unit *unit,
			  uint64_t key)
{
	uint64_t language = entry_number(&unit->root, AT_LANGUAGE, 0);
	size_t bucket_count = (unit->header.end - unit->header.offset) / BUCKET_BYTES + 1;

	opened->dies.count = opened->buckets.count = 0;
	vector_reserve(&opened->buckets, bucket_count);
	memset(opened->buckets.items, 0, (opened->buckets.count = bucket_count) * sizeof(uint32_t));
	opened->unit = unit;
	opened->context = add_type_context(finder->graph, key);
	opened->lasting_strings = unit->file == finder->linked_file || unit->file == finder->linked_file->supplement
					  ? (uintptr_t)unit->file->sections[DEBUG_STR].next
					  : 0;
	opened->is_c = is_c_language(language);
	opened->is_rust = language == DW_LANG_Rust;
	opened->has_other_arrays = language < 64 && LANGUAGES_COUNTING_FROM_1 >> language & 1;
	list_dies(finder, opened);
}

static void die_unit_deinit(struct die_unit *unit)
{
	vector_free(&unit->buckets);
	vector_free(&unit->dies);
	vector_free(&unit->nodes);
	vector_free(&unit->imports);
}

static void forget_others(struct die_finder *finder)
{
	vector_each (other, &finder->others) {
		die_unit_deinit(*other);
		free(*other);
	}
	vector_free(&finder->others);
	record_set_deinit(&finder->other_keys);
}

void start_pass(struct die_finder *finder, struct unit_cache *cache, const struct dwarf_unit *unit, uint64_t key)
{
	finder->cache = cache;
	finder->pass++;
	finder->own_key = key;
	finder->has_met_damage = false;
	finder->own.unit = unit;
	if (unit)
		open_die_unit(finder, &finder->own, unit, key);
}

static void move_numbers(number_list *from, number_list *to)
{
	vector_reserve(to, from->count);
	vector_each (number, from)
		to->items[to->count++] = *number;
	from->count = 0;
}

void end_pass(struct die_finder *finder)
{
	const struct dwarf_file *file = finder->own.unit ? finder->own.unit->file : finder->linked_file;
	size_t kept = 0;

	pthread_mutex_lock(&finder->graph->lock);
	vector_each (unit, &finder->changed) {
		struct type_context *context = type_context(finder->graph, (*unit)->context);

		context->is_c |= (*unit)->is_c;
		move_numbers(&(*unit)->nodes, &context->nodes);
		move_numbers(&(*unit)->imports, &context->imports);
	}
	pthread_mutex_unlock(&finder->graph->lock);
	finder->changed.count = 0;
	if (finder->pass % 64 == 0)
		vector_each (other, &finder->others)
			kept += (*other)->dies.count;
	/* A `.dwo` file is about to be closed. */
	if (kept > MAX_KEPT_DIES || (file != finder->linked_file && file->units.count > 1))
		forget_others(finder);
}

void die_finder_deinit(struct die_finder *finder)
{
	forget_others(finder);
	die_unit_deinit(&finder->own);
	vector_free(&finder->unread);
	vector_free(&finder->queue);
	vector_free(&finder->changed);
}

static void note_change(struct die_finder *finder, struct die_unit *unit)
{
	if (!unit->nodes.count && !unit->imports.count)
		vector_push(&finder->changed, unit);
}

void keep_node(struct die_finder *finder, struct die_unit *unit, uint32_t node)
{
	note_change(finder, unit);
	vector_push(&unit->nodes, node);
}

static bool is_shared(const struct dwarf_unit *unit)
{
	return unit->root.abbreviation->tag != DW_TAG_compile_unit;
}

/* The units of a `.dwo` file share the context of their skeleton. */
static uint64_t context_key(const struct die_finder *finder, const struct dwarf_unit *unit)
{
	const struct dwarf_file *file = unit->file;

	if (file == finder->linked_file)
		return unit->header.offset;
	if (file == finder->linked_file->supplement)
		return 1ULL << 62 | unit->header.offset;
	if (file->package && file->type_units.count)
		return 1ULL << 63 | file->type_units.items[0].signature;
	return finder->own_key;
}

struct die_unit *find_die_unit(struct die_finder *finder, struct entry_place place)
{
	const struct dwarf_unit *unit = open_unit_at(finder->cache, place);

	if (!unit) {
		finder->has_met_damage = true;
		return NULL;
	}
	uint64_t key[] = { (uintptr_t)unit->file, unit->header.offset };
	uint32_t number = record_set_add(&finder->other_keys, key, sizeof(key));

	if (number > finder->others.count) {
		struct die_unit *other = must_allocate(1, sizeof(*other));

		vector_push(&finder->others, other);
		open_die_unit(finder, other, unit, context_key(finder, unit));
		if (is_shared(unit))
			vector_push(&finder->unread, other);
	}
	finder->others.items[number - 1]->unit = unit;
	return finder->others.items[number - 1];
}

static bool lies_in(const struct die_unit *unit, struct entry_place place)
{
	return unit && unit->unit && unit_holds(unit->unit, place);
}

struct die_reference find_new_die(struct die_finder *finder, struct die_unit *from, const struct dwarf_unit *unit,
				  const struct dwarf_value *reference)
{
	struct entry_place place = place_of(unit, reference);
	struct die_unit *found = from;

	if (unlikely(!lies_in(from, place))) {
		found = lies_in(&finder->own, place) ? &finder->own : find_die_unit(finder, place);
		if (!found)
			return (struct die_reference){ NULL, 1 };
		if (from && is_shared(found->unit) &&
		    (!from->imports.count || *vector_last(&from->imports) != found->context)) {
			note_change(finder, from);
			vector_push(&from->imports, found->context);
		}
	}
	uint64_t offset = place.offset - found->unit->header.offset;

	return (struct die_reference){ found, die_at(found, offset) ?: add_die(found, offset) };
}

bool read_die(struct die_reference die, struct dwarf_entry *entry, struct cursor *children)
{
	const uint8_t *end = read_head(die, entry);

	*children = die.unit->unit->children;
	children->next = end && entry->abbreviation->has_children ? end : children->end;
	return end;
}

const struct abbreviation *abbreviation_of(struct die_reference listed)
{
	struct cursor cursor = bytes_of(listed);

	return next_abbreviation(listed.unit->unit, &cursor);
}

/* The last part of a name. Changes `die` to the scope before it, whose number may be 0. */
static const char *last_part(struct die_finder *finder, struct die_reference *die)
{
	struct dwarf_entry entry;
	struct cursor children;

	/* A stub leads to a type unit, and a definition there to a declaration inside its scopes. */
	for (unsigned step = 0; step < 4 && die->unit && read_die(*die, &entry, &children); step++) {
		const struct dwarf_unit *unit = die->unit->unit;
		const char *name = entry_string(unit, &entry, AT_NAME);
		bool is_stub = !name && entry_has(&entry, AT_SIGNATURE);

		if (is_stub || entry_has(&entry, AT_SPECIFICATION)) {
			*die = find_die(finder, die->unit, unit,
					&entry.values[is_stub ? AT_SIGNATURE : AT_SPECIFICATION]);
			continue;
		}
		die->number = die_of(*die)->scope;
		return name ?: entry.abbreviation->tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}";
	}
	finder->has_met_damage = true;
	die->number = 0;
	return "?";
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static uint64_t fingerprint_name(struct die_finder *finder, struct die_reference die, unsigned depth)
{
	if (!die.number || depth > MAX_DIE_DEPTH)
		return 0;
	if (!die_of(die)->name_fingerprint) {
		struct die_reference scope = die;
		const char *part = last_part(finder, &scope);
		uint64_t fingerprint = mix_hash(mix_hash(0, fingerprint_string(finder, part)),
						fingerprint_name(finder, scope, depth + 1));

		die_of(die)->name_fingerprint = fingerprint;
	}
	return die_of(die)->name_fingerprint;
}

uint64_t fingerprint_die_name(struct die_finder *finder, struct die_reference die)
{
	return fingerprint_name(finder, die, 0);
}

void put_die_name(struct die_finder *finder, struct die_reference die, text *name)
{
	const char *parts[MAX_DIE_DEPTH];
	size_t count = 0;

	while (die.number && count < MAX_DIE_DEPTH)
		parts[count++] = last_part(finder, &die);
	while (count-- && name->count < MAX_NAME_LENGTH) {
		put_bytes(name, parts[count], strnlen(parts[count], MAX_NAME_LENGTH));
		put(name, count ? "::" : "");
	}
}
