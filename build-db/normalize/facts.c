/* Mapping marks, stubs and descriptors: what only one source may know. */
#include "build-db/normalize/passes.h"

static int compare_facts(const void *left, const void *right)
{
	const struct fact *a = left;
	const struct fact *b = right;

	ORDER_BY(a->key, b->key);
	ORDER_BY(a->kind, b->kind);
	ORDER_BY(a->target, b->target);
	ORDER_BY(a->size, b->size);
	return strcmp(or_empty(a->text), or_empty(b->text));
}

void order_facts(struct object *object)
{
	size_t kept = 0;

	vector_sort(&object->facts, compare_facts);
	vector_each (fact, &object->facts)
		if (!kept || fact->key != object->facts.items[kept - 1].key ||
		    fact->kind != object->facts.items[kept - 1].kind)
			object->facts.items[kept++] = *fact;
	object->facts.count = kept;
}

const struct fact *fact_at(const struct object *object, enum fact_kind kind, uint64_t key)
{
	for (size_t count = vector_count_up_to(&object->facts, key); count && object->facts.items[count - 1].key == key;
	     count--)
		if (object->facts.items[count - 1].kind == kind)
			return &object->facts.items[count - 1];
	return NULL;
}

static void follow_descriptor(const struct object *object, const interval_list *sections, struct symbol *symbol)
{
	const struct fact *descriptor = fact_at(object, FACT_DESCRIPTOR, symbol->key);
	const struct interval *code = descriptor ? interval_at(sections, descriptor->target) : NULL;

	if (!code) {
		symbol->flags |= SYMBOL_HIDDEN;
		return;
	}
	symbol->key = descriptor->target;
	symbol->section = code->value;
}

void follow_descriptors(struct object *object)
{
	interval_list sections = { 0 };

	if (!(object->flags & OBJECT_HAS_DESCRIPTORS))
		return;
	find_section_spans(object, &sections);
	vector_each (symbol, &object->symbols)
		if (symbol->flags & SYMBOL_FUNCTION && equal(object_section(object, symbol->section)->name, ".opd"))
			follow_descriptor(object, &sections, symbol);
	vector_free(&sections);
}

void drop_covered_facts(struct object *object)
{
	interval_list covered = { 0 };
	size_t kept = 0;

	if (!object->facts.count)
		return;
	find_covered(object, &covered);
	vector_each (fact, &object->facts)
		if (!(is_mark(fact) || fact->kind == FACT_STUB || fact->kind == FACT_NAMELESS_FUNCTION) ||
		    !(interval_at(&covered, fact->key) || symbol_starts_at(object, fact->key)))
			object->facts.items[kept++] = *fact;
	object->facts.count = kept;
	vector_free(&covered);
}
