/* Call sites and code hashes, written and asked for, against what they were made from. */
#include <sys/mman.h>

#include "build-db/normalize/normalize.h"
#include "build-db/read/read.h"
#include "build-db/write/write.h"
#include "query/lib/witness.h"
#include "tests/unit/unit.h"

#define CODE_SIZE 4096
#define ADDRESS 0x7000000000ULL /* the number of its block needs more than 32 bits */
#define INT3 0xcc

static struct object object_at(struct string_pool *pool, uint64_t key)
{
	struct object object = { .pool = pool, .revision = first_revision_with(CHUNK_CALL_SITES) };

	object.strings[OBJECT_ID] = object_string(&object, "0123");
	object.strings[OBJECT_ARCH] = object_string(&object, "x86_64");
	vector_push(&object.sections,
		    (struct section){ .name = object_string(&object, ".text"), .key = key, .size = CODE_SIZE });
	return object;
}

static struct symq_index *index_of(struct object object)
{
	auto_close int file = memfd_create("index", 0);
	auto_free char *path = must_format("/proc/self/fd/%d", file);
	auto_text text bytes = { 0 };

	normalize(&object);
	assert_true(encode_index(&object, &bytes) && write_fully(file, bytes.items, bytes.count));
	object_deinit(&object);

	struct symq_index *index = symq_index_open(path);

	assert_non_null(index);
	return index;
}

/* The code comes from a file with other keys, and through an index. */
static struct symq_index *joined_with_debug_file(struct object runtime)
{
	struct object debug = object_at(runtime.pool, ADDRESS);
	struct object again = { .pool = runtime.pool };
	auto_index struct symq_index *first = index_of(runtime);

	vector_push(&debug.sections, (struct section){ .name = ".more", .key = 2 * ADDRESS, .size = 1 });
	assert_true(read_index(first, &again) && merge_source(&again, &debug));
	return index_of(again);
}

static void exactly_the_stored_sites_fit(void **state)
{
	(void)state;
	for (uint64_t rarity = 1, random = 0; rarity < 2000; rarity *= 3) {
		CLEANUP(string_pool_deinit) struct string_pool pool = { 0 };
		struct object object = object_at(&pool, 0x1000);
		bool is_return[CODE_SIZE + 2] = { false };

		object.call_sites.is_read = true;
		for (uint64_t offset = 1; offset <= CODE_SIZE; offset++)
			if ((is_return[offset] = offset == CODE_SIZE || !random_below(&random, rarity)))
				vector_push(&object.call_sites.keys, 0x1000 + offset - 1);

		auto_index struct symq_index *index = joined_with_debug_file(object);

		for (uint64_t offset = 0; offset < ARRAY_COUNT(is_return); offset++)
			assert_int_equal(check_call_site(index, ADDRESS + offset),
					 is_return[offset] ? VERDICT_FITS : VERDICT_CONTRADICTS);
	}
}

static void code_without_calls_differs_from_code_that_was_not_read(void **state)
{
	static const struct {
		uint32_t revision;
		bool is_read;
		enum component_state state;
		enum verdict verdict;
	} cases[] = { { 1, false, COMPONENT_PREDATED, VERDICT_UNKNOWN },
		      { 2, false, COMPONENT_NOT_READ, VERDICT_UNKNOWN },
		      { 2, true, COMPONENT_STORED, VERDICT_CONTRADICTS } };

	(void)state;
	array_each (row, cases) {
		CLEANUP(string_pool_deinit) struct string_pool pool = { 0 };
		struct object object = object_at(&pool, ADDRESS);

		object.revision = row->revision;
		object.call_sites.is_read = row->is_read;

		auto_index struct symq_index *index = index_of(object);

		assert_int_equal(index_component_state(index, CHUNK_CALL_SITES), row->state);
		assert_int_equal(check_call_site(index, ADDRESS + 8), row->verdict);
	}
}

static void a_changed_byte_contradicts_unless_it_is_a_breakpoint(void **state)
{
	CLEANUP(string_pool_deinit) struct string_pool pool = { 0 };
	struct object object = object_at(&pool, 0x1000);
	uint8_t code[CODE_SIZE];
	uint64_t random = 0;
	unsigned unnoticed = 0;

	(void)state;
	array_each (byte, code)
		*byte = (uint8_t)random_below(&random, INT3 / 2);
	object.code_hashes.is_read = true;
	vector_push(&object.code_hashes.runs, (struct code_run){ 0x1000, 0, CODE_SIZE / CODE_BLOCK_SIZE });
	for (size_t at = 0; at < CODE_SIZE; at += CODE_BLOCK_SIZE)
		vector_push(&object.code_hashes.hashes, hash_code_block(code + at));

	auto_index struct symq_index *index = joined_with_debug_file(object);

	/* A kernel prints 42 bytes before the faulting one, and 64 in all. */
	for (size_t at = 0; at + 64 <= CODE_SIZE; at++) {
		uint8_t line[64];

		memcpy(line, code + at, sizeof(line));
		assert_int_equal(check_code_bytes(index, ADDRESS + at, line, sizeof(line)), VERDICT_FITS);
		line[42] ^= 1;
		unnoticed += check_code_bytes(index, ADDRESS + at, line, sizeof(line)) != VERDICT_CONTRADICTS;
		line[42] = INT3;
		assert_int_equal(check_code_bytes(index, ADDRESS + at, line, sizeof(line)), VERDICT_FITS);
	}
	assert_in_range(unnoticed, 0, CODE_SIZE / 100);
	assert_int_equal(check_code_bytes(index, ADDRESS + 1, code + 1, 30), VERDICT_UNKNOWN);
	assert_int_equal(check_code_bytes(index, ADDRESS + CODE_SIZE, code, 64), VERDICT_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(exactly_the_stored_sites_fit),
		cmocka_unit_test(code_without_calls_differs_from_code_that_was_not_read),
		cmocka_unit_test(a_changed_byte_contradicts_unless_it_is_a_breakpoint),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
