/* Text as a copy of /proc/kallsyms, /proc/modules and /proc/PID/maps, against the database in $SYMQ_DB. */
#include <inttypes.h>

#include "common/scan.h"
#include "query/cli/ask.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/writer.h"

#define MAX_QUERIES 16

/* Addresses just past the numbers in the copy, which are those that it places. */
static void make_queries(const uint8_t *data, size_t size, string_list *queries)
{
	auto_free char *copy = must_copy_part((const char *)data, size);
	uint64_t number;

	for (const char *cursor = copy; *cursor && queries->count < MAX_QUERIES;)
		if (!scan_hex(&cursor, &number))
			cursor++;
		else if (number > UINT16_MAX)
			vector_push(queries, must_format("0x%" PRIx64, number + 1));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = as_file(data, size);
	const struct resolver_options spaces[] = { { .kallsyms = path }, { .modules = path }, { .maps = path } };
	CLEANUP(string_list_free) string_list queries = { 0 };
	struct output output = { .json = size & 1, .demangle = true };

	make_queries(data, size, &queries);
	array_each (space, spaces) {
		CLEANUP(resolver_deinit) struct resolver resolver;

		if (resolver_init(&resolver, space))
			ask_arguments(&resolver, &output, size & 2, queries.items, queries.count);
	}
	text_free(&output.buffer);
	index_as_kernel(path);
	return 0;
}
