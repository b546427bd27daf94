/* The units' variables with fixed places, into CHUNK_GLOBALS and CHUNK_GLOBAL_NAMES. */
#include "build-db/normalize/passes.h"
#include "build-db/variables/globals.h"
#include "build-db/variables/unit_variables.h"
#include "common/hash.h"

struct named_key {
	uint64_t key;
	const char *name;
};

struct places {
	const struct object *object;
	interval_list spans;
	const struct section *per_cpu; /* an x86 kernel's, whose variables count from 0; may be NULL */
	VECTOR(struct named_key) per_cpu_symbols;
};

static void find_places(const struct object *object, struct places *places)
{
	*places = (struct places){ .object = object };
	find_section_spans(object, &places->spans);
	vector_each (section, &object->sections)
		if (object->kind != KIND_MODULE && object->kind != KIND_RELOCATABLE &&
		    section->flags & SECTION_NO_ADDRESS)
			places->per_cpu = section;
	vector_each (symbol, &object->symbols)
		if (object_section(object, symbol->section) == places->per_cpu)
			vector_push(&places->per_cpu_symbols, (struct named_key){ symbol->key, symbol->name });
	vector_sort_by_key(&places->per_cpu_symbols);
}

/* What a linker has discarded counts from 0 as well, but has no symbol. That of a function's static has a suffix. */
static bool is_per_cpu_symbol(const struct places *places, uint64_t key, const char *name)
{
	const struct named_key *symbols = places->per_cpu_symbols.items;

	for (size_t count = vector_count_up_to(&places->per_cpu_symbols, key); count && symbols[count - 1].key == key;
	     count--)
		if (strstr(symbols[count - 1].name, name))
			return true;
	return false;
}

static bool place_global(const struct places *places, struct placed_global *global)
{
	if ((global->flags & GLOBAL_KIND_MASK) == GLOBAL_THREAD_LOCAL)
		return true;
	if (places->per_cpu && global->key < places->per_cpu->size) {
		global->key += places->per_cpu->key;
		if (!is_per_cpu_symbol(places, global->key, global->name))
			return false;
	}

	const struct interval *span = global->key ? interval_at(&places->spans, global->key) : NULL;

	if (span && starts_with(object_section(places->object, span->value)->name, ".data..percpu"))
		global->flags |= GLOBAL_PER_CPU;
	return span;
}

/* Many units define the same variable of a template or an inline function. */
static void drop_repeats(placed_globals *globals)
{
	CLEANUP(record_set_deinit) struct record_set seen = { 0 };
	size_t kept = 0;

	vector_each (global, globals) {
		uint64_t identity[] = { global->key, (uintptr_t)global->name };

		if (record_set_add(&seen, identity, sizeof(identity)) > kept)
			globals->items[kept++] = *global;
	}
	globals->count = kept;
}

struct name_entry {
	uint64_t key, block;
};
typedef VECTOR(struct name_entry) name_entries;

static void put_globals(const placed_globals *globals, struct blocks *blocks, name_entries *names)
{
	uint64_t previous = 0;

	vector_each (global, globals) {
		size_t length = strlen(global->name);

		put_uleb128(&blocks->open, start_record(blocks, global->key) ? 0 : global->key - previous);
		put_char(&blocks->open, (char)global->flags);
		put_uleb128(&blocks->open, global->type);
		put_bytes(&blocks->open, global->name, length + 1);
		previous = global->key;
		vector_push(names, (struct name_entry){ GLOBAL_NAME_KEY(hash_bytes(global->name, length, 0)),
							blocks->list.count + 1 });
	}
	finish_blocks(blocks);
}

static void put_names(name_entries *names, struct blocks *blocks)
{
	struct name_entry previous = { 0 };

	vector_sort_by_key(names);
	vector_each (name, names) {
		if (name->key == previous.key && name->block == previous.block)
			continue;
		put_uleb128(&blocks->open, start_record(blocks, name->key) ? 0 : name->key - previous.key);
		put_uleb128(&blocks->open, name->block);
		previous = *name;
	}
	finish_blocks(blocks);
}

void store_placed_globals(placed_globals *globals, struct object *object)
{
	name_entries names = { 0 };

	drop_repeats(globals);
	vector_sort_by_key(globals);
	put_globals(globals, cold_blocks(object, CHUNK_GLOBALS), &names);
	put_names(&names, cold_blocks(object, CHUNK_GLOBAL_NAMES));
	vector_free(&names);
}

void store_globals(struct unit_variables *const *units, size_t count, struct object *object)
{
	placed_globals globals = { 0 };
	struct places places;

	find_places(object, &places);
	for (size_t unit = 0; unit < count; unit++)
		vector_each (found, &units[unit]->globals) {
			const struct declaration *declaration =
				&units[unit]->declarations.items[found->declaration - 1];
			struct placed_global global = { found->address, declaration->name,
							stored_type(units[unit]->types, declaration->type),
							found->flags };

			if (global.name && place_global(&places, &global))
				vector_push(&globals, global);
		}
	store_placed_globals(&globals, object);
	vector_free(&globals);
	vector_free(&places.spans);
	vector_free(&places.per_cpu_symbols);
}
