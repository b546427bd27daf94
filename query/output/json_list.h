/* Lists in JSON. The caller closes a list with `]`, and an item with `}`. */
#pragma once

#include "common/text.h"

static inline void open_json_list(text *buffer, const char *key)
{
	put_json_key(buffer, key);
	put_char(buffer, '[');
}

/* A buffer that has been flushed within a list was flushed after an item. */
static inline void separate_json_item(text *buffer)
{
	if (!buffer->count || *vector_last(buffer) != '[')
		put_char(buffer, ',');
}

static inline void open_json_item(text *buffer)
{
	separate_json_item(buffer);
	put_char(buffer, '{');
}

static inline void put_json_item(text *buffer, const char *string)
{
	separate_json_item(buffer);
	put_json_string(buffer, string);
}
