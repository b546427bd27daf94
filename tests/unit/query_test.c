#include <inttypes.h>

#include "common/text.h"
#include "query/resolve/query.h"
#include "tests/unit/unit.h"

struct row {
	const char *typed, *expected;
};

static void describe(const struct query *query, text *parts)
{
	if (query->has_address)
		put_format(parts, "address %" PRIx64 ";", query->address);
	if (query->name)
		put_format(parts, "name %s;", query->name);
	if (query->offset)
		put_format(parts, "offset %" PRIx64 ";", query->offset);
	if (query->has_size)
		put_format(parts, "size %" PRIx64 ";", query->size);
	if (query->may_be_decimal)
		put(parts, "or decimal;");
	if (query->line)
		put_format(parts, "file %.*s;line %u;", (int)query->file_length, query->name, query->line);
	if (query->module)
		put_format(parts, "module %s;", query->module);
	if (query->build_id)
		put_format(parts, "build %s;", query->build_id);
}

static void every_form_is_taken_apart(void **state)
{
	static const struct row rows[] = {
		{ "0x0", "address 0;" },
		{ "0XFFFFFFFFFFFFFFFF", "address ffffffffffffffff;" },
		{ "0x00000000000000000001", "address 1;" },
		{ "0xadd", "address add;" },
		{ "add", "address add;name add;" },
		{ "add+0", "name add;" },
		{ "deadbeefdeadbeefdead", "name deadbeefdeadbeefdead;" },
		{ "vfs_write", "name vfs_write;" },
		{ "f.cold.1+0x10", "name f.cold.1;offset 10;" },
		{ "f+10", "name f;offset 10;or decimal;" },
		{ "[<ffffffff810000a0>]", "address ffffffff810000a0;" },
		{ "0010:g+0x4/0x8", "name g;offset 4;size 8;" },
		{ "[<0xa0>]", "address a0;" },
		{ "<g+199>", "name g;offset c7;" },
		{ "f+9", "name f;offset 9;" },
		{ "f+1a", "name f;offset 1a;" },
		{ "fs/a.c:58", "name fs/a.c:58;file fs/a.c;line 58;" },
		{ "c++/my file.cc:5:17 [xfs]", "name c++/my file.cc:5:17;file c++/my file.cc;line 5;module xfs;" },
		{ "a::b(int, long) const+0x4/0x10", "name a::b(int, long) const;offset 4;size 10;" },
		{ "operator+(a, a)", "name operator+(a, a);" },
		{ "a::operator++", "name a::operator++;" },
		{ "a::operator[] [lib.so]", "name a::operator[];module lib.so;" },
		{ "operator new []", "name operator new [];" },
		{ "name[abi:cxx11]", "name name[abi:cxx11];" },
		{ "g(int) [clone .cold]", "name g(int) [clone .cold];" },
		{ "vtable for a", "name vtable for a;" },
		{ "<[T] as a::B>::c", "name <[T] as a::B>::c;" },
		{ "p.F[go.shape.int]+0x0/0x8", "name p.F[go.shape.int];size 8;" },
		{ "0x1139  a::b(int)+0x0/0x10  (also c)  [lib.so]", "name a::b(int);size 10;" },
		{ ".text+0x10  g+0x0/0x10 [xfs]  [xfs 6.1.0]", "name g;size 10;module xfs;" },
		{ "f+0xc7/0x3f0", "name f;offset c7;size 3f0;" },
		{ "f+0x0/0x0", "name f;size 0;" },
		{ ".text.unlikely+0x8", "name .text.unlikely;offset 8;" },
		{ "g [xfs]", "name g;module xfs;" },
		{ "f [xfs]", "address f;name f;module xfs;" },
		{ "f+0x8/0x10\t[xfs 0123abcd]", "name f;offset 8;size 10;module xfs;build 0123abcd;" },
		{ "0x10 [xfs]", "address 10;module xfs;" },
		{ "memcpy@@GLIBC_2.14+0x4", "name memcpy@@GLIBC_2.14;offset 4;" },
		{ "*ABS*+0x9f10@plt", "name *ABS*+0x9f10@plt;" },
		{ "*ABS*+0x9f10@plt+0x4", "name *ABS*+0x9f10@plt;offset 4;" },
	};

	(void)state;
	array_each (row, rows) {
		auto_free char *typed = must_copy(row->typed);
		auto_text text parts = { 0 };
		struct query query;

		if (!parse_query(typed, IN_HEX, &query))
			fail_msg("%s: %s", row->typed, error_message());
		describe(&query, &parts);
		assert_string_equal(text_string(&parts), row->expected);
	}
}

static void a_refusal_names_the_part_at_fault(void **state)
{
	static const struct row rows[] = {
		{ "", "cannot parse it" },
		{ "0x", "cannot parse it" },
		{ "0xzz", "cannot parse it" },
		{ "0x10+0x4", "cannot parse it" },
		{ "two words", "cannot parse it" },
		{ "+0x4", "cannot parse it" },
		{ "[xfs]", "cannot parse it" },
		{ "f]", "cannot parse it" },
		{ "0x10000000000000000", "64 bits" },
		{ "0X10000000000000000", "64 bits" },
		{ "10000000000000000", "64 bits" },
		{ "a.c:0", "number is from 1" },
		{ "a.c:4294967296", "number is from 1" },
		{ "RIP: 0010:f+0x4/0x8", "cannot parse it" },
		{ "f+", "offset" },
		{ "f+-1", "offset" },
		{ "f+0x4/", "offset" },
		{ "f+0x4/0x8/0x9", "offset" },
		{ "f+0x10000000000000000", "offset" },
		{ "f [", "brackets" },
		{ "f []", "brackets" },
		{ "f [a] [b]", "brackets" },
		{ "f [xfs] more", "brackets" },
		{ "f [xfs not-hex]", "brackets" },
	};

	(void)state;
	array_each (row, rows) {
		auto_free char *typed = must_copy(row->typed);
		struct query query;

		if (parse_query(typed, IN_HEX, &query))
			fail_msg("'%s' was accepted", row->typed);
		if (!strstr(error_message(), row->expected))
			fail_msg("'%s': %s", row->typed, error_message());
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_is_taken_apart),
		cmocka_unit_test(a_refusal_names_the_part_at_fault),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
