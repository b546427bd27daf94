#include "query/parse/plain_line.h"

#include "common/hash.h"
#include "query/parse/lead.h"
#include "query/parse/unescape.h"

#define ESCAPE '\033'
#define NO_BREAK_SPACE "\xc2\xa0"
#define MAX_DATE_LENGTH 24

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

uint64_t read_caller(const char *next)
{
	uint64_t number;

	next = skip_blanks(next);

	char kind = *next++;

	return (kind == 'T' || kind == 'C') && scan_decimal(&next, &number) && *next == ']'
		       ? 2 * number + 1 + (kind == 'C')
		       : 0;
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

/* /dev/kmsg and netconsole write a record's level, number, time and flags, with no blank before its text. */
static void blank_out_record_header(char *line)
{
	size_t length = is_digit(*line) ? strcspn(line, " ;") : 0;

	if (line[length] == ';' && (memmem(line, length, ",-", 2) || memmem(line, length, ",c", 2)))
		memset(line, ' ', length + 1);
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
	blank_out_record_header(start);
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

/* `09:12:01` at its first colon, but not a part of a device's name. */
static bool is_clock(const char *start, const char *colon)
{
	return colon - start >= 2 && is_digit(colon[-2]) && is_digit(colon[-1]) &&
	       (colon - start == 2 || colon[-3] == ' ' || colon[-3] == 'T') && is_digit(colon[1]) &&
	       is_digit(colon[2]) && colon[3] == ':' && is_digit(colon[4]) && is_digit(colon[5]) && colon[6] != ':';
}

/* The end of the word that has the time of day, in a line that starts with it or with a date in any language. */
static const char *find_end_of_time(const char *start)
{
	const char *colon = memchr(start, ':', strnlen(start, MAX_DATE_LENGTH));

	if (!colon || !is_clock(start, colon) || (colon - start >= 4 && !is_digit(colon[-4])))
		return NULL;
	return strchrnul(colon, ' ');
}

uint64_t read_syslog_tag(const char **cursor)
{
	const char *host = find_end_of_time(*cursor);
	const char *tag = host && *host ? strchrnul(host + 1, ' ') : "";
	const char *next = tag;
	uint64_t id;

	if (scan_literal(&next, " kernel:")) {
		*cursor = skip_blanks(next);
		return hash_bytes(host, (size_t)(tag - host), 0) | TAGGED_CALLER;
	}
	if (!*tag)
		return 0;

	const char *bracket = tag + 1 + strcspn(tag + 1, " [");

	next = bracket;
	if (!scan_literal(&next, "[") || !scan_decimal(&next, &id) || !starts_with(next, "]:"))
		return 0;
	/* A program's helper may print a part of its report, so the process's ID does not count. */
	return hash_bytes(host, (size_t)(bracket - host), 0) | TAGGED_CALLER;
}

/* Android's logcat has two IDs and a level before its tag. */
static bool has_logcat_tag(const char *next)
{
	uint64_t id;

	return scan_blanks(&next) && scan_decimal(&next, &id) && scan_blanks(&next) && scan_decimal(&next, &id) &&
	       scan_blanks(&next) && is_letter(*next) && next[1] == ' ';
}

static const char *skip_tag(const char *next)
{
	return after(next, ": ") ?: next + strlen(next);
}

/* Syslog's dates have a month's name, or a time zone's offset. dmesg's ISO form has a comma, and no host. */
static const char *skip_time(const char *start, const char *end)
{
	bool has_name = !is_digit(start[1]) && !is_digit(start[2]);
	bool has_offset =
		strchr("+-", end[-(ptrdiff_t)strlen("+0100")]) || strchr("+-", end[-(ptrdiff_t)strlen("+01:00")]);

	if (starts_with(end, " stderr F") || starts_with(end, " stdout F"))
		return end + strlen(" stderr F");
	if (has_name || (has_offset && !memchr(start, ',', (size_t)(end - start))) || has_logcat_tag(end))
		return skip_tag(end);
	return end;
}

/* Compose starts each line with `shop-1  |`. */
static const char *skip_service_name(const char *next)
{
	const char *end = strchrnul(next, ' ');
	const char *bar = skip_blanks(end);

	return *bar == '|' && (bar[1] == ' ' || !bar[1]) ? bar + 1 : next;
}

/* Returns `next` itself if no prefix starts there. */
static const char *skip_one_prefix(const char *next)
{
	if (*next == '>')
		return next + 1;
	/* Any timestamp, a caller's ID, or a level. */
	if ((*next == '[' && next[1] != '#' && next[1] != '<' && !has_hex_prefix(next + 1)) ||
	    (*next == '<' && is_digit(next[1]) && next[2] == '>'))
		return after(next, *next == '[' ? "]" : ">") ?: next;
	/* Ray names the worker that printed the line. */
	if (*next == '(' && memmem(next, strcspn(next, ")"), "pid=", strlen("pid=")))
		return after(next, ")") ?: next;
	if (starts_with(next, "kern  :"))
		return after(next + strlen("kern  :"), ":") ?: next;
	if (starts_with(next, "kernel: "))
		return next + strlen("kernel: ");

	const char *end = find_end_of_time(next);

	if (end)
		return skip_time(next, end);
	/* journalctl may give the seconds since 1970 before the host. */
	if (has_syslog_tag(next) || (is_digit(*next) && has_syslog_tag(strchrnul(next, ' '))))
		return skip_tag(next);
	return skip_service_name(next);
}

const char *skip_prefix(const char *line)
{
	for (const char *rest; line = skip_blanks(line), (rest = skip_one_prefix(line)) != line;)
		line = rest;
	return line;
}
