/* Names and parts of lines. */
#pragma once

#include "common/scan.h"

static inline bool is_letter(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_name_character(char c)
{
	return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '$';
}

static inline struct span between(const char *start, const char *end)
{
	return (struct span){ start, (size_t)(end - start) };
}

/* What follows the first `words` in the line, or NULL. */
static inline const char *after(const char *line, const char *words)
{
	const char *found = strstr(line, words);

	return found ? found + strlen(words) : NULL;
}

/* These two take a list that ends in NULL. */

static inline bool is_among(struct span word, const char *const *names)
{
	for (; *names; names++)
		if (word.length && **names == *word.start && strncmp(*names, word.start, word.length) == 0 &&
		    !(*names)[word.length])
			return true;
	return false;
}

/* `name` may be NULL. */
static inline bool starts_with_any(const char *name, const char *const *prefixes)
{
	for (; name && *prefixes; prefixes++)
		if (*name == **prefixes && starts_with(name, *prefixes))
			return true;
	return false;
}

static inline struct span span_of_name(const char *name)
{
	return (struct span){ name, name ? strlen(name) : 0 };
}
