#include "tests/fuzz/writer.h"

#include "build-db/normalize/normalize.h"
#include "build-db/read/read.h"
#include "build-db/write/write.h"
#include "tests/fuzz/harness.h"

void rewrite_index(const struct symq_index *index)
{
	CLEANUP(string_pool_deinit) struct string_pool pool = { 0 };
	auto_object struct object object = { .pool = &pool };
	auto_object struct object again = { .pool = &pool };
	auto_text text bytes = { 0 };

	if (!read_index(index, &object) || !read_index(index, &again) || !merge_source(&object, &again))
		return;
	normalize(&object);
	encode_index(&object, &bytes);
}

void index_as_kernel(const char *path)
{
	CLEANUP(string_pool_deinit) struct string_pool pool = { 0 };
	auto_object struct object object = { .pool = &pool };
	auto_text text bytes = { 0 };

	if (!read_symbol_list(path, FUZZ_RELEASE, &object))
		return;
	normalize(&object);
	must_hold(encode_index(&object, &bytes));
}
