/* The part of a line before a location. It is read from its end, because any prefix may start it. */
#pragma once

#include "query/parse/words.h"

struct lead {
	const char *start, *end;
};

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
