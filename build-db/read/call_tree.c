#include "build-db/read/call_tree.h"

#include <dwarf.h>

#include "common/bounds.h"
#include "common/error.h"

static uint32_t number_of(Dwarf_Attribute *attribute)
{
	Dwarf_Word value;

	return attribute && dwarf_formudata(attribute, &value) == 0 ? (uint32_t)value : 0;
}

struct range_owner {
	interval_list *list;
	uint32_t value;
	bool is_function;
};

/* A linker leaves the ranges of discarded code at 0, 1 or -1. */
static void add_range(struct call_tree *tree, struct range_owner owner, uint64_t start, uint64_t end)
{
	const struct dwarf_context *context = tree->context;
	const struct interval *section = start < end ? interval_at(&context->code, start) : NULL;
	bool is_live = start || (context->zero_is_code &&
				 (!owner.is_function || !context->zero_size || end == context->zero_size));

	if (section && !start && owner.is_function)
		*(is_live ? &tree->live_at_zero : &tree->dead_at_zero) = true;
	if (section && is_live)
		vector_push(owner.list, (struct interval){ start, min_u64(end, section->end), owner.value });
}

static bool add_ranges(struct call_tree *tree, Dwarf_Die *die, struct range_owner owner)
{
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
		add_range(tree, owner, start, end);
	return next == 0 || fail("address ranges: %s", dwarf_errmsg(-1));
}

static bool describe_function(const struct call_tree *tree, Dwarf_Die *die, struct function_name *function)
{
	Dwarf_Attribute storage;
	Dwarf_Attribute *name = dwarf_attr_integrate(die, DW_AT_linkage_name, &storage)
					?: dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &storage);

	function->unmangled = !name && tree->is_cxx;
	name = name ?: dwarf_attr_integrate(die, DW_AT_name, &storage);
	function->name = name ? dwarf_formstring(name) : NULL;
	if (name && !function->name)
		return fail("a function's name: %s", dwarf_errmsg(-1));
	if (name && strnlen(function->name, MAX_NAME_LENGTH + 1) > MAX_NAME_LENGTH)
		return fail("a function's name is longer than the limit of %u bytes", MAX_NAME_LENGTH);
	function->declared_line = number_of(dwarf_attr_integrate(die, DW_AT_decl_line, &storage));
	return true;
}

/* Most calls are to a few functions, and following their references is the larger part of a call's cost. */
static bool find_name(struct call_tree *tree, Dwarf_Die *die, Dwarf_Attribute *origin, uint32_t *number)
{
	struct function_name function;
	Dwarf_Die target = *die;

	if (origin && !dwarf_formref_die(origin, &target))
		return fail("an inlined function's origin: %s", dwarf_errmsg(-1));
	*number = record_set_add(&tree->origins, &target.addr, sizeof(target.addr));
	if (*number <= tree->names.count)
		return true;
	if (!describe_function(tree, &target, &function))
		return false;
	vector_push(&tree->names, function);
	return true;
}

/* What a function's or a call's DIE says. */
struct attributes {
	struct call call;
	Dwarf_Attribute origin, low, high; /* `valp` is NULL for one that it lacks */
	bool has_ranges;
};

/* One pass over the attributes, where dwarf_attr() would make one for each. */
static int note_attribute(Dwarf_Attribute *attribute, void *context)
{
	struct attributes *found = context;

	switch (attribute->code) {
	case DW_AT_abstract_origin:
		found->origin = *attribute;
		break;
	case DW_AT_low_pc:
		found->low = *attribute;
		break;
	case DW_AT_high_pc:
		found->high = *attribute;
		break;
	case DW_AT_ranges:
		found->has_ranges = true;
		break;
	case DW_AT_call_file:
		found->call.file = number_of(attribute);
		break;
	case DW_AT_call_line:
		found->call.line = number_of(attribute);
		break;
	case DW_AT_call_column:
		found->call.column = number_of(attribute);
		break;
	default:
		break;
	}
	return DWARF_CB_OK;
}

static bool add_call_ranges(struct call_tree *tree, Dwarf_Die *die, struct attributes *found)
{
	struct range_owner owner = { &tree->ranges, (uint32_t)tree->calls.count + 1, !found->call.caller };
	Dwarf_Addr start;
	Dwarf_Word length;

	/* Most have a start and a length, which dwarf_ranges() would search the DIE for again. */
	if (found->low.valp && found->high.valp &&
	    (found->high.form == DW_FORM_data4 || found->high.form == DW_FORM_data8) &&
	    dwarf_formaddr(&found->low, &start) == 0 && dwarf_formudata(&found->high, &length) == 0) {
		add_range(tree, owner, start, start + length);
		return true;
	}
	return !(found->has_ranges || found->high.valp) || add_ranges(tree, die, owner);
}

/* Makes `*call` the new call, or 0 for a function without live code. */
static bool add_call(struct call_tree *tree, Dwarf_Die *die, uint32_t *call)
{
	struct attributes found = { .call = { .caller = *call, .file = UINT32_MAX } };
	size_t range_count = tree->ranges.count;

	if (dwarf_getattrs(die, note_attribute, &found, 0) < 0)
		return fail("a function's attributes: %s", dwarf_errmsg(-1));
	if (!add_call_ranges(tree, die, &found))
		return false;
	if (!*call && tree->ranges.count == range_count)
		return true;
	if (!find_name(tree, die, *call && found.origin.valp ? &found.origin : NULL, &found.call.name))
		return false;
	vector_push(&tree->calls, found.call);
	*call = (uint32_t)tree->calls.count;
	return true;
}

struct position {
	uint32_t call; /* 0 outside live code */
	unsigned nesting, inline_depth;
};

enum promise {
	HOLDS_NO_CODE,
	SELDOM_HOLDS_CODE, /* a type or a function's declaration, where a lambda or a nested function may be */
	HOLDS_CODE,
};

static bool has_code(Dwarf_Die *function)
{
	return dwarf_hasattr(function, DW_AT_low_pc) || dwarf_hasattr(function, DW_AT_ranges);
}

static enum promise promise_of(const struct call_tree *tree, Dwarf_Die *die, int tag, uint32_t call)
{
	switch (tag) {
	case DW_TAG_subprogram:
		return has_code(die) ? HOLDS_CODE : SELDOM_HOLDS_CODE;
	case DW_TAG_inlined_subroutine:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
		return HOLDS_CODE;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_interface_type:
	case DW_TAG_enumeration_type:
		return tree->is_c ? HOLDS_NO_CODE : call ? HOLDS_CODE : SELDOM_HOLDS_CODE;
	default:
		return HOLDS_NO_CODE;
	}
}

static bool enter(struct call_tree *tree, Dwarf_Die *die, int tag, struct position *position)
{
	if (++position->nesting > MAX_DWARF_NESTING)
		return fail("entries nest deeper than the limit of %d", MAX_DWARF_NESTING);
	if (tag == DW_TAG_subprogram)
		position->call = position->inline_depth = 0;
	else if (tag != DW_TAG_inlined_subroutine || !position->call)
		return true;
	else if (++position->inline_depth > MAX_INLINE_DEPTH)
		return fail("calls are inlined deeper than the limit of %d", MAX_INLINE_DEPTH);
	return (tag == DW_TAG_subprogram && !has_code(die)) || add_call(tree, die, &position->call);
}

/*
 * libdw finds a sibling by reading all of a DIE's children again, unless the compiler left a shortcut. Having just
 * read them, we know that the sibling comes after `children_end`, the zero that ends them.
 */
static int next_sibling(const struct call_tree *tree, Dwarf_Die *die, uint8_t *children_end, uint8_t **siblings_end)
{
	Dwarf_Die next = { .cu = die->cu };
	int status;

	if (children_end && children_end + 1 < tree->unit_end) {
		next.addr = children_end + 1;
		status = children_end[1] == 0;
	} else {
		status = dwarf_siblingof(die, &next);
	}
	*siblings_end = next.addr;
	*die = next;
	return status;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_DWARF_NESTING
static bool walk_children(struct call_tree *tree, Dwarf_Die *parent, struct position position, uint8_t **end)
{
	Dwarf_Die die;
	int status = dwarf_child(parent, &die);

	for (*end = NULL; status == 0;) {
		struct position inside = position;
		uint8_t *children_end = NULL;
		int tag = dwarf_tag(&die);
		enum promise promise = promise_of(tree, &die, tag, position.call);

		if (promise == SELDOM_HOLDS_CODE && !tree->is_thorough)
			vector_push(&tree->put_off, die);
		else if (promise != HOLDS_NO_CODE &&
			 !(enter(tree, &die, tag, &inside) && walk_children(tree, &die, inside, &children_end)))
			return false;
		status = next_sibling(tree, &die, children_end, end);
	}
	return status > 0 || fail("%s", dwarf_errmsg(-1));
}

static void note_language(struct call_tree *tree, int language)
{
	tree->is_c =
		language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 || language == DW_LANG_C11;
	tree->is_cxx = language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
		       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static void settle_ranges(struct call_tree *tree)
{
	vector_each (range, &tree->ranges)
		if (!tree->calls.items[range->value - 1].caller)
			vector_push(&tree->extent, (struct interval){ range->start, range->end, 1 });
	flatten_intervals(&tree->extent);
	flatten_intervals(&tree->ranges);
}

bool read_call_tree(Dwarf_Die *unit, Dwarf_Die *root, struct call_tree *tree)
{
	uint8_t *children_end;

	note_language(tree, dwarf_srclang(root));
	if (!add_ranges(tree, unit, (struct range_owner){ &tree->extent, 1, false }) ||
	    !walk_children(tree, root, (struct position){ 0 }, &children_end))
		return false;
	vector_each (range, &tree->extent)
		if (!range->start && tree->dead_at_zero && !tree->live_at_zero)
			range->end = 0;
	if (!dwarf_hasattr(unit, DW_AT_high_pc) && !dwarf_hasattr(unit, DW_AT_ranges))
		vector_each (section, &tree->context->code)
			vector_push(&tree->extent, (struct interval){ section->start, section->end, 1 });
	settle_ranges(tree);
	return true;
}

bool read_rest_of_call_tree(struct call_tree *tree)
{
	uint8_t *children_end;

	tree->is_thorough = true;
	vector_each (die, &tree->put_off)
		if (!walk_children(tree, die, (struct position){ 0 }, &children_end))
			return false;
	settle_ranges(tree);
	return true;
}

void call_tree_deinit(struct call_tree *tree)
{
	vector_free(&tree->calls);
	vector_free(&tree->names);
	vector_free(&tree->ranges);
	vector_free(&tree->extent);
	vector_free(&tree->put_off);
	record_set_deinit(&tree->origins);
}
