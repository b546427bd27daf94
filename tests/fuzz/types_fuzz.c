/* The records of types, as a block unpacks to them. */
#include "tests/fuzz/harness.h"
#include "tests/fuzz/type_walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(string_pool_deinit) struct string_pool pool = { 0 };
	auto_object struct object object = { .pool = &pool };
	struct blocks *blocks = cold_blocks(&object, CHUNK_TYPES);

	start_record(blocks, 1);
	put_bytes(&blocks->open, data, size);
	finish_blocks(blocks);
	ask_about_types(&object);
	return 0;
}
