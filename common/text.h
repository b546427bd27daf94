/* A growable buffer of output, and the two ways in which untrusted names enter it. */
#pragma once

#include "common/memory.h"

typedef VECTOR(char) text;

static inline void text_free(text *buffer)
{
	vector_free(buffer);
}
#define auto_text CLEANUP(text_free)

void text_grow(text *buffer, size_t size) __attribute__((cold));

/* Where `size` more bytes can be written, and a NUL after them. */
static inline char *text_room(text *buffer, size_t size)
{
	if (unlikely(buffer->count + size >= buffer->capacity))
		text_grow(buffer, size);
	return buffer->items + buffer->count;
}

static inline void put_bytes(text *buffer, const void *bytes, size_t size)
{
	char *place = text_room(buffer, size);

	buffer->count += size;
	memcpy(place, bytes, size);
}

static inline void put(text *buffer, const char *string)
{
	put_bytes(buffer, string, strlen(string));
}

static inline void put_char(text *buffer, char c)
{
	put_bytes(buffer, &c, 1);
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
void put_json_number_or_null(text *buffer, const char *key, bool is_known, uint64_t value);
void put_json_bool(text *buffer, const char *key, bool value);

/* The content as a C string, valid until the next change. */
const char *text_string(text *buffer);
bool write_fully(int descriptor, const void *bytes, size_t size);
/* Writes the content to stdout and empties the buffer. Exits with status 2 if stdout takes no more. */
void text_flush(text *buffer);

/* One line on stderr, after the program's name, safe for a terminal. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
