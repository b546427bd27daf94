#include "build-db/normalize/normalize.h"

#include "build-db/normalize/passes.h"

void normalize(struct object *object)
{
	interval_list printed = { 0 };

	order_facts(object);
	follow_descriptors(object);
	prefer_symbol_table(object);
	merge_duplicates(object);
	identify_kernel(object);
	drop_prefixed_labels(object);
	name_from_dwarf(object);
	merge_aliases(object);
	mark_shared_symbols(object);
	drop_covered_facts(object);
	extend_sizeless(object);
	lay_out_module(object);
	measure_as_kernel(object, &printed);
	flatten_places(object, &printed);
	vector_free(&printed);
}

void find_covered(const struct object *object, interval_list *covered)
{
	vector_each (symbol, &object->symbols) {
		uint64_t room = section_end(object_section(object, symbol->section)) - symbol->key;

		if (is_placed(symbol) && !(symbol->flags & (SYMBOL_SIZELESS | SYMBOL_ALIAS)))
			vector_push(covered, (struct interval){ symbol->key, symbol->key + min_u64(symbol->size, room),
								symbol_number(object, symbol) });
	}
	flatten_intervals(covered);
}

void find_section_spans(const struct object *object, interval_list *spans)
{
	for (uint32_t number = 1; number <= object->sections.count; number++) {
		const struct section *section = object_section(object, number);

		vector_push(spans, (struct interval){ section->key, section_end(section), number });
	}
	flatten_intervals(spans);
}

bool symbol_starts_at(const struct object *object, uint64_t key)
{
	for (size_t count = vector_count_up_to(&object->symbols, key);
	     count && object->symbols.items[count - 1].key == key; count--)
		if (is_placed(&object->symbols.items[count - 1]))
			return true;
	return false;
}

struct symbol *next_key(const struct object *object, struct symbol *first)
{
	struct symbol *next = first;

	while (next < symbols_end(object) && next->key == first->key)
		next++;
	return next;
}
