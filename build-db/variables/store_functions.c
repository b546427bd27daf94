/* The units' functions, into CHUNK_VARIABLES and CHUNK_DECLARATIONS. */
#include "build-db/variables/unit_variables.h"

struct kept_function {
	uint64_t entry;
	const struct unit_function *function;
	uint32_t unit;
};

struct code_range {
	uint64_t start, end;
	const struct kept_function *owner;
};

struct store {
	struct unit_variables *const *units;
	struct object *object;
	VECTOR(struct kept_function) functions; /* by entry */
	struct record_set symbol_names;
	uint32_t *first_symbols, *next_symbols; /* the symbols of each name, as a list */
	struct record_set declarations;
	uint32_t **stored_declarations; /* for each unit and each of its declarations, the stored number plus one */
	text record, part;
};

static void choose_functions(struct store *store, size_t unit_count)
{
	size_t kept = 0;

	for (uint32_t unit = 0; unit < unit_count; unit++)
		vector_each (function, &store->units[unit]->functions)
			vector_push(&store->functions, (struct kept_function){ function->entry, function, unit });
	vector_sort_by_key(&store->functions);
	vector_each (function, &store->functions)
		if (!kept || function->entry != store->functions.items[kept - 1].entry)
			store->functions.items[kept++] = *function;
	store->functions.count = kept;
}

static const struct kept_function *function_at(const struct store *store, uint64_t key)
{
	size_t count = vector_count_up_to(&store->functions, key);

	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an empty vector counts 0
	return count && store->functions.items[count - 1].entry == key ? &store->functions.items[count - 1] : NULL;
}

static struct function_parts start_of(const struct store *store, const struct kept_function *kept)
{
	return kept->function == store->units[kept->unit]->functions.items ? (struct function_parts){ 0 }
									   : kept->function[-1].end;
}

static void list_code_symbols(struct store *store)
{
	const struct object *object = store->object;

	store->first_symbols = must_allocate(object->symbols.count + 1, sizeof(uint32_t));
	store->next_symbols = must_allocate(object->symbols.count + 1, sizeof(uint32_t));
	for (uint32_t number = 1; number <= object->symbols.count; number++) {
		const struct symbol *symbol = &object->symbols.items[number - 1];

		if (symbol->origin == ORIGIN_PLT ||
		    !(object_section(object, symbol->section)->flags & SECTION_EXECUTABLE))
			continue;

		uint32_t name = record_set_add(&store->symbol_names, (const void *)&symbol->name, sizeof(symbol->name));

		store->next_symbols[number] = store->first_symbols[name];
		store->first_symbols[name] = number;
	}
}

/* A linker makes hidden symbols local, so only a function's entry tells one of those from a static function. */
static bool can_be_callee(const struct store *store, const struct symbol *symbol, const struct callee *callee,
			  uint32_t unit)
{
	if (callee->is_external && symbol->flags & SYMBOL_GLOBAL)
		return true;

	const struct kept_function *function = function_at(store, symbol->key);

	if (!function)
		return callee->is_external;
	return callee->is_external ? function->function->is_external : function->unit == unit;
}

/* How many different keys fit the callee's name, up to 2. */
static unsigned find_by_name(const struct store *store, const struct callee *callee, uint32_t unit, uint64_t *key)
{
	uint32_t name = record_set_find(&store->symbol_names, (const void *)&callee->name, sizeof(callee->name));
	unsigned count = 0;

	for (uint32_t number = store->first_symbols[name]; number && count < 2; number = store->next_symbols[number]) {
		const struct symbol *symbol = &store->object->symbols.items[number - 1];

		if ((!count || symbol->key != *key) && can_be_callee(store, symbol, callee, unit)) {
			*key = symbol->key;
			count++;
		}
	}
	return count;
}

/*
 * Leaves a callee with a key, or else with a name if it is another object's. The symbol beats the entry's own code,
 * which may be a weak function that another has replaced, unless that is a copy made for some callers.
 */
static void resolve_callee(const struct store *store, struct callee *callee, uint32_t unit)
{
	bool has_code = callee->has_key && function_at(store, callee->key);
	uint64_t key = 0;

	if (has_code && (callee->is_copy || !callee->is_external))
		return;

	unsigned count = find_by_name(store, callee, unit, &key);

	callee->has_key = count == 1 || has_code;
	callee->key = count == 1 ? key : callee->key;
	if (count || !callee->is_external)
		callee->name = NULL;
}

/* Numbered from 0 as they are first used, which keeps those of one function together. */
static uint32_t store_declaration(struct store *store, struct declaration declaration)
{
	struct blocks *blocks = cold_blocks(store->object, CHUNK_DECLARATIONS);
	uint32_t known = record_set_count(&store->declarations);
	uint32_t number = record_set_add(&store->declarations, &declaration, sizeof(declaration));

	if (number > known) {
		start_record(blocks, known);
		put_bytes(&blocks->open, or_empty(declaration.name), strlen(or_empty(declaration.name)) + 1);
		put_uleb128(&blocks->open, declaration.type);
		put_uleb128(&blocks->open, declaration.position);
	}
	return number - 1;
}

static uint64_t stored_target(struct store *store, const struct callee *callee, uint64_t entry)
{
	uint64_t distance = callee->key < entry ? entry - callee->key : callee->key - entry;

	if (callee->has_key && distance <= UINT64_MAX >> STORED_TARGET_BITS)
		return distance << STORED_TARGET_BITS |
		       (callee->key < entry ? STORED_TARGET_BEFORE : STORED_TARGET_AFTER);
	if (callee->has_key || !callee->name)
		return STORED_TARGET_UNKNOWN;
	return (uint64_t)store_declaration(store, (struct declaration){ callee->name }) << STORED_TARGET_BITS |
	       STORED_TARGET_NAME;
}

static void put_part(text *record, const text *bytes, size_t start, size_t end)
{
	if (end > start)
		put_bytes(record, bytes->items + start, end - start);
}

static void end_part(struct store *store)
{
	put_uleb128(&store->record, store->part.count);
	put_part(&store->record, &store->part, 0, store->part.count);
	store->part.count = 0;
}

static void put_uses(struct store *store, uint32_t unit_number, size_t first, size_t end)
{
	const struct unit_variables *unit = store->units[unit_number];
	int64_t previous = 0;

	for (size_t i = first; i < end; i++) {
		uint32_t own = unit->uses.items[i] >> 1;
		uint32_t *stored = &store->stored_declarations[unit_number][own];

		if (!*stored) {
			struct declaration declaration = unit->declarations.items[own - 1];

			declaration.type = stored_type(unit->types, declaration.type);
			*stored = store_declaration(store, declaration) + 1;
		}
		put_sleb128(&store->part, *stored - 1 - (unit->uses.items[i] & USE_IS_FIRST ? 0 : previous));
		previous = *stored - 1;
	}
}

static void put_function(struct store *store, const struct kept_function *kept)
{
	const struct unit_variables *unit = store->units[kept->unit];
	struct function_parts start = start_of(store, kept);
	struct function_parts end = kept->function->end;

	put_char(&store->record,
		 kept->function->has_all_tail_calls ? RECORD_FUNCTION_WITH_ALL_TAIL_CALLS : RECORD_FUNCTION);
	for (size_t i = start.targets; i < end.targets; i++)
		put_uleb128(&store->part,
			    stored_target(store, &unit->callees.items[unit->targets.items[i] - 1], kept->entry));
	end_part(store);
	put_uses(store, kept->unit, start.uses, end.uses);
	end_part(store);
	put_uleb128(&store->record, end.calls - start.calls);
	put_part(&store->record, &unit->calls, start.calls, end.calls);
	put_part(&store->record, &unit->scopes, start.scopes, end.scopes);
}

static void put_records(struct store *store)
{
	struct blocks *blocks = cold_blocks(store->object, CHUNK_VARIABLES);
	VECTOR(struct code_range) ranges = { 0 };
	uint64_t end = 0;

	vector_each (kept, &store->functions)
		for (size_t i = start_of(store, kept).ranges; i < kept->function->end.ranges; i++) {
			const struct interval *range = &store->units[kept->unit]->ranges.items[i];

			vector_push(&ranges, (struct code_range){ range->start, range->end, kept });
		}
	vector_sort_by_key(&ranges);
	vector_each (range, &ranges) {
		if (range->start < end)
			continue;
		store->record.count = 0;
		if (range->start == range->owner->entry) {
			put_function(store, range->owner);
		} else {
			put_char(&store->record, RECORD_PART);
			put_sleb128(&store->record, (int64_t)(range->owner->entry - range->start));
		}
		put_uleb128(&blocks->open, start_record(blocks, range->start) ? 0 : range->start - end);
		put_uleb128(&blocks->open, range->end - range->start);
		put_uleb128(&blocks->open, store->record.count);
		put_bytes(&blocks->open, store->record.items, store->record.count);
		end = range->end;
	}
	vector_free(&ranges);
}

void store_functions(struct unit_variables *const *units, size_t count, struct object *object)
{
	struct store store = { .units = units, .object = object };

	cold_blocks(object, CHUNK_DECLARATIONS)->block_size = DECLARATION_BLOCK_SIZE;
	choose_functions(&store, count);
	list_code_symbols(&store);
	store.stored_declarations = (uint32_t **)must_allocate(count + 1, sizeof(uint32_t *));
	for (uint32_t unit = 0; unit < count; unit++) {
		store.stored_declarations[unit] = must_allocate(units[unit]->declarations.count + 1, sizeof(uint32_t));
		vector_each (callee, &units[unit]->callees)
			resolve_callee(&store, callee, unit);
	}
	put_records(&store);
	finish_blocks(cold_blocks(object, CHUNK_VARIABLES));
	finish_blocks(cold_blocks(object, CHUNK_DECLARATIONS));
	for (size_t unit = 0; unit < count; unit++)
		free(store.stored_declarations[unit]);
	free((void *)store.stored_declarations);
	free(store.first_symbols);
	free(store.next_symbols);
	vector_free(&store.functions);
	record_set_deinit(&store.symbol_names);
	record_set_deinit(&store.declarations);
	text_free(&store.record);
	text_free(&store.part);
}
