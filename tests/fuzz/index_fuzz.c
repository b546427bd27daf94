/* An index file, as it comes and with its checksums made valid again. */
#include <inttypes.h>
#include <sanitizer/asan_interface.h>

#include "common/hash.h"
#include "query/cli/ask.h"
#include "query/cli/search.h"
#include "query/lib/hot_index.h"
#include "query/lib/unwind_rules.h"
#include "query/lib/witness.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/writer.h"

#define SAMPLED_ROWS 4

static void repair(uint8_t *bytes, size_t size)
{
	size_t block_count = (size - 1) / (INDEX_BLOCK_SIZE + INDEX_CHECKSUM_SIZE) + 1;
	size_t body_size = size - block_count * INDEX_CHECKSUM_SIZE;

	store_integer(bytes + HEADER_BODY_SIZE, 8, false, body_size);
	for (size_t block = 0, start = 0; start < body_size; block++, start += INDEX_BLOCK_SIZE)
		store_integer(bytes + body_size + block * INDEX_CHECKSUM_SIZE, INDEX_CHECKSUM_SIZE, false,
			      hash_bytes(bytes + start, min_u64(INDEX_BLOCK_SIZE, body_size - start), block));
}

static void use_library(const struct symq_index *index, const struct symbol_info *symbol)
{
	uint64_t addresses[] = { symbol->key - 1, symbol->key, symbol->key + symbol->size / 2,
				 symbol->key + symbol->size };
	struct symq_location locations[ARRAY_COUNT(addresses)];
	struct symq_frame frame;
	size_t count;

	symq_lookup_batch(index, addresses, ARRAY_COUNT(addresses), locations);
	prefetch_strings(index, locations, ARRAY_COUNT(locations));
	index_unwind_rule(index, symbol->key, &(struct unwind_rule){ 0 });
	check_call_site(index, symbol->key + symbol->size);
	check_code_bytes(index, symbol->key, (const uint8_t *)addresses, sizeof(addresses));
	array_each (location, locations)
		while (symq_next_frame(index, location, &frame) == SYMQ_FOUND)
			continue;
	symq_lookup_name(index, symbol->name, 0, locations, ARRAY_COUNT(locations), &count);
	symq_lookup_section(index, ".text", symbol->size, locations);
}

static void make_queries(const struct symq_index *index, string_list *queries)
{
	uint32_t step = index_symbol_count(index) / SAMPLED_ROWS + 1;
	struct section_info section;
	struct function_info function;
	struct symbol_info symbol;

	for (uint32_t number = 1; index_symbol(index, number, &symbol); number += step) {
		use_library(index, &symbol);
		vector_push(queries, must_format("%s+0x1", symbol.name));
		vector_push(queries, must_format("%s+0x0/0x%" PRIx64, symbol.name, symbol.kernel_size));
		vector_push(queries, must_format("0x%" PRIx64, symbol.key + symbol.size));
	}
	for (uint32_t number = 1; number <= SAMPLED_ROWS && index_section(index, number, &section); number++)
		vector_push(queries, must_format("%s+0x%" PRIx64, section.name, section.size / 2));
	for (uint32_t number = 1; number <= SAMPLED_ROWS && index_function(index, number, &function); number += 2) {
		vector_push(queries, must_format("%s:%" PRIu32, base_name(function.file), function.declared_line + 2));
		vector_push(queries, must_copy(function.name));
	}
}

static void ask_everything(struct resolver *resolver, const struct symq_index *index)
{
	CLEANUP(string_list_free) string_list queries = { 0 };
	struct output output = { .demangle = true };

	make_queries(index, &queries);
	ask_arguments(resolver, &output, false, queries.items, queries.count);
	search_symbols(resolver, &output, "*e*");
	output.json = resolver->options.explain = true;
	ask_arguments(resolver, &output, true, queries.items, queries.count);
	text_free(&output.buffer);
}

static void exercise(const uint8_t *bytes, size_t size)
{
	CLEANUP(resolver_deinit) struct resolver resolver = { .scope.targets = &resolver.targets };
	struct symq_index *index = symq_index_open(as_file(bytes, size));
	size_t slack = -size % (size_t)getpagesize();

	if (!index)
		return;
	vector_push(&resolver.scope.chosen, targets_adopt_index(&resolver.targets, index));
	/* ASan knows nothing of where a mapped file ends. */
	ASAN_POISON_MEMORY_REGION((const char *)index_file_bytes(index) + size, slack);
	ask_everything(&resolver, index);
	count_lookups(index, SIZE_MAX / 2);
	if (is_hot(index))
		ask_everything(&resolver, index);
	rewrite_index(index);
	ASAN_UNPOISON_MEMORY_REGION((const char *)index_file_bytes(index) + size, slack);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	exercise(data, size);
	if (size < HEADER_SIZE + INDEX_CHECKSUM_SIZE)
		return 0;

	/* Half of the inputs are padded, since a small index never becomes hot. */
	size_t padding = size % 2 * (HOT_OVERREAD / INDEX_CHECKSUM_SIZE) * (INDEX_BLOCK_SIZE + INDEX_CHECKSUM_SIZE);
	auto_free uint8_t *repaired = memcpy(must_allocate(size + padding, 1), data, size);

	repair(repaired, size + padding);
	exercise(repaired, size + padding);
	return 0;
}
