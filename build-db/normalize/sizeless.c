/* Where a symbol without a size ends. */
#include "build-db/normalize/passes.h"

static uint64_t next_symbol_key(const struct object *object, struct symbol *symbol)
{
	for (struct symbol *next = next_key(object, symbol); next < symbols_end(object); next++)
		if (is_placed(next))
			return next->key;
	return UINT64_MAX;
}

/* Data among code is the literal pool of the function before it, and does not end that function. */
static uint64_t next_mark_key(const struct object *object, const struct symbol *symbol, uint64_t limit)
{
	bool is_code = object_section(object, symbol->section)->flags & SECTION_EXECUTABLE;

	for (size_t i = vector_count_up_to(&object->facts, symbol->key); i < object->facts.count; i++) {
		const struct fact *fact = &object->facts.items[i];

		if (fact->key >= limit)
			break;
		if (fact->kind == FACT_CODE_MARK || (fact->kind == FACT_DATA_MARK && !is_code))
			return fact->key;
	}
	return limit;
}

void extend_sizeless(struct object *object)
{
	interval_list covered = { 0 };

	find_covered(object, &covered);
	vector_each (symbol, &object->symbols) {
		if (!(symbol->flags & SYMBOL_SIZELESS) || !is_placed(symbol))
			continue;
		if (symbol->flags & SYMBOL_ALIAS) {
			symbol->size = symbol[-1].size;
			continue;
		}
		const struct interval *around = interval_at(&covered, symbol->key);
		uint64_t limit = around ? around->end : section_end(object_section(object, symbol->section));

		symbol->size =
			next_mark_key(object, symbol, min_u64(limit, next_symbol_key(object, symbol))) - symbol->key;
	}
	vector_free(&covered);
}
