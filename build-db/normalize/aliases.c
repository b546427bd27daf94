/* Several symbols at one place: the same one twice, aliases, or nested ones. */
#include "build-db/normalize/passes.h"

static void sort_each_place(struct object *object, int (*compare)(const void *, const void *))
{
	vector_sort_by_key(&object->symbols);
	for (struct symbol *first = object->symbols.items, *end; first != symbols_end(object); first = end) {
		end = next_key(object, first);
		qsort(first, (size_t)(end - first), sizeof(*first), compare);
	}
}

/* Puts a symbol's repeats after it, those without a version last. */
static int compare_identity(const void *left, const void *right)
{
	const struct symbol *a = left;
	const struct symbol *b = right;

	ORDER_BY(a->section, b->section);
	if (a->name != b->name)
		return strcmp(a->name, b->name);
	return strcmp(or_empty(b->version), or_empty(a->version));
}

static void absorb(struct symbol *kept, const struct symbol *repeat)
{
	kept->size = max_u64(kept->size, repeat->size);
	kept->flags |= repeat->flags;
	kept->rank = (uint32_t)min_u64(kept->rank, repeat->rank);
	kept->origin = (enum symbol_origin)min_u64(kept->origin, repeat->origin);
}

void merge_duplicates(struct object *object)
{
	struct symbol *kept = NULL;

	sort_each_place(object, compare_identity);
	vector_each (symbol, &object->symbols) {
		if (kept && kept->key == symbol->key && kept->section == symbol->section &&
		    kept->name == symbol->name && (!symbol->version || kept->version == symbol->version))
			absorb(kept, symbol);
		else
			*(kept = kept ? kept + 1 : object->symbols.items) = *symbol;
	}
	object->symbols.count = kept ? symbol_number(object, kept) : 0;
	vector_each (symbol, &object->symbols) {
		symbol->flags = (symbol->flags & ~(uint32_t)SYMBOL_SIZELESS) | (symbol->size ? 0 : SYMBOL_SIZELESS);
		if (!section_holds(object_section(object, symbol->section), symbol->key))
			symbol->flags |= SYMBOL_OUTSIDE;
	}
}

/* Outer symbols come before those nested in them, and sizeless ones join the innermost. */
static int compare_preference(const void *left, const void *right)
{
	const struct symbol *a = left;
	const struct symbol *b = right;

	ORDER_BY(is_placed(a), is_placed(b));
	ORDER_BY(b->size, a->size);
	ORDER_BY(b->flags & SYMBOL_FUNCTION, a->flags & SYMBOL_FUNCTION);
	ORDER_BY(b->flags & SYMBOL_GLOBAL, a->flags & SYMBOL_GLOBAL);
	ORDER_BY(strspn(a->name, "_"), strspn(b->name, "_"));
	return a->name != b->name ? strcmp(a->name, b->name) : compare_identity(a, b);
}

void merge_aliases(struct object *object)
{
	sort_each_place(object, compare_preference);
	for (size_t i = 1; i < object->symbols.count; i++) {
		struct symbol *symbol = &object->symbols.items[i];
		const struct symbol *before = symbol - 1;

		if (is_placed(before) && before->key == symbol->key && (!symbol->size || symbol->size == before->size))
			symbol->flags |= SYMBOL_ALIAS;
	}
}

void mark_shared_symbols(struct object *object)
{
	object->flags &= ~(uint32_t)OBJECT_HAS_SHARED_CODE;
	for (size_t i = 1; i < object->symbols.count; i++) {
		struct symbol *symbol = &object->symbols.items[i];

		if (symbol->flags & SYMBOL_ALIAS && symbol->flags & symbol[-1].flags & SYMBOL_FUNCTION &&
		    fact_at(object, FACT_SHARED_CODE, symbol->key)) {
			object->flags |= OBJECT_HAS_SHARED_CODE;
			symbol->flags |= SYMBOL_SHARED;
			symbol[-1].flags |= SYMBOL_SHARED;
		}
	}
}
