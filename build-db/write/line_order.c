#include "build-db/write/line_order.h"

struct renumbering {
	const struct lines *old;
	struct lines new;
	uint32_t *scopes, *functions; /* new numbers by old */
};

static uint32_t renumber_scope(struct renumbering *numbers, uint32_t old) // NOLINT(misc-no-recursion): MAX_INLINE_DEPTH
{
	if (!old || numbers->scopes[old])
		return numbers->scopes[old];
	struct call_scope scope = numbers->old->scopes.items[old - 1];

	scope.caller = renumber_scope(numbers, scope.caller);
	if (!numbers->functions[scope.function]) {
		vector_push(&numbers->new.functions, numbers->old->functions.items[scope.function - 1]);
		numbers->functions[scope.function] = (uint32_t)numbers->new.functions.count;
	}
	scope.function = numbers->functions[scope.function];
	vector_push(&numbers->new.scopes, scope);
	return numbers->scopes[old] = (uint32_t)numbers->new.scopes.count;
}

void renumber_lines(struct lines *lines)
{
	auto_free uint32_t *scopes = must_allocate(lines->scopes.count + 1, sizeof(uint32_t));
	auto_free uint32_t *functions = must_allocate(lines->functions.count + 1, sizeof(uint32_t));
	struct renumbering numbers = { .old = lines, .scopes = scopes, .functions = functions };

	vector_each (row, &lines->rows)
		row->values[MAP_SCOPE] = renumber_scope(&numbers, row->values[MAP_SCOPE]);
	numbers.new.rows = lines->rows;
	lines->rows = (map_rows){ 0 };
	lines_deinit(lines);
	*lines = numbers.new;
}

static ALWAYS_INLINE void each_line(struct lines *lines, uint32_t *bases, void (*visit)(uint32_t *line, uint32_t *base))
{
	const struct call_scope *scopes = lines->scopes.items;

	vector_each (row, &lines->rows)
		if (row->values[MAP_LINE])
			visit(&row->values[MAP_LINE], &bases[scopes[row->values[MAP_SCOPE] - 1].function - 1]);
	vector_each (scope, &lines->scopes)
		if (scope->call_line)
			visit(&scope->call_line, &bases[scopes[scope->caller - 1].function - 1]);
}

static void find_lowest(uint32_t *line, uint32_t *lowest) // NOLINT(readability-non-const-parameter)
{
	if (!*lowest || *line < *lowest)
		*lowest = *line;
}

static void subtract(uint32_t *line, uint32_t *base) // NOLINT(readability-non-const-parameter)
{
	*line -= *base;
}

uint32_t *make_lines_relative(struct lines *lines)
{
	uint32_t *bases = must_allocate(lines->functions.count, sizeof(uint32_t));

	each_line(lines, bases, find_lowest);
	for (size_t i = 0; i < lines->functions.count; i++)
		bases[i] -= bases[i] != 0;
	each_line(lines, bases, subtract);
	return bases;
}

void add_function_hints(const struct lines *lines, map_rows *places)
{
	size_t count = 0;

	vector_each (place, places) {
		while (count < lines->rows.count && lines->rows.items[count].key <= place->key)
			count++;
		if (!count || !place->values[MAP_PLACE] ||
		    place->values[MAP_PLACE] % (1U << PLACE_KIND_BITS) != PLACE_SYMBOL)
			continue;
		for (uint32_t scope = lines->rows.items[count - 1].values[MAP_SCOPE]; scope;
		     scope = lines->scopes.items[scope - 1].caller)
			place->values[MAP_FUNCTION_HINT] = lines->scopes.items[scope - 1].function;
	}
}
