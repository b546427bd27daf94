/*
 * Shapes are the patterns in which the table of dialects is written. A shape may match anywhere in a line, from the
 * start of a word. Its characters stand for themselves, but for these:
 *
 *   blank    one or more blanks              ~   any number of blanks
 *   ^        the end of the log's prefix     $   the end of the line
 *   `...`    the part that is a location's text; without it, all of the match is
 *   {field}  a number or some text, as listed in shape.c. Text is as short as the rest of the shape allows.
 *   {place}  last in a shape: a kernel's location, which kernel_place.h reads
 */
#pragma once

#include <limits.h>

#include "common/scan.h"

#define MAX_SHAPE_LENGTH 80
#define MAX_KEY_LENGTH 16
#define HASHED_LENGTH 3

enum field {
	FIELD_UNUSED,
	FIELD_NUMBER, /* of a frame in its stack */
	FIELD_ID,
	FIELD_CPU,
	FIELD_ADDRESS,
	FIELD_OFFSET,
	FIELD_BASE,
	FIELD_END,
	FIELD_SIZE,
	FIELD_FILE_OFFSET,
	FIELD_BUILD_ID,
	FIELD_NAME,
	FIELD_PATH,
	FIELD_TASK,
	FIELD_VERSION,
	FIELD_SOURCE,
	FIELD_LINE,
	FIELD_MESSAGE,
	FIELD_SUSPECTS,
	FIELD_COUNT
};

struct shape {
	char code[MAX_SHAPE_LENGTH];  /* the shape, with one control character for each field */
	char key[MAX_KEY_LENGTH + 1]; /* bytes that every matching line has, perhaps with its NUL */
	uint8_t key_length;
	uint8_t rarest; /* where the key has the HASHED_LENGTH bytes that the fewest lines have */
	char ending;    /* the last character of every matching line; else NUL */
	bool ends_in_number;
	uint32_t fields; /* a bit for each that it has */
	bool ends_in_place;
};

struct match {
	struct span whole, text;
	uint32_t fields;
	struct span spans[FIELD_COUNT];
	uint64_t values[FIELD_COUNT];
};

void shape_compile(struct shape *shape, const char *source);
/* Looks in the part of a NUL-terminated line before `end`. A shape that ends in a place must match up to there. */
bool shape_find(const struct shape *shape, const char *line, const char *end, struct match *match);

static inline bool may_end_so(const struct shape *shape, const char *line, const char *end)
{
	return end > line &&
	       (shape->ending ? end[-1] == shape->ending : !shape->ends_in_number || hex_value(end[-1]) >= 0);
}

/* Whether a character of a shape's code stands for itself alone. */
static inline bool is_literal(char code)
{
	static const bool is_mark[UCHAR_MAX + 1] = {
		[0 ... ' '] = true, ['$'] = true, ['^'] = true, ['`'] = true, ['~'] = true
	};

	return !is_mark[(unsigned char)code];
}

static inline bool has_field(const struct match *match, enum field field)
{
	return match->fields >> field & 1;
}

/* Empty, and 0, for a field that the shape lacks. */
static inline struct span span_of(const struct match *match, enum field field)
{
	return has_field(match, field) ? match->spans[field] : (struct span){ "", 0 };
}

static inline uint64_t value_of(const struct match *match, enum field field)
{
	return has_field(match, field) ? match->values[field] : 0;
}
