#include "query/resolve/query.h"

#include "common/error.h"
#include "common/scan.h"

#define FORMS "a query is ADDRESS, NAME, NAME+0xOFF, NAME+0xOFF/0xSIZE or .SECTION+0xOFF, and may end in [MODULE]"

static void trim_end(const char *start, char *end)
{
	while (end > start && is_blank(end[-1]))
		end--;
	*end = 0;
}

static bool cut_module(char *text, struct query *query)
{
	char *open = strchr(text, '[');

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

static bool cut_offset(char *text, struct query *query)
{
	char *plus = strrchr(text, '+');
	const char *cursor = plus ? plus + 1 : NULL;

	if (!plus || ends_with(text, "@plt"))
		return true;
	*plus = 0;
	if (!scan_hex(&cursor, &query->offset))
		return false;
	query->has_size = scan_literal(&cursor, "/");
	return (!query->has_size || scan_hex(&cursor, &query->size)) && !*cursor;
}

bool parse_query(char *text, struct query *query)
{
	*query = (struct query){ 0 };
	query->has_address = parse_hex(text, &query->address);
	if (!query->has_address && !cut_module(text, query))
		return fail("cannot parse the part in brackets; " FORMS);
	if (query->has_address || (query->has_address = parse_hex(text, &query->address))) {
		query->name = has_hex_prefix(text) ? NULL : text;
		return true;
	}
	if (is_digit(*text) && is_hex_word(text + (has_hex_prefix(text) ? 2 : 0)))
		return fail("an address has at most 64 bits");
	if (!cut_offset(text, query))
		return fail("cannot parse the offset; " FORMS);
	if (!*text || has_hex_prefix(text) || strpbrk(text, " \t]"))
		return fail("cannot parse it; " FORMS);
	query->name = text;
	return true;
}
