/* Every function of libsymq, through its public header. library.bats makes the files and gives the facts. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "query/lib/symq.h"

enum {
	THREAD_COUNT = 8,
	SPAN = 3000,
};

static _Thread_local size_t allocation_count;

#ifdef __SANITIZE_ADDRESS__
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void __sanitizer_malloc_hook(void *memory, size_t size)
{
	(void)memory, (void)size;
	allocation_count++;
}
#else
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void *malloc(size_t size)
{
	allocation_count++;
	return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	allocation_count++;
	return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	allocation_count++;
	return __libc_realloc(ptr, size);
}
#endif

static const char *fact(const char *name)
{
	return getenv(name) ?: "";
}

static uint64_t number(const char *name)
{
	return strtoull(fact(name), NULL, 0);
}

static struct symq_index *open_index(const char *path)
{
	struct symq_index *index = symq_index_open(path);

	assert_non_null(index);
	return index;
}

static void expect_frame(const struct symq_index *index, struct symq_location *location, const char *function,
			 const char *file, const char *line, uint32_t inlined)
{
	struct symq_frame frame;

	assert_int_equal(symq_next_frame(index, location, &frame), SYMQ_FOUND);
	assert_string_equal(frame.function, function);
	assert_string_equal(strrchr(frame.file, '/') + 1, file);
	assert_int_equal(frame.line, number(line));
	assert_in_range(frame.declared_line, 1, frame.line);
	assert_int_equal(frame.inlined, inlined);
}

static void expect_probe(const struct symq_index *index, struct symq_location location)
{
	struct symq_frame frame;

	assert_int_equal(location.status, SYMQ_FOUND);
	assert_int_equal(location.flags, 0);
	assert_int_equal(location.address, number("PROBE"));
	assert_string_equal(location.section, ".text");
	assert_int_equal(location.section_offset, number("PROBE") - number("TEXT"));
	assert_string_equal(location.symbol, "outer");
	assert_int_equal(location.offset, number("PROBE") - number("OUTER"));
	assert_int_equal(location.size, number("OUTER_SIZE"));
	expect_frame(index, &location, "leaf", "chain-inner.c", "LEAF_LINE", 1);
	expect_frame(index, &location, "middle", "chain-inner.c", "MIDDLE_LINE", 1);
	expect_frame(index, &location, "outer", "chain.c", "OUTER_LINE", 0);
	assert_int_equal(symq_next_frame(index, &location, &frame), SYMQ_ABSENT);
}

static void one_place_by_address_section_and_name(void **state)
{
	struct symq_index *index = open_index("chain.symq");
	struct symq_location location;
	size_t count;

	(void)state;
	assert_int_equal(symq_lookup(index, number("PROBE"), &location), SYMQ_FOUND);
	expect_probe(index, location);
	assert_int_equal(symq_lookup_section(index, ".text", number("PROBE") - number("TEXT"), &location), SYMQ_FOUND);
	expect_probe(index, location);
	assert_int_equal(symq_lookup_name(index, "outer", number("PROBE") - number("OUTER"), &location, 1, &count),
			 SYMQ_FOUND);
	assert_int_equal(count, 1);
	expect_probe(index, location);
	symq_index_close(index);
}

static void misses(void **state)
{
	struct symq_index *index = open_index("chain.symq");
	struct symq_location location;
	struct symq_frame frame;
	size_t count;

	(void)state;
	assert_int_equal(symq_lookup(index, UINT64_MAX, &location), SYMQ_ABSENT);
	assert_int_equal(symq_next_frame(index, &location, &frame), SYMQ_ABSENT);
	assert_int_equal(symq_lookup_section(index, ".dynstr", 1, &location), SYMQ_GAP);
	assert_null(location.symbol);
	assert_int_equal(symq_lookup_section(index, ".absent", 0, &location), SYMQ_ABSENT);
	assert_int_equal(symq_lookup_section(index, ".text", UINT64_MAX, &location), SYMQ_ABSENT);
	assert_int_equal(symq_lookup_name(index, "absent", 0, &location, 1, &count), SYMQ_ABSENT);
	assert_int_equal(symq_lookup_name(index, "outer", number("OUTER_SIZE"), &location, 1, &count), SYMQ_ABSENT);
	assert_int_equal(count, 0);
	symq_index_close(index);
}

static void a_name_with_several_symbols(void **state)
{
	struct symq_index *index = open_index("twins.symq");
	struct symq_location locations[2] = { [1].status = SYMQ_ERROR };
	size_t count;

	(void)state;
	assert_int_equal(symq_lookup_name(index, "twin", 0, NULL, 0, &count), SYMQ_AMBIGUOUS);
	assert_int_equal(count, 2);
	assert_int_equal(symq_lookup_name(index, "twin", 0, locations, 1, &count), SYMQ_AMBIGUOUS);
	assert_int_equal(locations[1].status, SYMQ_ERROR);
	assert_int_equal(symq_lookup_name(index, "twin", 0, locations, 2, &count), SYMQ_AMBIGUOUS);
	assert_string_equal(locations[1].symbol, "twin");
	assert_true(locations[0].address < locations[1].address);
	symq_index_close(index);
}

static void objects_in_a_database(void **state)
{
	struct symq_database *database = symq_database_open(NULL);
	struct symq_index *index;
	struct symq_location location;

	(void)state;
	assert_non_null(database);
	assert_int_equal(symq_database_find(database, "absent", NULL, &index), SYMQ_ABSENT);
	assert_non_null(strstr(symq_error(), "absent"));
	assert_int_equal(symq_database_find(database, "twins.so", NULL, &index), SYMQ_AMBIGUOUS);
	assert_int_equal(symq_database_find(database, NULL, NULL, &index), SYMQ_ERROR);
	assert_null(index);
	assert_int_equal(symq_database_find(database, fact("BUILD_ID"), NULL, &index), SYMQ_FOUND);
	symq_database_close(database);

	assert_string_equal(symq_index_property(index, SYMQ_ID), fact("BUILD_ID"));
	assert_string_equal(symq_index_property(index, SYMQ_BUILD_ID), fact("BUILD_ID"));
	assert_string_equal(symq_index_property(index, SYMQ_NAME), "chain.so");
	assert_string_equal(symq_index_property(index, SYMQ_ARCH), "x86_64");
	assert_null(symq_index_property(index, SYMQ_RELEASE));
	assert_null(symq_index_property(index, SYMQ_NOTE));
	assert_null(symq_index_property(index, (enum symq_property)99));
	symq_lookup(index, number("PROBE"), &location);
	expect_probe(index, location);
	symq_index_close(index);
}

static void a_kernel_and_its_module(void **state)
{
	struct symq_database *database = symq_database_open(fact("SYMQ_DB"));
	struct symq_index *index;
	struct symq_location location;

	(void)state;
	assert_int_equal(symq_database_find(database, NULL, "1.0-absent", &index), SYMQ_ABSENT);
	assert_int_equal(symq_database_find(database, "absent", "6.1.0-rules", &index), SYMQ_ABSENT);
	assert_int_equal(symq_database_find(database, NULL, "6.1.0-rules", &index), SYMQ_FOUND);
	assert_string_equal(symq_index_property(index, SYMQ_NAME), "vmlinux");
	symq_index_close(index);
	assert_int_equal(symq_database_find(database, "demo", "6.1.0-rules", &index), SYMQ_FOUND);
	assert_string_equal(symq_index_property(index, SYMQ_RELEASE), "6.1.0-rules");
	assert_null(symq_index_property(index, SYMQ_BUILD_ID));
	assert_int_equal(symq_lookup(index, 0, &location), SYMQ_ABSENT);
	assert_int_equal(symq_lookup_section(index, ".init.text", 0, &location), SYMQ_FOUND);
	assert_string_equal(location.symbol, "demo_init");
	assert_int_equal(location.flags, SYMQ_NO_ADDRESS);
	symq_index_close(index);
	symq_database_close(database);
}

static void errors_name_the_file(void **state)
{
	(void)state;
	assert_null(symq_database_open("no-database"));
	assert_non_null(strstr(symq_error(), "no-database"));
	assert_null(symq_index_open("no-index"));
	assert_non_null(strstr(symq_error(), "no-index"));
	assert_null(symq_index_open("chain.so"));
	assert_non_null(strstr(symq_error(), "chain.so"));
	symq_index_close(NULL);
	symq_database_close(NULL);
}

/* Runs every kind of lookup over the code of many.so. Returns how many gave what its source says, or 0. */
static size_t look_up_everything(const struct symq_index *index)
{
	uint64_t addresses[SPAN];
	struct symq_location batch[SPAN];
	struct symq_location single;
	struct symq_frame frame;
	size_t count;

	for (size_t i = 0; i < SPAN; i++)
		addresses[i] = number("MANY_TEXT") + i;
	if (symq_lookup_batch(index, addresses, SPAN, batch) != SYMQ_FOUND)
		return 0;
	for (size_t i = 0; i < SPAN; i++) {
		/* Byte i is the function f<i>, on line i + 1. */
		if (batch[i].status != SYMQ_FOUND || strtoul(batch[i].symbol + 1, NULL, 10) != i ||
		    symq_lookup(index, addresses[i], &single) != SYMQ_FOUND || single.symbol != batch[i].symbol ||
		    symq_lookup_section(index, ".text", i, &single) != SYMQ_FOUND || single.address != addresses[i] ||
		    symq_lookup_name(index, single.symbol, 0, &single, 1, &count) != SYMQ_FOUND ||
		    single.address != addresses[i] || symq_next_frame(index, &batch[i], &frame) != SYMQ_FOUND ||
		    frame.line != i + 1)
			return i;
	}
	return SPAN;
}

static void lookups_allocate_nothing(void **state)
{
	size_t before_opening = allocation_count;
	struct symq_index *index = open_index("many.symq");
	size_t before_lookups = allocation_count;
	size_t right = look_up_everything(index);

	(void)state;
	assert_int_equal(allocation_count, before_lookups);
	assert_true(before_lookups > before_opening);
	assert_int_equal(right, SPAN);
	symq_index_close(index);
}

static void damage_is_an_error(void **state)
{
	struct symq_index *index = open_index("damaged.symq");

	(void)state;
	assert_true(look_up_everything(index) < SPAN);
	assert_non_null(strstr(symq_error(), "damaged.symq: damaged"));
	symq_index_close(index);
}

struct shared {
	struct symq_database *database;
	struct symq_index *index;
	pthread_barrier_t start;
};

static void *use_shared_handles(void *context)
{
	struct shared *shared = context;
	struct symq_index *own;

	pthread_barrier_wait(&shared->start);
	if (*symq_error() || look_up_everything(shared->index) != SPAN)
		return "a wrong answer";
	for (int round = 0; round < 20; round++) {
		if (symq_database_find(shared->database, "chain.so", NULL, &own) != SYMQ_FOUND)
			return "an object was not found";
		symq_index_close(own);
	}
	return symq_index_open("no-index") ? "no error" : "";
}

static void many_threads_share_the_handles(void **state)
{
	struct shared shared = { .database = symq_database_open(NULL), .index = open_index("many.symq") };
	pthread_t threads[THREAD_COUNT];
	void *complaint;

	(void)state;
	assert_null(symq_index_open("own-error"));
	pthread_barrier_init(&shared.start, NULL, THREAD_COUNT);
	for (int i = 0; i < THREAD_COUNT; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, use_shared_handles, &shared), 0);
	for (int i = 0; i < THREAD_COUNT; i++) {
		pthread_join(threads[i], &complaint);
		assert_string_equal(complaint, "");
	}
	assert_non_null(strstr(symq_error(), "own-error"));
	symq_index_close(shared.index);
	symq_database_close(shared.database);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_place_by_address_section_and_name),
		cmocka_unit_test(misses),
		cmocka_unit_test(a_name_with_several_symbols),
		cmocka_unit_test(objects_in_a_database),
		cmocka_unit_test(a_kernel_and_its_module),
		cmocka_unit_test(errors_name_the_file),
		cmocka_unit_test(lookups_allocate_nothing),
		cmocka_unit_test(damage_is_an_error),
		cmocka_unit_test(many_threads_share_the_handles),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
