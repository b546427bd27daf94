/* One function: its tree of inlined calls and blocks, with the variables of each. */
#include "build-db/dwarf/entry.h"
#include "build-db/variables/reader.h"
#include "common/bounds.h"
#include "common/error.h"

static void note_use(struct variable_reader *reader, uint32_t declaration)
{
	vector_push(&reader->found.uses, declaration << 1 | (reader->is_first_use ? USE_IS_FIRST : 0));
	reader->is_first_use = false;
}

static bool read_variable(struct variable_reader *reader, struct dwarf_entry *entry, struct variable_scope *scope)
{
	const struct dwarf_unit *unit = reader->unit;
	bool is_argument = entry->abbreviation->tag == DW_TAG_formal_parameter;
	enum scope_item item = is_argument ? ITEM_ARGUMENT : ITEM_LOCAL;
	uint32_t number;

	if (entry_flag(entry, AT_DECLARATION))
		return true;
	if (!is_argument)
		note_global(reader, entry, true);
	if (!declare_variable(reader, &unit, entry, is_argument ? ++scope->parameter_count : 0, &number))
		return false;
	if (number - scope->parameters.first < min_u64(scope->parameters.count, 64))
		scope->met_parameters |= 1ULL << (number - scope->parameters.first);
	if (!is_argument && !reader->found.declarations.items[number - 1].name)
		return true;
	note_use(reader, number);
	if (entry_has(entry, AT_LOCATION) || !entry_has(entry, AT_CONST_VALUE))
		return put_places(reader, unit, entry_has(entry, AT_LOCATION) ? &entry->values[AT_LOCATION] : NULL,
				  scope, ITEM_BITS, item);
	put_uleb128(&reader->found.scopes, item);
	put_constant(&reader->found.scopes, unit, &entry->values[AT_CONST_VALUE]);
	return true;
}

/* A copy may leave out the parameters that are optimized out. */
static void put_missing_parameters(struct variable_reader *reader, const struct variable_scope *scope)
{
	for (uint32_t i = 0; i < min_u64(scope->parameters.count, 64); i++)
		if (!(scope->met_parameters >> i & 1) &&
		    reader->found.declarations.items[scope->parameters.first + i - 1].name) {
			note_use(reader, scope->parameters.first + i);
			put_uleb128(&reader->found.scopes, 1 << ITEM_BITS | ITEM_ARGUMENT);
		}
}

/* Keeps the reader's ranges that hold code of the function, and finds their bounds. */
static void bound_scope(struct variable_reader *reader, const struct variable_scope *function,
			struct variable_scope *scope)
{
	interval_list *ranges = &reader->ranges;
	size_t kept = 0;

	scope->low = UINT64_MAX;
	vector_each (range, ranges)
		if (range->start < range->end && range->start < function->high && range->end > function->low) {
			scope->low = min_u64(scope->low, range->start);
			scope->high = max_u64(scope->high, range->end);
			ranges->items[kept++] = *range;
		}
	ranges->count = kept;
	if (kept)
		scope->start = ranges->items->start;
}

static void put_scope_head(struct variable_reader *reader, enum scope_item item, uint64_t end)
{
	text *bytes = &reader->found.scopes;

	put_uleb128(bytes, reader->ranges.count << ITEM_BITS | item);
	vector_each (range, &reader->ranges) {
		put_sleb128(bytes, (int64_t)(range->start - end));
		put_uleb128(bytes, range->end - range->start);
		end = range->end;
	}
	reader->is_first_use = true;
}

/* A block without ranges is one with the scope around it, as a pack of parameters is. */
static bool open_scope(struct variable_reader *reader, const struct dwarf_entry *entry)
{
	struct variable_scope *outer = &reader->scopes.items[vector_last(&reader->levels)->scope];
	bool is_inlined = entry->abbreviation->tag == DW_TAG_inlined_subroutine;
	struct variable_scope scope = { .start = outer->start, .is_inlined = is_inlined };
	struct level level = { .scope = vector_last(&reader->levels)->scope };

	if (reader->levels.count > MAX_DWARF_NESTING)
		return fail("entries nest deeper than the limit of %d", MAX_DWARF_NESTING);
	if (is_inlined || entry_has(entry, AT_LOW_PC) || entry_has(entry, AT_RANGES)) {
		reader->ranges.count = 0;
		if (!read_ranges(reader->unit, entry, 1, &reader->ranges) ||
		    (is_inlined && entry_has(entry, AT_ORIGIN) &&
		     !declare_parameters(reader, &entry->values[AT_ORIGIN], &scope.parameters)))
			return false;
		bound_scope(reader, reader->scopes.items, &scope);
		scope.head = reader->found.scopes.count;
		scope.was_first_use = reader->is_first_use;
		scope.has_code = reader->ranges.count;
		/* A block's head needs a range, or it would read as an end. */
		if (!is_inlined && !scope.has_code)
			vector_push(&reader->ranges, (struct interval){ scope.start, scope.start, 1 });
		put_scope_head(reader, is_inlined ? ITEM_INLINED : ITEM_BLOCK, outer->start);
		scope.body = reader->found.scopes.count;
		level = (struct level){ .scope = reader->scopes.count, .owns_scope = true };
		vector_push(&reader->scopes, scope);
	}
	vector_push(&reader->levels, level);
	return true;
}

/* A scope with nothing in it is taken back, unless it is a frame at some key. */
static void close_scope(struct variable_reader *reader)
{
	if (!reader->levels.items[--reader->levels.count].owns_scope)
		return;

	const struct variable_scope *scope = &reader->scopes.items[--reader->scopes.count];

	if (scope->has_code)
		put_missing_parameters(reader, scope);
	if (!reader->scopes.count)
		return;
	if (reader->found.scopes.count == scope->body && !(scope->is_inlined && scope->has_code)) {
		reader->found.scopes.count = scope->head;
		reader->is_first_use = scope->was_first_use;
	} else {
		put_uleb128(&reader->found.scopes, ITEM_BLOCK);
		reader->is_first_use = true;
	}
}

static bool read_child(struct variable_reader *reader, const struct abbreviation *abbreviation, struct cursor *cursor)
{
	struct variable_scope *scope = &reader->scopes.items[vector_last(&reader->levels)->scope];
	struct dwarf_entry entry;

	switch (abbreviation->tag) {
	case DW_TAG_formal_parameter:
	case DW_TAG_variable:
		if (abbreviation->has_children) {
			/* They are only annotations. */
			struct cursor attributes = *cursor;

			skip_entry(reader->unit, abbreviation, cursor);
			read_attributes(reader->unit, abbreviation, &attributes, &entry);
		} else {
			read_attributes(reader->unit, abbreviation, cursor, &entry);
		}
		return cursor->has_overrun || !scope->has_code || read_variable(reader, &entry, scope);
	case DW_TAG_call_site:
	case DW_TAG_GNU_call_site:
		read_attributes(reader->unit, abbreviation, cursor, &entry);
		return cursor->has_overrun || read_call(reader, &entry, cursor);
	case DW_TAG_inlined_subroutine:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_GNU_formal_parameter_pack:
		read_attributes(reader->unit, abbreviation, cursor, &entry);
		if (cursor->has_overrun)
			return true;
		if (!open_scope(reader, &entry))
			return false;
		if (!abbreviation->has_children)
			close_scope(reader);
		return true;
	default:
		skip_entry(reader->unit, abbreviation, cursor);
		return true;
	}
}

static bool start_function(struct variable_reader *reader, const struct dwarf_entry *entry)
{
	struct variable_scope whole = { .high = UINT64_MAX };
	struct variable_scope scope = { .has_code = true };

	bound_scope(reader, &whole, &scope);
	vector_each (range, &reader->ranges)
		vector_push(&reader->found.ranges, *range);
	reader->call_key = scope.start;
	reader->has_all_tail_calls = entry_flag(entry, AT_CALL_ALL_CALLS);
	reader->is_first_use = true;
	reader->scopes.count = reader->levels.count = 0;
	if (entry_has(entry, AT_ORIGIN) && !declare_parameters(reader, &entry->values[AT_ORIGIN], &scope.parameters))
		return false;
	vector_push(&reader->scopes, scope);
	vector_push(&reader->levels, (struct level){ .owns_scope = true });
	return put_places(reader, reader->unit, entry_has(entry, AT_FRAME_BASE) ? &entry->values[AT_FRAME_BASE] : NULL,
			  &scope, 0, 0);
}

bool read_function(struct variable_reader *reader, struct dwarf_entry *entry, struct cursor *cursor)
{
	struct unit_variables *found = &reader->found;
	uint64_t key = reader->ranges.items->start;

	if (!start_function(reader, entry))
		return false;
	if (!entry->abbreviation->has_children)
		close_scope(reader);
	while (reader->levels.count) {
		const uint8_t *start = cursor->next;
		const struct abbreviation *abbreviation = next_abbreviation(reader->unit, cursor);

		if (!abbreviation) {
			close_scope(reader);
			continue;
		}
		if (may_hold_function(reader, abbreviation))
			vector_push(&reader->nested, start);
		if (!read_child(reader, abbreviation, cursor))
			return false;
	}
	vector_push(&found->functions,
		    (struct unit_function){ .entry = key,
					    .end = { found->ranges.count, found->uses.count, found->targets.count,
						     found->calls.count, found->scopes.count },
					    .has_all_tail_calls = reader->has_all_tail_calls,
					    .is_external = is_external_function(reader, entry) });
	return true;
}
