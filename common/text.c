#include "common/text.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

#define SHORT_RUN 48

typedef uint8_t sixteen_bytes __attribute__((vector_size(16)));
typedef uint64_t two_words __attribute__((vector_size(16)));

void text_grow(text *buffer, size_t size)
{
	vector_reserve(buffer, size + 1);
}

/* A short run is written whole, whatever its length, which costs less than a call. */
void put_repeated(text *buffer, char c, size_t count)
{
	if (count <= SHORT_RUN)
		memset(text_room(buffer, SHORT_RUN), c, SHORT_RUN);
	else
		memset(text_room(buffer, count), c, count);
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

/* Eight digits at once, the first in the lowest byte: each step splits every number into two of half the digits. */
static uint64_t decimal_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

void put_decimal(text *buffer, uint64_t value)
{
	if (unlikely(value >= 100000000)) {
		put_format(buffer, "%" PRIu64, value);
		return;
	}

	uint64_t digits = decimal_digits((uint32_t)value);
	unsigned zeros = (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8;

	digits = htole64((digits + 0x3030303030303030) >> 8 * zeros);
	memcpy(text_room(buffer, sizeof(digits)), &digits, sizeof(digits));
	buffer->count += sizeof(digits) - zeros;
}

void put_hex(text *buffer, uint64_t value)
{
	unsigned digit_count = (bit_width(value | 1) + 3) / 4;
	sixteen_bytes bytes = (sixteen_bytes)(two_words){ htobe64(value << (64 - 4 * digit_count)) };
	sixteen_bytes nibbles =
		__builtin_shufflevector(bytes >> 4, bytes & 15, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
	sixteen_bytes digits = nibbles + '0' + ((sixteen_bytes)(nibbles > 9) & ('a' - '9' - 1));
	char *start = text_room(buffer, 2 + sizeof(digits));

	start[0] = '0';
	start[1] = 'x';
	memcpy(start + 2, &digits, sizeof(digits));
	buffer->count += 2 + digit_count;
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

/* Copies the first and the last `size` bytes of a string, and returns them padded with blanks. */
static ALWAYS_INLINE sixteen_bytes copy_ends(char *copy, const char *string, size_t length, size_t size)
{
	uint64_t ends[2] = { 0x2020202020202020, 0x2020202020202020 };

	memcpy(&ends[0], string, size);
	memcpy(&ends[1], string + length - size, size);
	memcpy(copy, &ends[0], size);
	memcpy(copy + length - size, &ends[1], size);
	return (sixteen_bytes)(two_words){ ends[0], ends[1] };
}

static ALWAYS_INLINE sixteen_bytes unprintable(sixteen_bytes bytes)
{
	return (sixteen_bytes)(bytes - ' ' > '~' - ' ');
}

/*
 * Appends the string if it is all printable ASCII. It checks as it copies, many bytes at a time, since names
 * are otherwise the largest cost of text output.
 */
static ALWAYS_INLINE bool put_if_plain(text *buffer, const char *string, size_t length)
{
	sixteen_bytes suspect = { 0 };
	sixteen_bytes bytes;
	uint64_t halves[2];
	char *copy = text_room(buffer, length);

	for (size_t i = 0; length > sizeof(bytes) && i < length; i += sizeof(bytes)) {
		size_t at = min_u64(i, length - sizeof(bytes));

		memcpy(&bytes, string + at, sizeof(bytes));
		memcpy(copy + at, &bytes, sizeof(bytes));
		suspect |= unprintable(bytes);
	}
	if (length && length <= sizeof(bytes))
		suspect = unprintable(length >= 8   ? copy_ends(copy, string, length, 8)
				      : length >= 4 ? copy_ends(copy, string, length, 4)
				      : length >= 2 ? copy_ends(copy, string, length, 2)
						    : copy_ends(copy, string, length, 1));
	memcpy(halves, &suspect, sizeof(halves));
	if (halves[0] | halves[1])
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

void put_json_number_or_null(text *buffer, const char *key, bool is_known, uint64_t value)
{
	if (is_known)
		put_json_number(buffer, key, value);
	else
		put_json_field(buffer, key, NULL);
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
