/* The functions of a unit, and what was inlined where. */
#include <dwarf.h>

#include "build-db/read/unit.h"
#include "common/bounds.h"
#include "common/error.h"

struct walk {
	const struct dwarf_context *context;
	struct call_tree *tree;
	struct record_set origins; /* the DIEs that names came from, numbered as the names are */
	bool is_c, is_cxx;
	bool live_at_zero, dead_at_zero;
};

static uint32_t number_of(Dwarf_Attribute *attribute)
{
	Dwarf_Word value;

	return attribute && dwarf_formudata(attribute, &value) == 0 ? (uint32_t)value : 0;
}

/* A linker leaves the ranges of discarded code at 0, 1 or -1. */
static bool is_live(struct walk *walk, uint64_t start, uint64_t end, bool is_function)
{
	const struct dwarf_context *context = walk->context;

	if (start >= end || !interval_at(&context->code, start))
		return false;
	if (start)
		return true;
	bool fits = context->zero_is_code && (!is_function || !context->zero_size || end == context->zero_size);

	if (is_function)
		*(fits ? &walk->live_at_zero : &walk->dead_at_zero) = true;
	return fits;
}

static bool add_ranges(struct walk *walk, Dwarf_Die *die, uint32_t value, interval_list *ranges)
{
	bool is_function = dwarf_tag(die) == DW_TAG_subprogram;
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
		if (is_live(walk, start, end, is_function))
			vector_push(ranges, (struct interval){
						    start, min_u64(end, interval_at(&walk->context->code, start)->end),
						    value });
	return next == 0 || fail("address ranges: %s", dwarf_errmsg(-1));
}

static bool describe_function(const struct walk *walk, Dwarf_Die *die, struct function_name *function)
{
	Dwarf_Attribute storage;
	Dwarf_Attribute *name = dwarf_attr_integrate(die, DW_AT_linkage_name, &storage)
					?: dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &storage);

	function->unmangled = !name && walk->is_cxx;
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
static bool find_name(struct walk *walk, Dwarf_Die *die, Dwarf_Attribute *origin, uint32_t *number)
{
	struct function_name function;
	Dwarf_Die target = *die;

	if (origin && !dwarf_formref_die(origin, &target))
		return fail("an inlined function's origin: %s", dwarf_errmsg(-1));
	*number = record_set_add(&walk->origins, &target.addr, sizeof(target.addr));
	if (*number <= walk->tree->names.count)
		return true;
	if (!describe_function(walk, &target, &function))
		return false;
	vector_push(&walk->tree->names, function);
	return true;
}

struct call_attributes {
	struct call call;
	Dwarf_Attribute origin;
};

/* One pass over the attributes, where dwarf_attr() would make one for each. */
static int note_attribute(Dwarf_Attribute *attribute, void *context)
{
	struct call_attributes *found = context;

	if (attribute->code == DW_AT_abstract_origin)
		found->origin = *attribute;
	else if (attribute->code == DW_AT_call_file)
		found->call.file = number_of(attribute);
	else if (attribute->code == DW_AT_call_line)
		found->call.line = number_of(attribute);
	else if (attribute->code == DW_AT_call_column)
		found->call.column = number_of(attribute);
	return DWARF_CB_OK;
}

static bool add_call(struct walk *walk, Dwarf_Die *die, uint32_t caller)
{
	struct call_attributes found = { .call = { .caller = caller, .file = UINT32_MAX } };

	if (caller && dwarf_getattrs(die, note_attribute, &found, 0) < 0)
		return fail("an inlined call: %s", dwarf_errmsg(-1));
	if (!find_name(walk, die, found.origin.valp ? &found.origin : NULL, &found.call.name))
		return false;
	vector_push(&walk->tree->calls, found.call);
	return true;
}

struct position {
	uint32_t call; /* 0 outside live code */
	unsigned nesting, inline_depth;
};

/* C has no functions inside types, and types are most of a kernel's DWARF. */
static bool may_hold_functions(const struct walk *walk, int tag)
{
	switch (tag) {
	case DW_TAG_subprogram:
	case DW_TAG_inlined_subroutine:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
		return true;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_interface_type:
	case DW_TAG_enumeration_type:
		return !walk->is_c;
	default:
		return false;
	}
}

static bool enter(struct walk *walk, Dwarf_Die *die, int tag, struct position *position)
{
	struct call_tree *tree = walk->tree;
	size_t range_count = tree->ranges.count;

	if (++position->nesting > MAX_DWARF_NESTING)
		return fail("entries nest deeper than the limit of %d", MAX_DWARF_NESTING);
	if (tag == DW_TAG_subprogram)
		position->call = position->inline_depth = 0;
	else if (tag != DW_TAG_inlined_subroutine || !position->call)
		return true;
	else if (++position->inline_depth > MAX_INLINE_DEPTH)
		return fail("calls are inlined deeper than the limit of %d", MAX_INLINE_DEPTH);
	if (!add_ranges(walk, die, (uint32_t)tree->calls.count + 1, &tree->ranges))
		return false;
	if (tag == DW_TAG_subprogram && tree->ranges.count == range_count)
		return true;
	if (!add_call(walk, die, position->call))
		return false;
	position->call = (uint32_t)tree->calls.count;
	return true;
}

static bool walk_children(struct walk *walk, Dwarf_Die *parent,
			  struct position position) // NOLINT(misc-no-recursion): MAX_DWARF_NESTING
{
	Dwarf_Die die;
	int status;

	for (status = dwarf_child(parent, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
		struct position inside = position;
		int tag = dwarf_tag(&die);

		if (!may_hold_functions(walk, tag))
			continue;
		if (!enter(walk, &die, tag, &inside) || !walk_children(walk, &die, inside))
			return false;
	}
	return status > 0 || fail("%s", dwarf_errmsg(-1));
}

static void note_language(struct walk *walk, int language)
{
	walk->is_c =
		language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 || language == DW_LANG_C11;
	walk->is_cxx = language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
		       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

bool read_call_tree(const struct dwarf_context *context, Dwarf_Die *unit, Dwarf_Die *tree_root, struct call_tree *tree)
{
	struct walk walk = { .context = context, .tree = tree };

	note_language(&walk, dwarf_srclang(tree_root));

	bool done =
		add_ranges(&walk, unit, 1, &tree->extent) && walk_children(&walk, tree_root, (struct position){ 0 });

	record_set_deinit(&walk.origins);
	vector_each (range, &tree->extent)
		if (!range->start && walk.dead_at_zero && !walk.live_at_zero)
			range->end = 0;
	if (!dwarf_hasattr(unit, DW_AT_high_pc) && !dwarf_hasattr(unit, DW_AT_ranges))
		vector_each (section, &context->code)
			vector_push(&tree->extent, (struct interval){ section->start, section->end, 1 });
	vector_each (range, &tree->ranges)
		if (!tree->calls.items[range->value - 1].caller)
			vector_push(&tree->extent, (struct interval){ range->start, range->end, 1 });
	flatten_intervals(&tree->extent);
	flatten_intervals(&tree->ranges);
	return done;
}

void call_tree_deinit(struct call_tree *tree)
{
	vector_free(&tree->calls);
	vector_free(&tree->names);
	vector_free(&tree->ranges);
	vector_free(&tree->extent);
}
