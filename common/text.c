#include "common/text.h"

#include <endian.h>
#include <errno.h>
#include <stdarg.h>

void put_repeated(text *buffer, char c, size_t count)
{
	vector_reserve(buffer, count + 1);
	memset(buffer->items + buffer->count, c, count);
	buffer->count += count;
}

static char *format_list(const char *format, va_list arguments)
{
	char *string;

	if (vasprintf(&string, format, arguments) < 0)
		out_of_memory();
	return string;
}

void put_format(text *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	auto_free char *string = format_list(format, arguments);
	va_end(arguments);
	put(buffer, string);
}

void put_decimal(text *buffer, uint64_t value)
{
	size_t length = 1;

	for (uint64_t power = 10; length < 20 && value >= power; power *= 10)
		length++;
	vector_reserve(buffer, length);
	buffer->count += length;
	for (char *digit = buffer->items + buffer->count; length--; value /= 10)
		*--digit = (char)('0' + value % 10);
}

/* Eight digits at once: each nibble moves into a byte of its own, and those above 9 get the step up to 'a'. */
static void put_hex_digits(char *place, uint32_t value)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t nibbles = value;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffff;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ff;
	nibbles = (nibbles | nibbles << 4) & 15 * ones;
	nibbles = htobe64(nibbles + '0' * ones + ((nibbles + 6 * ones) >> 4 & ones) * ('a' - '9' - 1));
	memcpy(place, &nibbles, sizeof(nibbles));
}

void put_hex(text *buffer, uint64_t value)
{
	unsigned digits = (bit_width(value | 1) + 3) / 4;

	vector_reserve(buffer, 2 + 16);

	char *start = buffer->items + buffer->count;

	value <<= 64 - 4 * digits;
	start[0] = '0';
	start[1] = 'x';
	put_hex_digits(start + 2, (uint32_t)(value >> 32));
	if (digits > 8)
		put_hex_digits(start + 10, (uint32_t)value);
	buffer->count += 2 + digits;
}

/* The length of the well-formed UTF-8 sequence at `bytes`, or 0. */
static size_t decode_utf8(const unsigned char *bytes, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = bytes[0] < 0x80 ? 1 : (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (length < 2 || length > 4)
		return 0;
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3fU);
	}
	return *code >= smallest[length] && *code <= 0x10ffff && (*code < 0xd800 || *code > 0xdfff) ? length : 0;
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/*
 * Appends the string if it is all printable ASCII. It checks as it copies, eight bytes at a time, since names
 * are otherwise the largest cost of text output.
 */
static ALWAYS_INLINE bool put_if_plain(text *buffer, const char *string, size_t length)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t suspect = 0;
	uint64_t word = ones * ' ';

	vector_reserve(buffer, length + 1);

	char *copy = buffer->items + buffer->count;

	for (size_t i = 0; length < sizeof(word) && i < length; i++) {
		copy[i] = string[i];
		word = word << 8 | (unsigned char)string[i];
		suspect = (word - ones * ' ') | (word + ones) | word;
	}
	for (size_t i = 0; length >= sizeof(word) && i < length; i += sizeof(word)) {
		size_t at = min_u64(i, length - sizeof(word));

		memcpy(&word, string + at, sizeof(word));
		memcpy(copy + at, &word, sizeof(word));
		suspect |= (word - ones * ' ') | (word + ones) | word;
	}
	if (suspect & ones * 0x80)
		return false;
	buffer->count += length;
	return true;
}

static __attribute__((noinline)) void put_escaped(text *buffer, const char *string)
{
	for (const unsigned char *next = (const unsigned char *)string; *next;) {
		uint32_t code;
		size_t length = decode_utf8(next, &code);

		if (!length || is_control(code)) {
			put_format(buffer, "\\x%02x", *next++);
		} else {
			put_bytes(buffer, next, length);
			next += length;
		}
	}
}

void put_printable(text *buffer, const char *string)
{
	if (!put_if_plain(buffer, string, strlen(string)))
		put_escaped(buffer, string);
}

static void put_json_escaped(text *buffer, const unsigned char *next)
{
	while (*next) {
		uint32_t code;
		size_t length = decode_utf8(next, &code);

		if (!length)
			put(buffer, "\xef\xbf\xbd");
		else if (is_control(code))
			put_format(buffer, "\\u%04x", code);
		else if (code == '"' || code == '\\')
			put_format(buffer, "\\%c", *next);
		else
			put_bytes(buffer, next, length);
		next += length ? length : 1;
	}
}

void put_json_string(text *buffer, const char *string)
{
	if (!string) {
		put(buffer, "null");
		return;
	}
	size_t size = strcspn(string, "\"\\");

	put_char(buffer, '"');
	if (string[size] || !put_if_plain(buffer, string, size))
		put_json_escaped(buffer, (const unsigned char *)string);
	put_char(buffer, '"');
}

void put_json_key(text *buffer, const char *key)
{
	if (*vector_last(buffer) != '{')
		put_char(buffer, ',');
	put_char(buffer, '"');
	put(buffer, key);
	put(buffer, "\":");
}

void put_json_field(text *buffer, const char *key, const char *value)
{
	put_json_key(buffer, key);
	put_json_string(buffer, value && *value ? value : NULL);
}

void put_json_number(text *buffer, const char *key, uint64_t value)
{
	put_json_key(buffer, key);
	put_decimal(buffer, value);
}

void put_json_bool(text *buffer, const char *key, bool value)
{
	put_json_key(buffer, key);
	put(buffer, value ? "true" : "false");
}

const char *text_string(text *buffer)
{
	vector_reserve(buffer, 1);
	buffer->items[buffer->count] = 0;
	return buffer->items;
}

bool write_fully(int descriptor, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(descriptor, (const char *)bytes + done, size - done);

		if (written < 0 && errno != EINTR)
			return false;
		done += written < 0 ? 0 : (size_t)written;
	}
	return true;
}

void text_flush(text *buffer)
{
	if (!write_fully(STDOUT_FILENO, buffer->items, buffer->count)) {
		say("cannot write the output: %s", strerror(errno));
		_exit(2);
	}
	buffer->count = 0;
}

void say(const char *format, ...)
{
	auto_text text line = { 0 };
	va_list arguments;

	va_start(arguments, format);
	auto_free char *message = format_list(format, arguments);
	va_end(arguments);
	put_format(&line, "%s: ", program_invocation_short_name);
	put_printable(&line, message);
	put_char(&line, '\n');
	write_fully(STDERR_FILENO, line.items, line.count);
}
