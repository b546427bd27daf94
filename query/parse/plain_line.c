#include "query/parse/plain_line.h"

#include "query/parse/lead.h"
#include "query/parse/unescape.h"

#define ESCAPE '\033'
#define NO_BREAK_SPACE "\xc2\xa0"

/* Returns the last byte of a terminal's escape sequence: ESC [ PARAMETERS FINAL, or ESC INTERMEDIATES FINAL. */
static const char *end_of_escape(const char *next, const char *last)
{
	bool has_parameters = next < last && *++next == '[';

	next += has_parameters && next < last;
	while (next < last && *next >= ' ' && *next < (has_parameters ? '@' : '0'))
		next++;
	return next;
}

static bool is_printable_ascii(const char *bytes, size_t length)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t seen = 0;
	uint64_t word;

	if (length < sizeof(word))
		return false;
	/* Eight bytes at a time, as nearly every line passes. */
	for (size_t at = 0; at < length; at += sizeof(word)) {
		memcpy(&word, bytes + min_u64(at, length - sizeof(word)), sizeof(word));
		seen |= word | (word - ones * ' ');
	}
	return !(seen & ones * 0x80);
}

static void put_without_controls(text *plain, struct line line)
{
	if (is_printable_ascii(line.bytes, line.length)) {
		put_bytes(plain, line.bytes, line.length);
		return;
	}
	for (const char *next = line.bytes, *end = next + line.length; next < end; next++)
		if (*next == ESCAPE) {
			next = end_of_escape(next, end - 1);
		} else if (end - next >= 2 && memcmp(next, NO_BREAK_SPACE, 2) == 0) {
			put_char(plain, ' ');
			next++;
		} else if (*next) {
			put_char(plain, (char)(*next == '\r' ? '\n' : *next == '\t' ? ' ' : *next));
		}
}

bool scan_timestamp(const char **cursor, uint64_t *seconds)
{
	const char *next = *cursor;

	if (*next != '[')
		return false;
	next = skip_blanks(next + 1);
	if (!scan_decimal(&next, seconds) || *next != '.' || !is_digit(*++next))
		return false;
	while (is_digit(*next))
		next++;
	if (*next != ']')
		return false;
	*cursor = next + 1;
	return true;
}

/* The marks that tell where a line began or ended, once Markdown has made blanks of the newlines. */
struct line_marks {
	bool has_timestamp, has_process_id, has_number;
	uint64_t number; /* of the latest frame */
};

/* Whether `mark` starts what only the start of a line has, for the second time. */
static bool starts_another_line(const char *mark, struct line_marks *seen)
{
	const char *cursor = mark + 1;
	bool is_repeated = false;
	uint64_t number;

	if (*mark == '[' && scan_timestamp(&mark, &number)) {
		is_repeated = seen->has_timestamp;
		seen->has_timestamp = true;
	} else if (*mark == '=' && scan_literal(&cursor, "=") && scan_decimal(&cursor, &number) && *cursor == '=') {
		is_repeated = seen->has_process_id;
		seen->has_process_id = true;
	} else if (*mark == '#' && scan_decimal(&cursor, &number) && (*cursor == ' ' || *cursor == ':')) {
		is_repeated = seen->has_number && (number == seen->number + 1 || !number);
		seen->has_number = true;
		seen->number = number;
	}
	return is_repeated;
}

/* The end of glibc's `(f+0x1) [0x1234]` at its bracket, or NULL. */
static char *end_of_backtrace_line(const char *line, char *bracket)
{
	struct lead lead = { line, bracket };

	drop(&lead, " ");
	if (last_of(lead) != ')' || !starts_with(bracket, "[0x"))
		return NULL;
	bracket += strlen("[0x");
	bracket += hex_length(bracket);
	return *bracket == ']' ? bracket + 1 : NULL;
}

static void split_paragraph(char *line)
{
	static const char marks[] = "[#=\n";
	struct line_marks seen = { 0 };

	if (!*line || !strpbrk(line + 1, marks))
		return;
	for (char *mark = line; (mark = strpbrk(mark, marks)); mark++) {
		char *end = *mark == '[' ? end_of_backtrace_line(line, mark) : NULL;

		if (*mark == '\n') {
			seen = (struct line_marks){ 0 };
		} else if (end && *end == ' ') {
			*end = '\n';
		} else if (starts_another_line(mark, &seen) && mark[-1] == ' ') {
			mark[-1] = '\n';
			seen.has_number &= *mark == '#';
		}
	}
}

static bool is_punctuation(char c)
{
	return c == '"' || c == '\'' || c == ',' || c == ';' || c == ' ';
}

/* A quote or a comma after a bracket or a number is the paste's: a list's, or a sentence's. */
static char *trim_end(char *start, char *end)
{
	char *bare;

	while (end > start && end[-1] == ' ')
		end--;
	for (bare = end; bare > start && is_punctuation(bare[-1]);)
		bare--;
	return bare > start && (bare[-1] == ']' || bare[-1] == ')') ? bare : end;
}

size_t make_plain(text *plain, struct line line)
{
	size_t count = 1;

	plain->count = 0;
	put_without_controls(plain, line_trimmed(line));
	text_string(plain);

	char *start = plain->items;
	char *end = unescape(start, start + plain->count);

	while (end > start && (end[-1] == '\n' || end[-1] == ' '))
		*--end = 0;
	split_paragraph(start);
	for (char *newline; (newline = memchr(start, '\n', (size_t)(end - start))); count++) {
		char *trimmed = trim_end(start, newline);

		/* The blanks go to the next line's start. */
		memset(trimmed, ' ', (size_t)(newline + 1 - trimmed));
		*trimmed = 0;
		start = trimmed + 1;
	}
	*trim_end(start, end) = 0;
	return count;
}

/* `Jul 14 09:12:01` or `2026-07-14T09:12:01`, which syslog follows with a host and a tag. */
static bool starts_with_date(const char *line)
{
	if (is_digit(*line))
		return strspn(line, "0123456789-") == strlen("2026-07-14") && line[strlen("2026-07-14")] == 'T';
	uint64_t number;

	if (!is_letter(line[0]) || !is_letter(line[1]) || !is_letter(line[2]) || line[3] != ' ')
		return false;
	line = skip_blanks(line + 3);
	return scan_decimal(&line, &number) && scan_blanks(&line) && scan_decimal(&line, &number) && *line == ':';
}

bool starts_with_stamp(const char *bytes, size_t length)
{
	char head[sizeof("Jul 14 09:12")] = { 0 };

	memcpy(head, bytes, min_u64(length, sizeof(head) - 1));
	if (*head == '[')
		return head[1] == ' ' || (is_digit(head[1]) && !has_hex_prefix(head + 1)) ||
		       (is_letter(head[1]) && head[4] == ' ');
	return starts_with_date(head);
}

/* Whether a host and a tag come next. */
static bool has_syslog_tag(const char *next)
{
	struct span host;
	struct span tag;

	return scan_word(&next, &host) && scan_word(&next, &tag) && next[-1] == ':' &&
	       is_word_character(host.start[host.length - 1]) &&
	       (starts_with(tag.start, "kernel:") || (next[-2] == ']' && *tag.start != '['));
}

/* Compose starts each line with `shop-1  |`. */
static const char *skip_service_name(const char *next)
{
	const char *end = strchrnul(next, ' ');
	const char *bar = skip_blanks(end);

	return *bar == '|' && end > next && is_digit(end[-1]) ? bar + 1 : next;
}

/* Returns `next` itself if no prefix starts there. */
static const char *skip_one_prefix(const char *next)
{
	const char *cursor = next;
	struct span word;

	if (*next == '>')
		return next + 1;
	/* Any timestamp, a caller's ID, or a level. */
	if ((*next == '[' && next[1] != '#' && next[1] != '<' && !has_hex_prefix(next + 1)) ||
	    (*next == '<' && is_digit(next[1]) && next[2] == '>'))
		return after(next, *next == '[' ? "]" : ">") ?: next;
	if (starts_with(next, "kern  :"))
		return after(next + strlen("kern  :"), ":") ?: next;
	if (starts_with(next, "kernel: "))
		return next + strlen("kernel: ");
	/* /dev/kmsg */
	if (is_digit(*next) && next[1] == ',')
		return after(next, ";") ?: next;
	/* journalctl's other forms have the day's name, seconds since 1970, or a time in brackets before the host. */
	if (is_letter(*next) && next[1] && next[2] && starts_with(next + strlen("Mon"), " 20") &&
	    strspn(next + strlen("Mon "), "0123456789-") == strlen("2026-07-14"))
		return after(next, ": ") ?: next + strlen(next);
	if (!starts_with_date(next))
		return has_syslog_tag(is_digit(*next) ? strchrnul(next, ' ') : next)
			       ? after(next, ": ") ?: next + strlen(next)
			       : skip_service_name(next);
	/* dmesg's ISO form has a comma, and no host. Nor has a container's log, whose times are in UTC. */
	if (scan_word(&cursor, &word) && memchr(word.start, ',', word.length))
		return cursor;
	if (cursor[-1] == 'Z' && !has_syslog_tag(cursor))
		return starts_with(cursor, " stderr F") || starts_with(cursor, " stdout F")
			       ? cursor + strlen(" stderr F")
			       : cursor;
	return after(next, ": ") ?: next + strlen(next);
}

const char *skip_prefix(const char *line)
{
	for (const char *rest; line = skip_blanks(line), (rest = skip_one_prefix(line)) != line;)
		line = rest;
	return line;
}
