/*
 * Adds a unit's types to the graph. Nearly all are there already, so each is first only fingerprinted, and is read a
 * second time if that is new.
 */
#include "build-db/types/describe.h"
#include "build-db/types/fingerprint.h"
#include "build-db/types/own_files.h"
#include "build-db/types/types.h"

/* Types whose fingerprints are found while the slot of an earlier one is fetched. */
#define LOOKAHEAD 3

/* Open addressing, with the key in the slot: a record_set would take three reads from memory. */
struct known_nodes {
	struct known_node {
		uint64_t fingerprint;
		uint32_t node;
	} * slots;
	size_t count, capacity;
};

struct type_reader {
	struct describer describer;
	struct known_nodes known;
	struct type_uses *uses;
	own_files own_files;
	member_list members;
	text name;
};

struct type_reader *type_reader_create(struct type_graph *graph, const struct dwarf_file *file)
{
	struct type_reader *reader = must_allocate(1, sizeof(*reader));

	reader->describer.finder =
		(struct die_finder){ .graph = graph, .linked_file = file, .strings = { file->sections[DEBUG_STR] } };
	if (file->supplement)
		reader->describer.finder.strings[1] = file->supplement->sections[DEBUG_STR];
	reader->known.slots = must_allocate(reader->known.capacity = 1024, sizeof(struct known_node));
	return reader;
}

void type_reader_destroy(struct type_reader *reader)
{
	if (!reader)
		return;
	die_finder_deinit(&reader->describer.finder);
	vector_free(&reader->describer.stack);
	free(reader->known.slots);
	vector_free(&reader->own_files);
	vector_free(&reader->members);
	text_free(&reader->name);
	free(reader);
}

static struct die_finder *finder_of(struct type_reader *reader)
{
	return &reader->describer.finder;
}

static struct described_member member_of(const struct type_reader *reader, const struct description *description,
					 uint32_t number)
{
	return reader->describer.stack.items[description->node.first_member + number];
}

static void drop_members(struct type_reader *reader, const struct description *description)
{
	reader->describer.stack.count = description->node.first_member;
}

/* A tag becomes its declaration, unless `wants_definition`. */
static void describe(struct type_reader *reader, struct die_reference die, bool wants_definition,
		     struct description *description)
{
	struct cursor children;
	struct type_node *node = &description->node;

	describe_type(&reader->describer, die, description, &children);
	if (description->is_alias)
		return;
	if (is_tag(node) && (!wants_definition || node->flags & TYPE_IS_INCOMPLETE)) {
		*node = (struct type_node){ .name = node->name,
					    .kind = node->kind,
					    .flags = TYPE_IS_INCOMPLETE | (node->flags & TYPE_IS_LOCAL),
					    .first_member = node->first_member };
		description->target = (struct die_reference){ 0 };
	} else if (cursor_left(&children)) {
		describe_members(&reader->describer, die, children, description);
	}
}

static struct known_node *slot_of(const struct known_nodes *known, uint64_t fingerprint)
{
	size_t place = fingerprint & (known->capacity - 1);

	while (known->slots[place].node && known->slots[place].fingerprint != fingerprint)
		place = (place + 1) & (known->capacity - 1);
	return &known->slots[place];
}

static uint32_t remember_node(struct known_nodes *known, uint64_t fingerprint, uint32_t node)
{
	if (++known->count > known->capacity / 2) {
		struct known_nodes old = *known;

		known->slots = must_allocate(known->capacity *= 2, sizeof(*known->slots));
		for (size_t i = 0; i < old.capacity; i++)
			if (old.slots[i].node)
				*slot_of(known, old.slots[i].fingerprint) = old.slots[i];
		free(old.slots);
	}
	*slot_of(known, fingerprint) = (struct known_node){ fingerprint, node };
	return node;
}

static uint32_t add_node(struct type_reader *reader, struct type_node node, const struct type_member *members)
{
	return hash_and_add_type_node(finder_of(reader)->graph, node, members);
}

/* Each dimension is an array of the next. */
static uint32_t add_array(struct type_reader *reader, const struct description *description)
{
	uint32_t element = description->node.target;

	for (uint32_t left = (uint32_t)max_u64(description->node.member_count, 1); left--;) {
		struct type_member dimension = description->node.member_count
						       ? member_of(reader, description, left).member
						       : (struct type_member){ 0 };
		bool is_known = dimension.flags & MEMBER_HAS_VALUE;
		struct type_node array = { .kind = TYPE_ARRAY,
					   .flags = is_known ? 0 : TYPE_IS_INCOMPLETE,
					   .size = is_known ? dimension.value : 0,
					   .target = element };

		element = add_node(reader, array, NULL);
	}
	return element;
}

static uint32_t node_of_die(struct type_reader *reader, struct die_reference die, unsigned depth);

// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static uint32_t add_description(struct type_reader *reader, struct die_reference die, struct description *description,
				unsigned depth)
{
	struct type_node *node = &description->node;

	node->hash = description->distinction;
	node->target = node_of_die(reader, description->target, depth + 1);
	if (node->kind == TYPE_ARRAY)
		return add_array(reader, description);
	for (uint32_t i = 0; i < node->member_count; i++) {
		uint32_t type = node_of_die(reader, member_of(reader, description, i).type, depth + 1);

		reader->describer.stack.items[node->first_member + i].member.type = type;
	}
	reader->members.count = reader->name.count = 0;
	for (uint32_t i = 0; i < node->member_count; i++)
		vector_push(&reader->members, member_of(reader, description, i).member);
	if (node->name) {
		put_die_name(finder_of(reader), die, &reader->name);
		node->name = text_string(&reader->name);
	}
	return add_node(reader, *node, reader->members.items);
}

/* What a reference to the entry leads to. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static uint32_t node_of_die(struct type_reader *reader, struct die_reference die, unsigned depth)
{
	uint64_t fingerprint = depth > MAX_DIE_DEPTH ? UNKNOWN_FINGERPRINT : fingerprint_die(finder_of(reader), die, 0);
	uint32_t node = slot_of(&reader->known, fingerprint)->node;
	struct description description;

	if (node || fingerprint == VOID_FINGERPRINT)
		return node;
	if (fingerprint == UNKNOWN_FINGERPRINT || !die.unit || die_of(die)->is_being_added) {
		finder_of(reader)->has_met_damage = true;
		return add_node(reader, (struct type_node){ .kind = TYPE_UNKNOWN }, NULL);
	}
	die_of(die)->is_being_added = true;
	describe(reader, die, false, &description);
	node = description.is_alias ? node_of_die(reader, description.target, depth + 1)
				    : add_description(reader, die, &description, depth);
	drop_members(reader, &description);
	die_of(die)->is_being_added = false;
	return remember_node(&reader->known, fingerprint, node);
}

/* In a module: queues the tags that a type holds, and those that it reaches through as many pointers. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static void need_type(struct type_reader *reader, struct die_reference die, unsigned pointers, unsigned depth)
{
	struct description description;

	if (!die.unit || depth > MAX_DIE_DEPTH || die_of(die)->pointers_followed > pointers)
		return;
	die_of(die)->pointers_followed = (uint8_t)(pointers + 1);
	describe(reader, die, false, &description);

	enum type_kind kind = description.node.kind;

	if (!description.is_alias && is_tag(&description.node))
		queue_die(finder_of(reader), die);
	else if (kind == TYPE_STRUCT || kind == TYPE_UNION)
		for (uint32_t i = 0; i < description.node.member_count; i++)
			need_type(reader, member_of(reader, &description, i).type, pointers, depth + 1);
	if (kind != TYPE_FUNCTION && (kind != TYPE_POINTER || pointers))
		need_type(reader, description.target, pointers - (kind == TYPE_POINTER), depth + 1);
	drop_members(reader, &description);
}

static bool is_own(const struct type_reader *reader, struct die_reference die, const struct dwarf_entry *entry)
{
	uint64_t file = entry_number(entry, AT_DECL_FILE, UINT64_MAX);

	return die.unit == &reader->describer.finder.own && file < reader->own_files.count &&
	       reader->own_files.items[file];
}

/* 0 if its members are damaged. */
static uint32_t node_of_definition(struct type_reader *reader, struct die_reference die, uint64_t fingerprint)
{
	bool is_module = finder_of(reader)->graph->is_module;
	uint32_t node = slot_of(&reader->known, fingerprint)->node;
	struct description description;

	if (node && !is_module)
		return node;
	describe(reader, die, true, &description);
	if (!node && is_tag(&description.node)) {
		description.node.declaration = node_of_die(reader, die, 0);
		node = remember_node(&reader->known, fingerprint, add_description(reader, die, &description, 0));
	}
	for (uint32_t i = 0; is_module && i < description.node.member_count; i++)
		need_type(reader, member_of(reader, &description, i).type, die_of(die)->is_own, 0);
	drop_members(reader, &description);
	return node;
}

/* The definition, if the entry is one of a tag. */
static uint32_t full_node_of_die(struct type_reader *reader, struct die_reference die)
{
	if (!die_of(die)->full_node) {
		uint64_t fingerprint = fingerprint_in_full(finder_of(reader), die);
		uint32_t node = die_of(die)->defines_tag ? node_of_definition(reader, die, fingerprint) : 0;

		node = node ?: node_of_die(reader, die, 0);
		die_of(die)->full_node = node;
	}
	return die_of(die)->full_node;
}

/*
 * A typedef in a class is kept only if something refers to it: templates have very many, with long names. A module
 * would be mostly its kernel's types, so of those it keeps only what its own types and its variables need.
 */
static void consider_listed(struct type_reader *reader, struct die_reference die)
{
	struct die_reference scope = { die.unit, die_of(die)->scope };
	const struct abbreviation *abbreviation = abbreviation_of(die);
	struct dwarf_entry entry;
	struct cursor children;

	if (abbreviation->tag == DW_TAG_imported_unit) {
		if (read_die(die, &entry, &children) && entry_has(&entry, AT_IMPORT))
			find_die(finder_of(reader), die.unit, die.unit->unit, &entry.values[AT_IMPORT]);
		return;
	}
	if (abbreviation->tag == DW_TAG_namespace || has_attribute(abbreviation, AT_SIGNATURE) ||
	    (abbreviation->tag == DW_TAG_typedef && scope.number && abbreviation_of(scope)->tag != DW_TAG_namespace))
		return;
	if (abbreviation->tag != DW_TAG_enumeration_type && !has_attribute(abbreviation, AT_NAME) &&
	    !has_attribute(abbreviation, AT_SPECIFICATION))
		return;
	if (finder_of(reader)->graph->is_module && die.unit->is_c && has_attribute(abbreviation, AT_DECL_FILE)) {
		if (!read_die(die, &entry, &children) || !is_own(reader, die, &entry))
			return;
		die_of(die)->is_own = true;
		need_type(reader, die, 1, 0);
	}
	queue_die(finder_of(reader), die);
}

static void queue_listed(struct type_reader *reader, struct die_unit *unit)
{
	for (uint32_t number = 1; number <= unit->listed_count; number++)
		consider_listed(reader, (struct die_reference){ unit, number });
}

static void keep_queued(struct type_reader *reader)
{
	struct die_finder *finder = finder_of(reader);

	for (size_t next = 0; next < finder->queue.count || finder->unread.count;) {
		if (finder->unread.count) {
			queue_listed(reader, finder->unread.items[--finder->unread.count]);
		} else {
			struct die_reference die = finder->queue.items[next++];

			if (next + LOOKAHEAD < finder->queue.count)
				__builtin_prefetch(
					&reader->known.slots[fingerprint_in_full(
								     finder, finder->queue.items[next + LOOKAHEAD]) &
							     (reader->known.capacity - 1)]);
			keep_node(finder, die.unit, full_node_of_die(reader, die));
		}
	}
	finder->queue.count = 0;
}

void start_unit_types(struct type_reader *reader, struct unit_cache *cache, const struct unit_header *linked,
		      const struct dwarf_unit *unit, const struct line_table *files, struct unit_types *types)
{
	struct type_graph *graph = finder_of(reader)->graph;

	types->uses = reader->uses = add_type_uses(graph);
	if (graph->is_module)
		find_own_files(files, &reader->own_files);
	start_pass(finder_of(reader), cache, unit, linked->offset);
	queue_listed(reader, &finder_of(reader)->own);
	if (unit->file == finder_of(reader)->linked_file)
		return;
	vector_each (type_unit, &unit->file->type_units)
		find_die_unit(finder_of(reader), type_unit->type);
}

uint32_t type_handle(struct type_reader *reader, const struct dwarf_unit *unit, const struct dwarf_value *reference)
{
	struct die_finder *finder = finder_of(reader);
	struct die_reference die = find_die(finder, NULL, unit, reference);

	if (die.unit && die_of(die)->pass == finder->pass)
		return die_of(die)->handle;

	struct type_use use = { (die.unit ?: &finder->own)->context,
				die.unit ? full_node_of_die(reader, die) : node_of_die(reader, die, 0) };

	vector_push(&reader->uses->by_handle, use);
	if (die.unit) {
		die_of(die)->pass = finder->pass;
		die_of(die)->handle = (uint32_t)reader->uses->by_handle.count;
	}
	if (finder->graph->is_module)
		need_type(reader, die, 1, 0);
	return (uint32_t)reader->uses->by_handle.count;
}

bool end_unit_types(struct type_reader *reader)
{
	keep_queued(reader);
	end_pass(finder_of(reader));
	return !finder_of(reader)->has_met_damage || fail("the entries of some types are damaged");
}

bool read_type_units(struct type_reader *reader, struct unit_cache *cache, const struct dwarf_file *package)
{
	struct die_finder *finder = finder_of(reader);
	const struct dwarf_file *file = package->type_units.count ? package : finder->linked_file;
	bool is_whole = true;

	for (size_t number; (number = finder->graph->next_type_unit++) < file->type_units.count;) {
		start_pass(finder, cache, NULL, 0);
		find_die_unit(finder, file->type_units.items[number].type);
		is_whole &= end_unit_types(reader);
		unit_cache_trim(cache);
	}
	return is_whole;
}
