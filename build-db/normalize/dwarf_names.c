/* Symbols for the functions that only DWARF names. */
#include "build-db/normalize/passes.h"

/* For each scope, the function that it was in the end inlined into. */
static const struct function **find_outermost(const struct lines *lines)
{
	const struct function **outermost = must_allocate(lines->scopes.count + 1, sizeof(struct function *));

	for (size_t number = 1; number <= lines->scopes.count; number++) {
		const struct call_scope *scope = &lines->scopes.items[number - 1];

		outermost[number] =
			scope->caller ? outermost[scope->caller] : &lines->functions.items[scope->function - 1];
	}
	return outermost;
}

static bool same_function(const struct function *a, const struct function *b)
{
	return b && a->name == b->name && a->declared_line == b->declared_line;
}

void name_from_dwarf(struct object *object)
{
	const map_rows *rows = &object->lines.rows;
	auto_free const struct function **outermost = find_outermost(&object->lines);
	__typeof__(object->symbols) added = { 0 };
	interval_list covered = { 0 };
	interval_list sections = { 0 };

	find_covered(object, &covered);
	find_section_spans(object, &sections);
	for (size_t first = 0, end; (end = first + 1) < rows->count; first = end) {
		const struct function *function = outermost[rows->items[first].values[MAP_SCOPE]];
		uint64_t key = rows->items[first].key;

		if (!function || !function->name)
			continue;
		while (end + 1 < rows->count && same_function(function, outermost[rows->items[end].values[MAP_SCOPE]]))
			end++;
		if (interval_at(&covered, key) || symbol_starts_at(object, key) || !interval_at(&sections, key))
			continue;
		vector_push(&added, (struct symbol){ .key = key,
						     .size = rows->items[end].key - key,
						     .name = function->name,
						     .section = interval_at(&sections, key)->value,
						     .flags = SYMBOL_FUNCTION,
						     .origin = ORIGIN_DWARF });
	}
	vector_each (symbol, &added)
		vector_push(&object->symbols, *symbol);
	vector_free(&added);
	vector_free(&covered);
	vector_free(&sections);
}
