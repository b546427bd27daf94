/* Walks a unit for its functions and its variables with fixed places. */
#include "build-db/variables/reader.h"

#include "build-db/dwarf/entry.h"
#include "common/bounds.h"
#include "common/error.h"

void note_global(struct variable_reader *reader, const struct dwarf_entry *entry, bool is_in_function)
{
	const struct dwarf_value *location = &entry->values[AT_LOCATION];
	struct unit_global global;
	bool is_external = false;

	if (!entry_has(entry, AT_LOCATION) || !is_block(location) ||
	    !is_fixed_place(reader->unit, block_of(reader->unit, location), &global))
		return;

	struct dwarf_entry copy = *entry;

	global.declaration = declare_global(reader, reader->unit, &copy, &is_external);
	global.flags |= (is_external ? GLOBAL_IS_EXTERNAL : 0) | (is_in_function ? GLOBAL_IS_IN_FUNCTION : 0);
	if (reader->found.declarations.items[global.declaration - 1].name)
		vector_push(&reader->found.globals, global);
}

bool may_hold_function(const struct variable_reader *reader, const struct abbreviation *abbreviation)
{
	if (abbreviation->tag == DW_TAG_subprogram)
		return !has_attribute(abbreviation, AT_DECLARATION);
	return !reader->tree->is_c && abbreviation->has_children && has_tag(abbreviation, CLASS_TAGS);
}

/* Leaves in the reader the ranges that the call tree has found to be live code. */
static bool find_live_ranges(struct variable_reader *reader, const struct dwarf_entry *entry)
{
	const interval_list *live = &reader->tree->functions;
	interval_list *ranges = &reader->ranges;
	size_t kept = 0;

	ranges->count = 0;
	if (!read_ranges(reader->unit, entry, 1, ranges))
		return false;
	vector_each (range, ranges)
		for (size_t count = vector_count_up_to(live, range->start);
		     count && live->items[count - 1].start == range->start; count--)
			if (live->items[count - 1].end == range->end) {
				ranges->items[kept++] = *range;
				break;
			}
	ranges->count = kept;
	return true;
}

/* The call tree reads classes only where their methods' code would otherwise be missed, and so does this. */
static bool is_worth_entering(const struct variable_reader *reader, const struct abbreviation *abbreviation,
			      bool is_in_function)
{
	unsigned tag = abbreviation->tag;

	if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block)
		return true;
	return may_hold_function(reader, abbreviation) &&
	       (tag == DW_TAG_subprogram || is_in_function || reader->tree->reads_deferred);
}

/* Reads an entry with its descendants. */
static bool walk(struct variable_reader *reader, const uint8_t *start, bool is_in_function)
{
	const struct dwarf_unit *unit = reader->unit;
	struct cursor cursor = { start, unit->children.end, unit->children.is_big_endian };
	size_t depth = 0;
	size_t function_depth = is_in_function ? 0 : SIZE_MAX; /* from here on down, entries are within a function */
	struct dwarf_entry entry;

	do {
		const struct abbreviation *abbreviation = next_abbreviation(unit, &cursor);

		if (!abbreviation) {
			if (!depth--)
				break;
			function_depth = depth < function_depth ? SIZE_MAX : function_depth;
			continue;
		}

		bool is_variable = abbreviation->tag == DW_TAG_variable && has_attribute(abbreviation, AT_LOCATION);
		bool is_function = abbreviation->tag == DW_TAG_subprogram;

		if (!is_variable && !is_worth_entering(reader, abbreviation, depth >= function_depth)) {
			skip_entry(unit, abbreviation, &cursor);
			continue;
		}
		read_attributes(unit, abbreviation, &cursor, &entry);
		if (cursor.has_overrun)
			break;
		if (is_variable)
			note_global(reader, &entry, depth >= function_depth);
		if (is_function && !find_live_ranges(reader, &entry))
			return false;
		if (is_function && reader->ranges.count) {
			if (!read_function(reader, &entry, &cursor))
				return false;
		} else if (abbreviation->has_children) {
			depth++;
			function_depth = is_function ? min_u64(function_depth, depth) : function_depth;
		}
	} while (depth);
	return !cursor.has_overrun || fail("an entry is damaged");
}

/* Functions within functions wait, since each is written in one piece. */
static bool walk_unit(struct variable_reader *reader)
{
	reader->nested.count = 0;
	vector_each (start, &reader->tree->outermost)
		if (!walk(reader, *start, false))
			return false;
	for (size_t i = 0; i < reader->nested.count; i++)
		if (!walk(reader, reader->nested.items[i], true))
			return false;
	return true;
}

static const char *pooled(struct string_pool *pool, const char *name)
{
	size_t length = name ? strnlen(name, MAX_NAME_LENGTH + 1) : 0;

	return length && length <= MAX_NAME_LENGTH ? string_pool_add(pool, name, length) : NULL;
}

#define shrink(vector)                                                                                                 \
	((vector)->count ? (void)((vector)->items = must_resize((vector)->items, (vector)->capacity = (vector)->count, \
								sizeof(*(vector)->items)))                             \
			 : (void)0)

bool read_unit_variables(struct variable_reader *reader, const struct call_tree *tree, struct dwarf_context *context,
			 struct unit_variables *variables)
{
	struct unit_variables *found = &reader->found;

	reader->tree = tree;
	reader->unit = tree->unit;
	reader->cache = tree->cache;
	reader->is_split = tree->unit->file != context->file;
	reader->origin_facts.count = 0;
	record_set_clear(&reader->origins);
	if (!walk_unit(reader)) {
		unit_variables_deinit(found);
		return false;
	}
	pthread_mutex_lock(&context->lock);
	vector_each (declaration, &found->declarations)
		declaration->name = pooled(context->pool, declaration->name);
	vector_each (callee, &found->callees)
		callee->name = pooled(context->pool, callee->name);
	pthread_mutex_unlock(&context->lock);
	shrink(&found->declarations);
	shrink(&found->uses);
	shrink(&found->scopes);
	*variables = *found;
	*found = (struct unit_variables){ 0 };
	return true;
}

void unit_variables_deinit(struct unit_variables *variables)
{
	vector_free(&variables->declarations);
	vector_free(&variables->callees);
	vector_free(&variables->globals);
	vector_free(&variables->functions);
	vector_free(&variables->ranges);
	vector_free(&variables->uses);
	vector_free(&variables->targets);
	text_free(&variables->calls);
	text_free(&variables->scopes);
}

void variable_reader_deinit(struct variable_reader *reader)
{
	record_set_deinit(&reader->origins);
	vector_free(&reader->origin_facts);
	vector_free(&reader->scopes);
	vector_free(&reader->levels);
	vector_free(&reader->nested);
	vector_free(&reader->ranges);
	vector_free(&reader->entries);
	text_free(&reader->expression);
	text_free(&reader->arguments);
}
