/* When a file is read again, what it gave before is dropped. What another file may have given is kept. */
#include "build-db/normalize/join.h"

/* A place, with a symbol's name or a fact's kind. */
struct claim {
	uint64_t key, what;
};

/*
 * A stripped file may keep part of its `.symtab`, so that table only replaces one that is no fuller, unless it comes
 * with DWARF. Each other table has one source.
 */
static uint32_t find_replaced_tables(const struct object *older, const struct object *newer)
{
	size_t older_count = 0;
	size_t newer_count = 0;
	uint32_t tables = 0;

	vector_each (symbol, &older->symbols)
		older_count += symbol->origin == ORIGIN_SYMTAB;
	vector_each (symbol, &newer->symbols) {
		newer_count += symbol->origin == ORIGIN_SYMTAB;
		tables |= 1U << symbol->origin;
	}
	if (!newer->lines.rows.count && (older->lines.rows.count || newer_count < older_count))
		tables &= ~(1U << ORIGIN_SYMTAB);
	return tables;
}

/* A symbol that both have stays for its version, which only `.dynsym` may have told, but takes the newer size. */
static void drop_replaced_symbols(struct object *older, const struct object *newer)
{
	CLEANUP(record_set_deinit) struct record_set claims = { 0 };
	uint32_t tables = find_replaced_tables(older, newer);
	size_t kept = 0;

	vector_each (symbol, &newer->symbols)
		record_set_add(&claims, &(struct claim){ symbol->key, (uintptr_t)symbol->name }, sizeof(struct claim));
	vector_each (symbol, &older->symbols) {
		struct claim claim = { symbol->key, (uintptr_t)symbol->name };

		if (tables >> symbol->origin & 1) {
			if (!record_set_find(&claims, &claim, sizeof(claim)))
				continue;
			symbol->size = 0;
		}
		older->symbols.items[kept++] = *symbol;
	}
	older->symbols.count = kept;
}

static void drop_replaced_facts(struct object *older, const struct object *newer)
{
	CLEANUP(record_set_deinit) struct record_set claims = { 0 };
	size_t kept = 0;

	vector_each (fact, &newer->facts)
		record_set_add(&claims, &(struct claim){ fact->key, fact->kind }, sizeof(struct claim));
	vector_each (fact, &older->facts)
		if (!record_set_find(&claims, &(struct claim){ fact->key, fact->kind }, sizeof(struct claim)))
			older->facts.items[kept++] = *fact;
	older->facts.count = kept;
}

void drop_replaced(struct object *older, const struct object *newer)
{
	drop_replaced_symbols(older, newer);
	drop_replaced_facts(older, newer);
	/* A kernel's banner, if it has one, has the last word when the object is normalized. */
	if (newer->strings[OBJECT_RELEASE] && (older->kind == KIND_KERNEL || newer->name_rank >= older->name_rank))
		older->strings[OBJECT_RELEASE] = NULL;
	if (newer->strings[OBJECT_NOTE] && !older->lines.rows.count)
		older->strings[OBJECT_NOTE] = NULL;
}
