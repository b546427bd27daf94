/* libsymq's address spaces and demangler. library.bats makes the files, and has the linker wrap each allocator. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "query/lib/symq.h"

#define BASE 0x7f0000000000ULL
#define KERNEL_PANIC 0xffffffff84c00020ULL
#define MODULE_WORK 0xffffffffc0010000ULL

/* The allocation with this number fails. */
static size_t allocation_count, failing_allocation;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAP(name, parameters, arguments)                                                                              \
	void *__real_##name parameters;                                                                                \
	void *__wrap_##name parameters;                                                                                \
	void *__wrap_##name parameters                                                                                 \
	{                                                                                                              \
		return ++allocation_count == failing_allocation ? NULL : __real_##name arguments;                      \
	}

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP(strdup, (const char *string), (string))
WRAP(strndup, (const char *string, size_t length), (string, length))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

static int open_database(void **state)
{
	*state = symq_database_open(NULL);
	return !*state;
}

static int close_database(void **state)
{
	symq_database_close(*state);
	return 0;
}

static void expect_symbol(const struct symq_space *space, uint64_t address, const char *symbol, uint32_t flags)
{
	size_t before = allocation_count;
	struct symq_object object;
	struct symq_location location;
	struct symq_frame frame;

	assert_int_equal(symq_space_lookup(space, address + 3, &object, &location), SYMQ_FOUND);
	assert_string_equal(location.symbol, symbol);
	assert_int_equal(location.offset, 3);
	assert_int_equal(object.flags, flags);
	assert_int_equal(symq_next_frame(object.index, &location, &frame), SYMQ_FOUND);
	assert_string_equal(frame.function, symbol);
	assert_int_equal(allocation_count, before);
}

/* The library's code is mapped from 0x1000, and `parse` is at 0x1010. */
static int fill(struct symq_space *space)
{
	return symq_space_add_object(space, BASE, BASE + 0x4000, BASE, getenv("BUILD_ID"), NULL) == SYMQ_FOUND &&
	       symq_space_add_mapping(space, 0x51000, 0x52000, 0x1000, NULL, "/lib/libdemo.so") == SYMQ_FOUND &&
	       symq_space_load_maps(space, "maps") == SYMQ_FOUND &&
	       symq_space_load_kallsyms(space, "kallsyms") == SYMQ_FOUND;
}

static void each_allocation_may_fail_and_a_lookup_has_none(void **state)
{
	int is_done = 0;
	size_t round = 0;

	while (!is_done) {
		allocation_count = 0;
		failing_allocation = ++round;

		struct symq_space *space = symq_space_create(*state);
		int is_filled = space && fill(space);

		is_done = allocation_count < failing_allocation;
		failing_allocation = 0;
		assert_true(is_filled || (!is_done && *symq_error()));
		if (is_filled) {
			expect_symbol(space, BASE + 0x1010, "parse", SYMQ_VERIFIED);
			expect_symbol(space, 0x51010, "parse", 0);
			expect_symbol(space, 0x61010, "parse", 0);
			expect_symbol(space, KERNEL_PANIC, "panic", SYMQ_VERIFIED);
			expect_symbol(space, MODULE_WORK, "demo_work", SYMQ_VERIFIED);
		}
		symq_space_destroy(space);
	}
	assert_true(round > 30);
}

static void what_is_not_indexed_is_still_named(void **state)
{
	struct symq_space *space = symq_space_create(*state);
	struct symq_object object;
	struct symq_location location;

	assert_int_equal(symq_space_add_object(space, 0x1000, 0x2000, 0, "abcdef01", "/lib/libdemo.so"), SYMQ_ABSENT);
	assert_non_null(strstr(symq_error(), "only other builds"));
	assert_int_equal(symq_space_lookup(space, 0x1010, &object, &location), SYMQ_ABSENT);
	assert_string_equal(object.name, "/lib/libdemo.so");
	assert_int_equal(object.flags, SYMQ_OTHER_BUILD);
	assert_int_equal(symq_space_lookup(space, 0x2000, &object, &location), SYMQ_ABSENT);
	assert_null(object.name);
	assert_int_equal(symq_space_add_object(space, 2, 1, 0, NULL, "backwards"), SYMQ_ERROR);
	assert_int_equal(symq_space_add_mapping(space, 1, 2, 0, NULL, NULL), SYMQ_ERROR);
	assert_int_equal(symq_space_load_maps(space, "no-maps"), SYMQ_ERROR);
	assert_non_null(strstr(symq_error(), "no-maps"));
	symq_space_destroy(space);
}

static void names_are_demangled_as_snprintf_writes(void **state)
{
	char plain[32];

	(void)state;
	assert_int_equal(symq_demangle("_ZN4shop5priceEi@@V1", plain, sizeof(plain)), strlen("shop::price(int)@@V1"));
	assert_string_equal(plain, "shop::price(int)@@V1");
	assert_int_equal(symq_demangle("_RNvC4shop5price", plain, 5), strlen("shop::price"));
	assert_string_equal(plain, "shop");
	assert_int_equal(symq_demangle("_Z1fv", NULL, 0), strlen("f()"));
	assert_int_equal(symq_demangle("main", plain, sizeof(plain)), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_allocation_may_fail_and_a_lookup_has_none),
		cmocka_unit_test(what_is_not_indexed_is_still_named),
		cmocka_unit_test(names_are_demangled_as_snprintf_writes),
	};

	return cmocka_run_group_tests(tests, open_database, close_database);
}
