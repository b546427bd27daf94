/* A growable buffer of output, and the two ways in which untrusted names enter it. */
#pragma once

#include "common/memory.h"

typedef VECTOR(char) text;

static inline void text_free(text *buffer)
{
	vector_free(buffer);
}
#define auto_text CLEANUP(text_free)

static inline void put_bytes(text *buffer, const void *bytes, size_t size)
{
	vector_reserve(buffer, size + 1);
	memcpy(buffer->items + buffer->count, bytes, size);
	buffer->count += size;
}

static inline void put(text *buffer, const char *string)
{
	put_bytes(buffer, string, strlen(string));
}

static inline void put_char(text *buffer, char c)
{
	vector_push(buffer, c);
}

void put_repeated(text *buffer, char c, size_t count);
void put_format(text *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void put_decimal(text *buffer, uint64_t value);
/* With `0x`. */
void put_hex(text *buffer, uint64_t value);
/* Control characters, bidirectional overrides and bytes that are not UTF-8 become `\xNN`. */
void put_printable(text *buffer, const char *string);
/* Quoted, or `null` for NULL. Bytes that are not UTF-8 become U+FFFD. */
void put_json_string(text *buffer, const char *string);
/* Writes `"key":`, after a comma unless it is an object's first. */
void put_json_key(text *buffer, const char *key);
/* An empty or NULL value is `null`. */
void put_json_field(text *buffer, const char *key, const char *value);
void put_json_number(text *buffer, const char *key, uint64_t value);
void put_json_bool(text *buffer, const char *key, bool value);

/* The content as a C string, valid until the next change. */
const char *text_string(text *buffer);
bool write_fully(int descriptor, const void *bytes, size_t size);
/* Writes the content to stdout and empties the buffer. Exits with status 2 if stdout takes no more. */
void text_flush(text *buffer);

/* One line on stderr, after the program's name, safe for a terminal. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
