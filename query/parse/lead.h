/* The part of a line before a location. It is read from its end, because any prefix may start it. */
#pragma once

#include "common/scan.h"

struct lead {
	const char *start, *end;
};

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

/* NUL where nothing is left. */
static inline char last_of(struct lead lead)
{
	return (char)(lead.end > lead.start ? lead.end[-1] : 0);
}

static inline bool lead_contains(struct lead lead, const char *words)
{
	return memmem(lead.start, (size_t)(lead.end - lead.start), words, strlen(words));
}

/* Each of these shortens the lead only on success. Inlined, their strings become a compare or two. */

static inline void drop_blanks(struct lead *lead)
{
	while (is_blank(last_of(*lead)))
		lead->end--;
}

static ALWAYS_INLINE bool drop(struct lead *lead, const char *suffix)
{
	size_t length = strlen(suffix);

	if ((size_t)(lead->end - lead->start) < length || memcmp(lead->end - length, suffix, length) != 0)
		return false;
	lead->end -= length;
	return true;
}

static inline struct span drop_name(struct lead *lead)
{
	const char *end = lead->end;

	while (is_name_character(last_of(*lead)))
		lead->end--;
	return (struct span){ lead->end, (size_t)(end - lead->end) };
}

/* A number between `open` and `close`, and the blanks after it. */
static ALWAYS_INLINE bool drop_hex(struct lead *lead, const char *open, size_t least_digits, const char *close,
				   uint64_t *value)
{
	struct lead rest = *lead;

	drop_blanks(&rest);
	if (!drop(&rest, close))
		return false;

	struct span word = drop_name(&rest);

	if (word.length < least_digits || hex_length(word.start) != word.length || !drop(&rest, open) ||
	    !scan_hex(&word.start, value))
		return false;
	*lead = rest;
	return true;
}

static inline bool ends_with_words(struct lead lead, const char *words)
{
	return drop(&lead, words) && !is_name_character(last_of(lead));
}

static inline bool is_among(struct span word, const char *const *names)
{
	for (; *names; names++)
		if (word.length && **names == *word.start && strncmp(*names, word.start, word.length) == 0 &&
		    !(*names)[word.length])
			return true;
	return false;
}
