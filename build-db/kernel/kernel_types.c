#include "build-db/kernel/kernel_types.h"

#include "build-db/variables/globals.h"
#include "common/error.h"

#define MAX_HEADERS_TRIED 64
#define MAX_ANCHORS_TRIED 4096

enum {
	HEADER_SIZE_AT = 4,
	STRINGS_OFFSET_AT = 16,
	STRINGS_SIZE_AT = 20
};

/* The names of the BTF that starts there, which are its last part. */
static struct cursor btf_strings(struct cursor bytes)
{
	struct memory_span btf = { .bytes = bytes };
	struct cursor rest =
		cursor_at(bytes, span_integer(&btf, HEADER_SIZE_AT, 4) + span_integer(&btf, STRINGS_OFFSET_AT, 4));

	return cursor_part(&rest, span_integer(&btf, STRINGS_SIZE_AT, 4));
}

/* BPF programs that are built into the kernel have BTF too, but not of its functions. */
static struct cursor search_for_btf(const struct memory_span *span)
{
	static const char function[] = "\0start_kernel";
	uint8_t start[4] = { [2] = 1 }; /* the magic, the version and no flags */
	unsigned tries_left = MAX_HEADERS_TRIED;

	store_integer(start, 2, span->bytes.is_big_endian, BTF_MAGIC);
	for (uint64_t at = 0; tries_left && (at = span_find(span, at, start, sizeof(start))) < span_size(span);
	     at++, tries_left--) {
		struct cursor strings = btf_strings(cursor_at(span->bytes, at));

		if (cursor_left(&strings) && memmem(strings.next, cursor_left(&strings), function, sizeof(function)))
			return cursor_at(span->bytes, at);
	}
	return (struct cursor){ 0 };
}

static bool is_per_cpu(const struct btf_variable *variable)
{
	return equal(variable->section, ".data..percpu");
}

/* BTF gives their offsets in their section, whose address follows from any one that is exported. Else it is 0. */
static void add_per_cpu_variables(const btf_variables *variables, kernel_symbols *symbols, struct object *object)
{
	uint64_t start = 0;

	for (size_t i = 0; !start && i < min_u64(variables->count, MAX_ANCHORS_TRIED); i++) {
		const struct btf_variable *variable = &variables->items[i];
		uint64_t address = is_per_cpu(variable) ? kernel_symbol_address(symbols, variable->name) : 0;

		start = address ? address - variable->offset : 0;
	}
	vector_each (variable, variables)
		if (is_per_cpu(variable) && *variable->name)
			vector_push(symbols,
				    (struct kernel_symbol){ start + variable->offset, variable->size,
							    object_string(object, variable->name), TYPE_PER_CPU });
	vector_sort_by_key(symbols);
}

bool read_kernel_types(const struct kernel_memory *memory, kernel_symbols *symbols, struct object *object,
		       btf_variables *variables)
{
	uint64_t address = kernel_symbol_address(symbols, "__start_BTF");
	struct cursor btf = address ? kernel_bytes_at(memory, address) : (struct cursor){ 0 };

	vector_each (span, &memory->spans)
		if (!address && !cursor_left(&btf))
			btf = search_for_btf(span);
	if (!address && !cursor_left(&btf))
		return true;
	if (has_zeroed_range(btf_strings(btf)))
		return fail("the names in its BTF are damaged");
	if (!read_btf(btf, (struct cursor){ 0 }, object, variables))
		return false;
	if (!kernel_symbol_address(symbols, "__per_cpu_end"))
		add_per_cpu_variables(variables, symbols, object);
	return true;
}

/* A name that stands for several variables, or for several places, gets no type. */
void store_kernel_variables(btf_variables *variables, struct object *object)
{
	CLEANUP(record_set_deinit) struct record_set names = { 0 };
	placed_globals globals = { 0 };
	size_t kept = 0;

	vector_reserve(&globals, variables->count + 1);
	vector_each (variable, variables) {
		const char *name = object_string(object, variable->name);
		uint32_t number = record_set_add(&names, &name, sizeof(name));

		if (number > globals.count)
			vector_push(&globals,
				    (struct placed_global){ 0, name, variable->type,
							    is_per_cpu(variable) ? GLOBAL_PER_CPU : GLOBAL_PLAIN });
		else if (globals.items[number - 1].type != variable->type)
			globals.items[number - 1].name = NULL;
	}
	vector_each (symbol, &object->symbols) {
		uint32_t number = record_set_find(&names, &symbol->name, sizeof(symbol->name));
		struct placed_global *global = number ? &globals.items[number - 1] : NULL;

		if (!global)
			continue;
		global->name = global->key && global->key != symbol->key ? NULL : global->name;
		global->key = symbol->key;
		global->flags |= symbol->flags & SYMBOL_GLOBAL ? GLOBAL_IS_EXTERNAL : 0;
	}
	vector_each (global, &globals)
		if (global->name && global->key)
			globals.items[kept++] = *global;
	globals.count = kept;
	if (kept)
		store_placed_globals(&globals, object);
	vector_free(&globals);
	vector_free(variables);
}
