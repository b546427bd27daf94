#include "query/parse/dialects.h"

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

const char *plain_line(text *plain, struct line line)
{
	line = line_trimmed(line);
	plain->count = 0;
	if (is_printable_ascii(line.bytes, line.length)) {
		put_bytes(plain, line.bytes, line.length);
		return text_string(plain);
	}
	for (const char *next = line.bytes, *end = next + line.length; next < end; next++)
		if (*next == ESCAPE) {
			next = end_of_escape(next, end - 1);
		} else if (end - next >= 2 && memcmp(next, NO_BREAK_SPACE, 2) == 0) {
			put_char(plain, ' ');
			next++;
		} else if (*next) {
			put_bytes(plain, is_blank(*next) ? " " : next, 1);
		}
	while (plain->count && *vector_last(plain) == ' ')
		plain->count--;
	return text_string(plain);
}
