#include "common/text.h"
#include "tests/unit/unit.h"

#define REPLACED "\xef\xbf\xbd"
#define LONGEST_PADDING 18

static const struct row {
	const char *raw, *printable, *json;
} rows[] = {
	{ "", "", "" },
	{ " ~", " ~", " ~" },
	{ "\"", "\"", "\\\"" },
	{ "\\", "\\", "\\\\" },
	{ "\n", "\\x0a", "\\u000a" },
	{ "\x1b[2J", "\\x1b[2J", "\\u001b[2J" },
	{ "\x1f", "\\x1f", "\\u001f" },
	{ "\x7f", "\\x7f", "\\u007f" },
	/* Two, three and four bytes, up to the last code point. */
	{ "\xc3\xa9\xe2\x82\xac\xf4\x8f\xbf\xbf", "\xc3\xa9\xe2\x82\xac\xf4\x8f\xbf\xbf",
	  "\xc3\xa9\xe2\x82\xac\xf4\x8f\xbf\xbf" },
	/* A terminal's other CSI, a line separator, and the end of a right-to-left override. */
	{ "\xc2\x9b", "\\xc2\\x9b", "\\u009b" },
	{ "\xe2\x80\xa8", "\\xe2\\x80\\xa8", "\\u2028" },
	{ "\xe2\x80\xac", "\\xe2\\x80\\xac", "\\u202c" },
	/* Not UTF-8: stray, cut short, overlong, a surrogate, and past the last code point. */
	{ "\x9b", "\\x9b", REPLACED },
	{ "\xff", "\\xff", REPLACED },
	{ "\xe2\x82", "\\xe2\\x82", REPLACED REPLACED },
	{ "\xc0\x8a", "\\xc0\\x8a", REPLACED REPLACED },
	{ "\xed\xa0\x80", "\\xed\\xa0\\x80", REPLACED REPLACED REPLACED },
	{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", REPLACED REPLACED REPLACED REPLACED },
};

/* At every place in strings of every short length, since they are checked a word at a time. */
static void check(void (*escape)(text *, const char *), const char *raw, const char *escaped, const char *quote)
{
	for (int before = 0; before <= LONGEST_PADDING; before++)
		for (int after = 0; after <= LONGEST_PADDING; after++) {
			auto_free char *input = must_format("%*s%s%*s", before, "", raw, after, "");
			auto_free char *expected =
				must_format("%s%*s%s%*s%s", quote, before, "", escaped, after, "", quote);
			auto_text text output = { 0 };

			escape(&output, input);
			assert_string_equal(text_string(&output), expected);
		}
}

static void text_shows_unsafe_bytes_in_hex(void **state)
{
	(void)state;
	array_each (row, rows)
		check(put_printable, row->raw, row->printable, "");
}

static void json_strings_are_escaped_utf8(void **state)
{
	(void)state;
	array_each (row, rows)
		check(put_json_string, row->raw, row->json, "\"");
}

static void fields_make_a_json_object(void **state)
{
	auto_text text output = { 0 };

	(void)state;
	put_char(&output, '{');
	put_json_field(&output, "a", "{");
	put_json_field(&output, "b", "");
	put_json_number(&output, "c", UINT64_MAX);
	put_json_bool(&output, "d", false);
	assert_string_equal(text_string(&output), "{\"a\":\"{\",\"b\":null,\"c\":18446744073709551615,\"d\":false");
}

static void check_number(uint64_t value)
{
	auto_free char *expected = must_format("%llu 0x%llx", (unsigned long long)value, (unsigned long long)value);
	auto_text text output = { 0 };

	put_decimal(&output, value);
	put_char(&output, ' ');
	put_hex(&output, value);
	assert_string_equal(text_string(&output), expected);
}

static void numbers_are_written_as_printf_writes_them(void **state)
{
	uint64_t random = 0;

	(void)state;
	for (uint64_t value = 0; value <= 20000; value++) {
		check_number(value);
		check_number(value * 10000 - 1);
		check_number(random_below(&random, UINT64_MAX) >> value % 64);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_shows_unsafe_bytes_in_hex),
		cmocka_unit_test(json_strings_are_escaped_utf8),
		cmocka_unit_test(numbers_are_written_as_printf_writes_them),
		cmocka_unit_test(fields_make_a_json_object),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
