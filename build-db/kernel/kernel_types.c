#include "build-db/kernel/kernel_types.h"

#include "build-db/types/btf.h"
#include "common/error.h"

#define BTF_MAGIC 0xeb9f
#define MAX_HEADERS_TRIED 64
#define MAX_ANCHORS_TRIED 4096

enum {
	HEADER_SIZE_AT = 4,
	STRINGS_OFFSET_AT = 16,
	STRINGS_SIZE_AT = 20
};

/* BPF programs that are built into the kernel have BTF too, but not of its functions. */
static struct cursor search_for_btf(const struct memory_span *span)
{
	static const char function[] = "\0start_kernel";
	uint8_t start[4] = { [2] = 1 }; /* the magic, the version and no flags */
	unsigned tries_left = MAX_HEADERS_TRIED;

	store_integer(start, 2, span->bytes.is_big_endian, BTF_MAGIC);
	for (uint64_t at = 0; tries_left && (at = span_find(span, at, start, sizeof(start))) < span_size(span);
	     at++, tries_left--) {
		struct cursor rest = cursor_at(span->bytes, at + span_integer(span, at + HEADER_SIZE_AT, 4) +
								    span_integer(span, at + STRINGS_OFFSET_AT, 4));
		struct cursor strings = cursor_part(&rest, span_integer(span, at + STRINGS_SIZE_AT, 4));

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
			vector_push(symbols, (struct kernel_symbol){ start + variable->offset, variable->size,
								     object_string(object, variable->name), 'd' });
	vector_sort_by_key(symbols);
}

bool read_kernel_types(const struct kernel_memory *memory, kernel_symbols *symbols, struct object *object)
{
	uint64_t address = kernel_symbol_address(symbols, "__start_BTF");
	struct cursor btf = address ? kernel_bytes_at(memory, address) : (struct cursor){ 0 };
	btf_variables variables = { 0 };

	vector_each (span, &memory->spans)
		if (!address && !cursor_left(&btf))
			btf = search_for_btf(span);
	if (!address && !cursor_left(&btf))
		return true;

	bool is_read = read_btf(btf, (struct cursor){ 0 }, object, &variables);

	if (is_read && !kernel_symbol_address(symbols, "__per_cpu_end"))
		add_per_cpu_variables(&variables, symbols, object);
	vector_free(&variables);
	return is_read;
}
