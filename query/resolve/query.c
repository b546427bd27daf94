#include "query/resolve/query.h"

#include <ctype.h>

#include "common/error.h"
#include "common/scan.h"

#define DIGITS "0123456789"

static void trim_end(const char *start, char *end)
{
	while (end > start && is_blank(end[-1]))
		end--;
	*end = 0;
}

/* A line of symq's own, as --search prints it, is `ADDRESS  NAME+0xOFF/0xSIZE  REMARKS`. Returns its middle. */
static char *cut_own_output(char *text)
{
	char *gap = strstr(text, "  ");
	char *size = gap ? strstr(gap, "/0x") : NULL;
	char *remarks = size ? strstr(size, "  ") : NULL;
	const char *place = gap ? memmem(text, (size_t)(gap - text), "0x", 2) : NULL;

	if (!remarks || !place || place + 2 + hex_length(place + 2) != gap || text + strcspn(text, " \t") != gap ||
	    !ends_with(remarks, "]"))
		return text;
	*remarks = 0;
	return gap + 2;
}

/* Older kernels print `[<ADDRESS>]`. */
static bool take_bracketed_address(const char *text, struct query *query)
{
	query->has_address = scan_literal(&text, "[<") && scan_hex(&text, &query->address) && equal(text, ">]");
	return query->has_address;
}

/* x86 prints its code segment before a place, as in `0010:f+0x8/0x10`. */
static char *cut_segment(char *text)
{
	return starts_with(text, "00") && hex_length(text) == 4 && text[4] == ':' ? text + 5 : text;
}

/* gdb prints `<f+199>`. Its offset is always decimal. */
static char *cut_gdb_brackets(char *text, enum radix *radix)
{
	char *plus = *text == '<' ? strrchr(text, '+') : NULL;

	if (!plus || !is_digit(plus[1]) || !equal(plus + 1 + strspn(plus + 1, DIGITS), ">"))
		return text;
	*strchr(plus, '>') = 0;
	*radix = IN_DECIMAL;
	return text + 1;
}

/* Whether it starts as a name of C++ or Rust does. Those may have blanks, brackets and plus signs in them. */
static bool looks_demangled(const char *text)
{
	const char *mark = strpbrk(text, "(<");
	const char *scope = strstr(text, "::");

	for (const char *colon = text; (colon = strchr(colon, ':')); colon += 1 + (colon[1] == ':'))
		if (is_blank(colon[1]))
			return false;
	if (!isalpha((unsigned char)*text) && !strchr("_(<~", *text))
		return false;
	return scope || strstr(text, " for ") || strstr(text, "operator") || strstr(text, "[abi:") ||
	       (mark && mark > text && !is_blank(mark[-1]) && mark[-1] != '[');
}

/* The bracket that opens `[module]`, or NULL. */
static char *find_module(char *text, bool is_demangled)
{
	char *open = strrchr(text, '[');

	if (!is_demangled)
		return open && strstr(open, "]+0x") ? NULL : strchr(text, '[');
	return open && open > text && is_blank(open[-1]) && ends_with(open, "]") && !starts_with(open, "[clone ") &&
			       !is_digit(open[1]) && open[1] != ']'
		       ? open
		       : NULL;
}

static bool cut_module(char *text, bool is_demangled, struct query *query)
{
	char *open = find_module(text, is_demangled);

	if (!open)
		return true;
	if (!ends_with(open, "]") || strpbrk(open + 1, "[]") != open + strlen(open) - 1)
		return false;
	trim_end(open + 1, open + strlen(open) - 1);
	trim_end(text, open);
	query->module = open + 1;

	char *blank = strpbrk(open + 1, " \t");

	if (blank) {
		*blank = 0;
		query->build_id = skip_blanks(blank + 1);
	}
	return *query->module && (!blank || is_hex_word(query->build_id));
}

static bool scan_number(const char **cursor, enum radix radix, uint64_t *value)
{
	return radix == IN_DECIMAL && !has_hex_prefix(*cursor) ? scan_decimal(cursor, value) : scan_hex(cursor, value);
}

static bool cut_offset(char *text, enum radix radix, bool is_demangled, struct query *query)
{
	char *plus = strrchr(text, '+');
	const char *cursor = plus ? plus + 1 : NULL;

	if (!plus || ends_with(text, "@plt") || (is_demangled && hex_value(*cursor) < 0))
		return true;
	*plus = 0;
	if (!scan_number(&cursor, radix, &query->offset))
		return false;
	query->may_be_decimal = radix == IN_HEX && query->offset > 9 && plus + 1 + strspn(plus + 1, DIGITS) == cursor;
	query->has_size = scan_literal(&cursor, "/");
	return (!query->has_size || scan_number(&cursor, radix, &query->size)) && !*cursor;
}

/* The colon of a `:NUMBER` that ends at `end`, or NULL. */
static const char *number_before(const char *text, const char *end)
{
	const char *colon = memrchr(text, ':', (size_t)(end - text));

	return colon && colon > text && colon[-1] != ':' && colon + 1 < end &&
			       colon + 1 + strspn(colon + 1, DIGITS) == end
		       ? colon
		       : NULL;
}

/* The colon after FILE in FILE:LINE or FILE:LINE:COLUMN, or NULL. A line of a log that ends so has more in it. */
static const char *find_line(const char *text)
{
	const char *colon = number_before(text, text + strlen(text));

	if (!colon || (strpbrk(text, " \t") && (strstr(text, ": ") || strstr(text, "0x"))))
		return NULL;
	return number_before(text, colon) ?: colon;
}

static bool take_line(const char *text, const char *colon, struct query *query)
{
	const char *cursor = colon + 1;
	uint64_t line;

	if (!scan_decimal(&cursor, &line) || !line || line > UINT32_MAX)
		return fail("a line's number is from 1 to %u", UINT32_MAX);
	query->name = text;
	query->file_length = (size_t)(colon - text);
	query->line = (uint32_t)line;
	return true;
}

static bool take_address(const char *text, struct query *query)
{
	query->has_address = parse_hex(text, &query->address);
	query->name = query->has_address && !has_hex_prefix(text) ? text : NULL;
	return query->has_address;
}

bool parse_query(char *text, enum radix radix, struct query *query)
{
	*query = (struct query){ 0 };
	if (take_address(text, query) || take_bracketed_address(text, query))
		return true;
	text = cut_gdb_brackets(cut_segment(cut_own_output(text)), &radix);

	bool is_demangled = looks_demangled(text);

	if (!cut_module(text, is_demangled, query))
		return fail("cannot parse the part in brackets; " QUERY_FORMS);
	if (take_address(text, query))
		return true;
	if (is_digit(*text) && is_hex_word(text + (has_hex_prefix(text) ? 2 : 0)))
		return fail("an address has at most 64 bits");

	const char *colon = find_line(text);

	if (colon)
		return take_line(text, colon, query);
	if (!cut_offset(text, radix, is_demangled, query))
		return fail("cannot parse the offset%s; " QUERY_FORMS, radix == IN_DECIMAL ? " as decimal" : "");
	if (!*text || has_hex_prefix(text) ||
	    (!is_demangled && (strpbrk(text, " \t") || !strchr(text, '[') != !strchr(text, ']'))))
		return fail("cannot parse it; " QUERY_FORMS);
	query->name = text;
	return true;
}
