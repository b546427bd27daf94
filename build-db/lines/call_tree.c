#include "build-db/lines/call_tree.h"

#include "build-db/dwarf/entry.h"
#include "common/bounds.h"
#include "common/error.h"

/* Compilers chain a copy to its abstract function, and that to a declaration. A cycle ends here. */
#define MAX_ORIGINS 16

#define BLOCK_TAGS                                                                                                     \
	(BIT(DW_TAG_inlined_subroutine) | BIT(DW_TAG_lexical_block) | BIT(DW_TAG_try_block) |                          \
	 BIT(DW_TAG_catch_block) | BIT(DW_TAG_namespace) | BIT(DW_TAG_module))

/* Takes each fact from the first entry that has it, along the chain of origins. Changes `entry`. */
static bool describe_function(struct call_tree *tree, const struct dwarf_unit *unit, struct dwarf_entry *entry,
			      struct function_name *function)
{
	enum attribute named_by = AT_OTHER;
	bool has_line = false;

	*function = (struct function_name){ 0 };
	for (unsigned step = 0; step <= MAX_ORIGINS; step++) {
		enum attribute name = entry_has(entry, AT_LINKAGE_NAME) ? AT_LINKAGE_NAME : AT_NAME;
		enum attribute link = entry_has(entry, AT_ORIGIN) ? AT_ORIGIN : AT_SPECIFICATION;

		if (entry_has(entry, name) && named_by != name && named_by != AT_LINKAGE_NAME) {
			named_by = name;
			function->name = string_of(unit, &entry->values[name]);
		}
		function->never_returns |= entry_flag(entry, AT_NORETURN);
		if (!has_line && (has_line = entry_has(entry, AT_DECL_LINE)))
			function->declared_line = (uint32_t)entry->values[AT_DECL_LINE].number;
		if (!function->declaring_unit && entry_has(entry, AT_DECL_FILE)) {
			function->declaring_unit = unit;
			function->declared_file = (uint32_t)entry->values[AT_DECL_FILE].number;
		}
		if ((named_by == AT_LINKAGE_NAME && has_line && function->declaring_unit) || !entry_has(entry, link) ||
		    entry->values[link].form == DW_FORM_ref_sig8)
			break;
		if (!read_entry_at(tree->cache, place_of(unit, &entry->values[link]), &unit, entry))
			return fail_within("a function's origin");
	}
	function->unmangled = named_by != AT_LINKAGE_NAME && tree->is_cxx;
	return !named_by || function->name || fail("a function's name is damaged");
}

static bool add_name(struct call_tree *tree, const struct dwarf_unit *unit, struct dwarf_entry *entry)
{
	vector_reserve(&tree->names, 1);
	return describe_function(tree, unit, entry, &tree->names.items[tree->names.count++]);
}

/* Most calls are to a few functions, and following their references is the larger part of a call's cost. */
static bool find_name(struct call_tree *tree, struct dwarf_entry *entry, bool is_inlined, uint32_t *number)
{
	const struct dwarf_unit *unit = tree->unit;
	bool has_origin = is_inlined && entry_has(entry, AT_ORIGIN);
	struct entry_place origin = has_origin ? place_of(unit, &entry->values[AT_ORIGIN]) : (struct entry_place){ 0 };
	uint64_t key[] = { (uintptr_t)origin.file, origin.file ? origin.offset : tree->names.count };

	*number = record_set_add(&tree->origins, key, sizeof(key));
	if (*number <= tree->names.count)
		return true;
	if (has_origin && !read_entry_at(tree->cache, origin, &unit, entry))
		return fail_within("an inlined function's origin");
	return add_name(tree, unit, entry);
}

/* Of the ranges from `first` on, keeps those that start in code, and ends them with their section. */
static void keep_code(struct call_tree *tree, size_t first)
{
	struct interval *section = &tree->code_section;
	size_t kept = first;

	for (size_t i = first; i < tree->ranges.count; i++) {
		struct interval range = tree->ranges.items[i];

		if (range.start < section->start || range.start >= section->end) {
			const struct interval *found = interval_at(&tree->discarded->context->code, range.start);

			if (!found)
				continue;
			*section = *found;
		}
		range.end = min_u64(range.end, section->end);
		if (range.start < range.end)
			tree->ranges.items[kept++] = range;
	}
	tree->ranges.count = kept;
}

static void keep_live(struct call_tree *tree, size_t first, const struct function_name *function)
{
	size_t kept = first;

	for (size_t i = first; i < tree->ranges.count; i++)
		if (is_live_function(tree->discarded, &tree->ranges.items[i],
				     function->unmangled ? NULL : function->name)) {
			vector_push(&tree->functions, tree->ranges.items[i]);
			tree->ranges.items[kept++] = tree->ranges.items[i];
		}
	tree->ranges.count = kept;
}

/* Makes `*number` the new call, or leaves it 0 for a function without live code. */
static bool add_call(struct call_tree *tree, struct dwarf_entry *entry, uint32_t *number)
{
	struct call call = { .caller = *number,
			     .file = (uint32_t)entry_number(entry, AT_CALL_FILE, NO_FILE),
			     .line = (uint32_t)entry_number(entry, AT_CALL_LINE, 0),
			     .column = (uint32_t)entry_number(entry, AT_CALL_COLUMN, 0) };
	size_t first_range = tree->ranges.count;

	tree->has_functions = true;
	if (!read_ranges(tree->unit, entry, (uint32_t)tree->calls.count + 1, &tree->ranges))
		return false;
	keep_code(tree, first_range);
	if (!call.caller && tree->ranges.count == first_range)
		return true;
	if (!find_name(tree, entry, call.caller, &call.name))
		return false;
	if (!call.caller)
		keep_live(tree, first_range, &tree->names.items[call.name - 1]);
	if (call.caller || tree->ranges.count > first_range) {
		vector_push(&tree->calls, call);
		*number = (uint32_t)tree->calls.count;
	}
	return true;
}

struct position {
	uint32_t call; /* 0 outside live code */
	uint16_t nesting, inline_depth;
};

enum code_likelihood {
	HOLDS_NO_CODE,
	SELDOM_HOLDS_CODE, /* a type or a function's declaration, where a lambda or a nested function may be */
	HOLDS_CODE,
};

static bool has_code(const struct abbreviation *function)
{
	return has_attribute(function, AT_LOW_PC) || has_attribute(function, AT_RANGES);
}

static enum code_likelihood likelihood_of(const struct call_tree *tree, const struct abbreviation *abbreviation,
					  uint32_t call)
{
	if (!has_tag(abbreviation, BIT(DW_TAG_subprogram) | BLOCK_TAGS | (tree->is_c ? 0 : CLASS_TAGS)))
		return HOLDS_NO_CODE;
	if (abbreviation->tag == DW_TAG_subprogram)
		return has_code(abbreviation) ? HOLDS_CODE : SELDOM_HOLDS_CODE;
	return call || has_tag(abbreviation, BLOCK_TAGS) ? HOLDS_CODE : SELDOM_HOLDS_CODE;
}

static bool enter(struct call_tree *tree, struct dwarf_entry *entry, struct position *position)
{
	unsigned tag = entry->abbreviation->tag;

	if (++position->nesting > MAX_DWARF_NESTING)
		return fail("entries nest deeper than the limit of %d", MAX_DWARF_NESTING);
	if (tag == DW_TAG_subprogram)
		position->call = position->inline_depth = 0;
	else if (tag != DW_TAG_inlined_subroutine || !position->call)
		return true;
	else if (++position->inline_depth > MAX_INLINE_DEPTH)
		return fail("calls are inlined deeper than the limit of %d", MAX_INLINE_DEPTH);
	return (tag == DW_TAG_subprogram && !has_code(entry->abbreviation)) || add_call(tree, entry, &position->call);
}

static bool is_own_sibling(const struct dwarf_unit *unit, const struct dwarf_entry *entry, struct cursor after)
{
	return entry_has(entry, AT_SIBLING) &&
	       entry->values[AT_SIBLING].number < unit->header.end - unit->header.offset - cursor_left(&after);
}

/* Reads entries up to the end of their list, or only the first with its descendants. */
static bool walk(struct call_tree *tree, struct cursor cursor, bool only_first)
{
	const struct dwarf_unit *unit = tree->unit;
	struct position parents[MAX_DWARF_NESTING + 1];
	struct position position = { 0 };
	struct dwarf_entry entry;

	do {
		const uint8_t *start = cursor.next;
		const struct abbreviation *abbreviation = next_abbreviation(unit, &cursor);

		if (!abbreviation) {
			if (!position.nesting)
				break;
			position = parents[position.nesting - 1];
			continue;
		}
		enum code_likelihood likelihood = likelihood_of(tree, abbreviation, position.call);
		bool is_deferred = likelihood == SELDOM_HOLDS_CODE && !tree->reads_deferred;

		if (!position.nesting && !only_first &&
		    (likelihood != HOLDS_NO_CODE || has_attribute(abbreviation, AT_LOCATION)))
			vector_push(&tree->outermost, start);
		if (is_deferred && abbreviation->has_children)
			vector_push(&tree->deferred, start);
		if (is_deferred || likelihood == HOLDS_NO_CODE) {
			skip_entry(unit, abbreviation, &cursor);
			continue;
		}
		struct position inside = position;

		read_attributes(unit, abbreviation, &cursor, &entry);
		if (cursor.has_overrun || is_own_sibling(unit, &entry, cursor))
			return fail("an entry is damaged");
		if (!enter(tree, &entry, &inside))
			return false;
		if (abbreviation->has_children) {
			parents[position.nesting] = position;
			position = inside;
		}
	} while (!only_first || position.nesting);
	return !cursor.has_overrun || fail("an entry is damaged");
}

static void note_language(struct call_tree *tree, uint64_t language)
{
	tree->is_c = is_c_language(language);
	tree->is_cxx = language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
		       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
	tree->is_assembly = language == DW_LANG_Mips_Assembler;
}

static void settle_ranges(struct call_tree *tree)
{
	vector_sort_by_key(&tree->functions);
	flatten_intervals(&tree->ranges);
}

void call_tree_reset(struct call_tree *tree)
{
	tree->calls.count = tree->names.count = tree->ranges.count = tree->functions.count = tree->deferred.count = 0;
	tree->outermost.count = 0;
	tree->has_functions = tree->is_assembly = tree->reads_deferred = false;
	record_set_clear(&tree->origins);
}

bool read_call_tree(struct call_tree *tree)
{
	note_language(tree, entry_number(&tree->unit->root, AT_LANGUAGE, 0));
	if (!walk(tree, tree->unit->children, false))
		return false;
	settle_ranges(tree);
	return true;
}

bool read_rest_of_call_tree(struct call_tree *tree)
{
	struct cursor children = tree->unit->children;

	tree->reads_deferred = true;
	vector_each (entry, &tree->deferred)
		if (!walk(tree, cursor_at(children, (uint64_t)(*entry - children.next)), true))
			return false;
	settle_ranges(tree);
	return true;
}

void call_tree_deinit(struct call_tree *tree)
{
	vector_free(&tree->calls);
	vector_free(&tree->names);
	vector_free(&tree->ranges);
	vector_free(&tree->functions);
	vector_free(&tree->deferred);
	vector_free(&tree->outermost);
	record_set_deinit(&tree->origins);
}
