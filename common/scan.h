/* Reading words and numbers from a NUL-terminated string. Each function moves the cursor only on success. */
#pragma once

#include <ctype.h>

#include "common/util.h"

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_word_character(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

/* -1 for a character that is no hex digit. */
static inline int hex_value(char c)
{
	/* A table, because digits and letters alternate unpredictably in an address. */
	static const signed char values[256] = {
		['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['a'] = 11, 12, 13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16,
	};

	return values[(unsigned char)c] - 1;
}

static inline size_t hex_length(const char *string)
{
	size_t length = 0;

	while (hex_value(string[length]) >= 0)
		length++;
	return length;
}

static inline bool is_hex_word(const char *string)
{
	return *string && !string[hex_length(string)];
}

static inline const char *skip_blanks(const char *string)
{
	while (is_blank(*string))
		string++;
	return string;
}

static inline bool scan_literal(const char **cursor, const char *literal)
{
	if (!starts_with(*cursor, literal))
		return false;
	*cursor += strlen(literal);
	return true;
}

static inline bool scan_blanks(const char **cursor)
{
	const char *start = *cursor;

	*cursor = skip_blanks(start);
	return *cursor != start;
}

static inline bool has_hex_prefix(const char *string)
{
	return string[0] == '0' && (string[1] == 'x' || string[1] == 'X');
}

/* Hex with or without `0x`. A number beyond 64 bits is refused. */
static inline bool scan_hex(const char **cursor, uint64_t *value)
{
	const char *next = *cursor;
	uint64_t number = 0;

	if (has_hex_prefix(next))
		next += 2;
	if (hex_value(*next) < 0)
		return false;
	for (int digit; (digit = hex_value(*next)) >= 0; next++) {
		if (number >> 60)
			return false;
		number = number << 4 | (uint64_t)digit;
	}
	*cursor = next;
	*value = number;
	return true;
}

static inline bool scan_decimal(const char **cursor, uint64_t *value)
{
	const char *next = *cursor;
	uint64_t number = 0;

	if (!is_digit(*next))
		return false;
	for (; is_digit(*next); next++)
		if (__builtin_mul_overflow(number, 10, &number) || __builtin_add_overflow(number, *next - '0', &number))
			return false;
	*cursor = next;
	*value = number;
	return true;
}

/* A part of a longer string. */
struct span {
	const char *start;
	size_t length;
};

/* The blanks before the word are skipped. */
static inline bool scan_word(const char **cursor, struct span *word)
{
	const char *start = skip_blanks(*cursor);
	size_t length = strcspn(start, " \t\r");

	if (!length)
		return false;
	*word = (struct span){ start, length };
	*cursor = start + length;
	return true;
}

static inline bool parse_hex(const char *string, uint64_t *value)
{
	return scan_hex(&string, value) && !*string;
}

static inline bool parse_decimal(const char *string, uint64_t *value)
{
	return scan_decimal(&string, value) && !*string;
}
