#include "query/parse/unescape.h"

#include "query/parse/lead.h"

#define MAX_TAG_LENGTH 256

/* Each is replaced by one character, or by none. */
static const struct {
	const char *escape;
	char character;
} escapes[] = {
	{ "#015#012", '\n' }, { "#012", '\n' },  { "#011", ' ' },   { "#015", '\n' },  { "\\r\\n", '\n' },
	{ "\\n", '\n' },      { "\\r", '\n' },   { "\\t", ' ' },    { "&lt;", '<' },   { "&gt;", '>' },
	{ "&amp;", '&' },     { "&quot;", '"' }, { "&nbsp;", ' ' }, { "&plus;", '+' }, { "^M", 0 },
	{ "`", 0 },           { "=3D", '=' },    { "=C2=A0", ' ' }, { "=09", ' ' },    { "\\x09", ' ' },
};

static const char *const line_tags[] = { "br", "p", "div", "li", "tr", NULL };
static const char *const inline_tags[] = { "a",   "b",    "code",   "em", "font", "i",
					   "pre", "span", "strong", "td", "tt",   NULL };
/* Where log shippers keep the line itself. */
static const char *const message_keys[] = { "MESSAGE", "message", "msg", "log", NULL };

/* Returns the closing quote, or the end of the line. */
static const char *end_of_string(const char *next)
{
	for (; *next && *next != '"'; next++)
		next += *next == '\\' && next[1];
	return next;
}

static const char *find_json(const char *line)
{
	const char *key = after(line, "{\"");

	if (*line == '"' || starts_with(line, "[\""))
		return line;
	return key && starts_with(end_of_string(key), "\":") ? key - 1 : NULL;
}

/* Keeps the message, or without one every string that could be a line. */
static char *keep_json_values(char *line, const char *next)
{
	char *out = line;
	bool is_message = false;

	while ((next = strchr(next, '"'))) {
		struct span string = between(next + 1, end_of_string(next + 1));

		next = string.start + string.length;
		next = skip_blanks(next + (*next == '"'));
		/* bpftrace's maps have whole stacks as keys. */
		if (*next == ':' && !starts_with(string.start, "\\n")) {
			is_message = is_among(string, message_keys) && *skip_blanks(next + 1) == '"';
		} else if (is_message) {
			return (char *)memmove(line, string.start, string.length) + string.length;
		} else if (memchr(string.start, ' ', string.length) || memchr(string.start, '(', string.length) ||
			   memchr(string.start, '+', string.length)) {
			out = (char *)memmove(out, string.start, string.length) + string.length;
			*out++ = '\n';
		}
	}
	return out;
}

static bool scan_tag(const char **cursor, char *character)
{
	const char *start = *cursor + 1 + ((*cursor)[1] == '/');
	const char *next = start;

	while (is_letter(*next))
		next++;

	bool ends_line = is_among(between(start, next), line_tags);

	if (!(ends_line || is_among(between(start, next), inline_tags)) || !strchr("> /", *next) ||
	    !(next = memchr(next, '>', strnlen(next, MAX_TAG_LENGTH))))
		return false;
	*character = ends_line && (*start == 'b' || start[-1] == '/') ? '\n' : 0;
	*cursor = next + 1;
	return true;
}

/* HTML's `&#43;` and `&#x2b;`, and JSON's `\u002b`. */
static bool scan_character_number(const char **cursor, char *character)
{
	const char *next = *cursor;
	uint64_t number;

	if (scan_literal(&next, "\\u00") && hex_value(next[0]) >= 0 && hex_value(next[1]) >= 0) {
		number = (uint64_t)hex_value(next[0]) * 16 + (uint64_t)hex_value(next[1]);
		next += 2;
	} else if (!scan_literal(&next, "&#") ||
		   !(scan_literal(&next, "x") ? scan_hex(&next, &number) : scan_decimal(&next, &number)) ||
		   !scan_literal(&next, ";")) {
		return false;
	}
	*character = (char)(number == '\n' || (number > ' ' && number <= '~') ? number : ' ');
	*cursor = next;
	return true;
}

static bool scan_escape(const char **cursor, char *character)
{
	const char *next = *cursor;

	if (*next == '<')
		return scan_tag(cursor, character);
	/* Android numbers its frames from #00 to #255, with two digits at least. */
	if (*next == '#' && (next[1] != '0' || (strnlen(next, 4) == 4 && starts_with(next + 4, " pc "))))
		return false;
	array_each (escape, escapes)
		if (*escape->escape == *next && scan_literal(cursor, escape->escape)) {
			*character = escape->character;
			return true;
		}
	if (*next != '\\' || !next[1] || !strchr("\"\\/_*#+[]<>()", next[1]))
		return scan_character_number(cursor, character);
	*character = next[1];
	*cursor += 2;
	return true;
}

/* gdb prints a string argument after its address, as `0x1234 "text\n"`. Its newlines are not the log's. */
static bool follows_pointer(struct lead lead)
{
	return drop(&lead, " ") && has_hex_prefix(drop_name(&lead).start);
}

char *unescape(char *line, char *end)
{
	static const char specials[] = "#\\&<^`\"=";
	const char *next = strpbrk(line, specials);

	if (!next)
		return end;

	const char *json = find_json(line);
	/* Markdown puts backticks around a frame or a line. Messages have their own. */
	bool keeps_backticks = *skip_blanks(line) != '`' && strchr(next, '`') && !strstr(line, "0x");
	char *out = line;

	/* Quoted-printable's blank at the end of a line, but not a thread's number. */
	if (ends_with(next, "=20") && !ends_with(line, "id=20"))
		end[-(ptrdiff_t)strlen("=20")] = 0;
	if (json)
		*keep_json_values(line, json) = 0;
	for (next = line; *next;) {
		size_t length = strcspn(next, specials);
		char character;

		if (!length && *next == '"' && follows_pointer((struct lead){ line, out })) {
			length = (size_t)(end_of_string(next + 1) - next);
			length += next[length] == '"';
		} else if (!length && !(*next == '`' && keeps_backticks) && scan_escape(&next, &character)) {
			*out = character;
			out += character != 0;
			continue;
		}
		length = length ?: 1;
		out = (char *)memmove(out, next, length) + length;
		next += length;
	}
	*out = 0;
	return out;
}
