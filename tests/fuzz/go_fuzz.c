/* Go's table, which also stands for the data that its inlining trees are in. Whatever is read must be written. */
#include "build-db/go/go_lines.h"
#include "build-db/normalize/normalize.h"
#include "build-db/write/write.h"
#include "tests/fuzz/harness.h"

/* The seeds are linked with their code at 0 and their table here. */
#define TABLE_ADDRESS 0x10000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(string_pool_deinit) struct string_pool pool = { 0 };
	auto_object struct object object = { .pool = &pool };
	auto_text text bytes = { 0 };
	struct go_span span = { TABLE_ADDRESS, cursor_over(data, size, false) };
	go_memory memory = { &span, 1, 1 };
	struct go_table table;

	if (!go_table_init(&table, span.bytes))
		return 0;
	table.memory = &memory;
	table.trees_start = TABLE_ADDRESS + size - min_u64(size, 28);
	object.strings[OBJECT_ID] = object.strings[OBJECT_NAME] = object_string(&object, "0123");
	object.strings[OBJECT_ARCH] = object_string(&object, "x86_64");
	vector_push(&object.sections, (struct section){ .name = object_string(&object, ".text"),
							.size = TABLE_ADDRESS,
							.flags = SECTION_EXECUTABLE });
	add_go_functions(&table, true, &object);
	for (size_t i = 1; i < object.lines.rows.count; i++)
		must_hold(object.lines.rows.items[i - 1].key < object.lines.rows.items[i].key);
	normalize(&object);
	must_hold(encode_index(&object, &bytes));
	return 0;
}
