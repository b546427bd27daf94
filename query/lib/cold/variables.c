#include "query/lib/cold/variables.h"

#include "common/bounds.h"
#include "schema/variables.h"

/* A scope that the reading is within. */
struct open_scope {
	uint64_t start;   /* of its first range; those of its children and its variables' places count from there */
	uint32_t depth;   /* of inlining */
	uint32_t inlined; /* the number of the innermost inlined copy around it, itself included; 0 for the function */
	bool has_key;     /* in its own ranges */
	bool holds_key;   /* a block is judged by its own ranges and those of the blocks around it in its frame */
};

struct candidate {
	struct variable variable;
	uint64_t declaration;
	uint32_t inlined;
};

struct reading {
	uint64_t key;
	struct cursor scopes, declarations;
	VECTOR(struct open_scope) open;
	VECTOR(uint32_t) callers; /* of each inlined copy, by its number less one */
	VECTOR(struct candidate) candidates;
	uint64_t declaration; /* of the latest variable; 0 where a scope has begun or ended since */
	uint32_t innermost, innermost_depth;
};

static void reading_deinit(struct reading *reading)
{
	vector_free(&reading->open);
	vector_free(&reading->callers);
	vector_free(&reading->candidates);
}

/* Moves `*end` on to the end of the next range. */
static bool next_range_holds(struct cursor *cursor, uint64_t *end, uint64_t key)
{
	uint64_t start = *end + (uint64_t)cursor_sleb128(cursor);
	uint64_t size = cursor_uleb128(cursor);

	*end = start + size;
	return key - start < size;
}

/* A count of 0 stands for one place that holds throughout the scope. The first entry that has the key wins. */
static struct expression read_places(struct cursor *cursor, uint64_t count, uint64_t start, uint64_t key)
{
	struct expression found = { 0 };

	if (!count)
		return next_expression(cursor);
	for (; count > 1 && !cursor->has_overrun; count--) {
		bool holds_key = next_range_holds(cursor, &start, key);
		struct expression place = next_expression(cursor);

		if (holds_key && !found.size)
			found = place;
	}
	return found;
}

static bool read_variable(struct reading *reading, bool is_argument, uint64_t count)
{
	struct open_scope *scope = vector_last(&reading->open);
	struct variable variable = { .depth = scope->depth,
				     .is_argument = is_argument,
				     .place = read_places(&reading->scopes, count, scope->start, reading->key) };

	/* A place that is stored for a whole scope may not have held beyond it. */
	if (!count && !scope->has_key)
		variable.place = (struct expression){ 0 };
	reading->declaration += (uint64_t)cursor_sleb128(&reading->declarations);
	return !scope->holds_key ||
	       vector_add(&reading->candidates, (struct candidate){ variable, reading->declaration, scope->inlined });
}

/* As in the line map, the last inlined copy that has the key is the innermost, even beyond its caller's ranges. */
static bool open_scope(struct reading *reading, bool is_inlined, uint64_t range_count)
{
	struct open_scope scope = *vector_last(&reading->open);
	uint64_t end = scope.start;
	bool holds_key = false;

	if (range_count) {
		struct cursor first = reading->scopes;

		scope.start += (uint64_t)cursor_sleb128(&first);
	}
	for (; range_count && !reading->scopes.has_overrun; range_count--)
		holds_key |= next_range_holds(&reading->scopes, &end, reading->key);
	scope.has_key = holds_key;
	scope.holds_key = is_inlined || (scope.holds_key && holds_key);
	if (is_inlined) {
		if (!vector_add(&reading->callers, scope.inlined))
			return false;
		scope.inlined = (uint32_t)reading->callers.count;
		scope.depth++;
		if (holds_key) {
			reading->innermost = scope.inlined;
			reading->innermost_depth = scope.depth;
		}
	}
	return vector_add(&reading->open, scope);
}

static bool read_scopes(const struct function_record *function, struct reading *reading)
{
	if (!vector_add(&reading->open,
			(struct open_scope){ .start = function->entry, .has_key = true, .holds_key = true }))
		return false;
	while (cursor_left(&reading->scopes) && reading->open.count && reading->open.count <= MAX_DWARF_NESTING + 1) {
		uint64_t head = cursor_uleb128(&reading->scopes);
		enum scope_item item = head & ((1 << ITEM_BITS) - 1);

		if (item == ITEM_INLINED || item == ITEM_BLOCK)
			reading->declaration = 0;
		if (head == ITEM_BLOCK)
			reading->open.count--;
		else if (item == ITEM_ARGUMENT || item == ITEM_LOCAL
				 ? !read_variable(reading, item == ITEM_ARGUMENT, head >> ITEM_BITS)
				 : !open_scope(reading, item == ITEM_INLINED, head >> ITEM_BITS))
			return false;
	}
	return (reading->open.count == 1 && !reading->scopes.has_overrun && !reading->declarations.has_overrun) ||
	       index_damaged(function->index, "a function's variables make no sense");
}

static int compare_variables(const void *left, const void *right)
{
	const struct variable *a = left;
	const struct variable *b = right;

	ORDER_BY(b->is_argument, a->is_argument);
	ORDER_BY(a->order, b->order);
	return strcmp(a->name, b->name);
}

static bool take_frame(const struct symq_index *index, const struct reading *reading, uint32_t inlined,
		       struct variables *variables)
{
	size_t first = variables->list.count;

	vector_each (candidate, &reading->candidates) {
		struct variable *variable = &candidate->variable;
		struct stored_declaration declaration;

		if (candidate->inlined != inlined)
			continue;
		if (!index_declaration(index, candidate->declaration, &declaration))
			return false;
		variable->name = declaration.name;
		variable->type = declaration.type;
		variable->order = variable->is_argument && declaration.position
					  ? declaration.position
					  : UINT32_MAX + (uint64_t)(candidate - reading->candidates.items);
		if (!vector_add(&variables->list, *variable))
			return false;
	}
	if (variables->list.count > first)
		qsort(variables->list.items + first, variables->list.count - first, sizeof(struct variable),
		      compare_variables);
	return true;
}

struct expression frame_base_at(const struct function_record *function, uint64_t key)
{
	struct cursor scopes = function->scopes;

	return read_places(&scopes, cursor_uleb128(&scopes), function->entry, key);
}

bool variables_at(const struct function_record *function, uint64_t key, struct variables *variables)
{
	CLEANUP(reading_deinit)
	struct reading reading = { .key = key, .scopes = function->scopes, .declarations = function->declarations };
	uint32_t chain[MAX_DWARF_NESTING + 2] = { 0 };

	variables->list.count = 0;
	variables->frame_base = read_places(&reading.scopes, cursor_uleb128(&reading.scopes), function->entry, key);
	if (!read_scopes(function, &reading))
		return false;
	variables->frame_count = reading.innermost_depth + 1;
	for (uint32_t depth = reading.innermost_depth, inlined = reading.innermost; depth; depth--) {
		chain[depth] = inlined;
		inlined = reading.callers.items[inlined - 1];
	}
	for (uint32_t depth = 0; depth < variables->frame_count; depth++)
		if (!take_frame(function->index, &reading, chain[depth], variables))
			return false;
	return true;
}
