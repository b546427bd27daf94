#include "query/lib/cold/template_names.h"

#include "common/scan.h"

/* Deeper arguments share the last place. */
#define MAX_ARGUMENT_DEPTH 64

/* The words of a type that may stand in any order, before its name or after it. */
static const char *const loose_words[] = { "const", "volatile", "signed", "unsigned", "short", "long", "char" };

struct loose_counts {
	uint8_t of[ARRAY_COUNT(loose_words)];
	bool has_int; /* which says nothing beside another word of an integer */
};

static bool count_word(struct span word, struct loose_counts *counts)
{
	for (size_t i = 0; i < ARRAY_COUNT(loose_words); i++)
		if (word.length == strlen(loose_words[i]) && starts_with(word.start, loose_words[i]))
			return ++counts->of[i];
	return word.length == 3 && starts_with(word.start, "int") && (counts->has_int = true);
}

static void put_counted(struct loose_counts *counts, text *canonical)
{
	for (size_t i = 0; i < ARRAY_COUNT(loose_words); i++) {
		put_repeated(canonical, (char)(i + 1), counts->of[i]);
		counts->has_int &= i < 2 || !counts->of[i];
	}
	put(canonical, counts->has_int ? " int" : "");
	*counts = (struct loose_counts){ 0 };
}

const char *canonical_type_name(const char *name, text *canonical)
{
	struct loose_counts counts[MAX_ARGUMENT_DEPTH] = { 0 };
	size_t depth = 0;

	for (canonical->count = 0; *name;) {
		struct loose_counts *own = &counts[min_u64(depth, MAX_ARGUMENT_DEPTH - 1)];
		struct span word = { name, 0 };

		while (is_word_character(name[word.length]))
			word.length++;
		name += max_u64(word.length, 1);
		if (is_digit(*word.start)) {
			while (strchr("uUlL", word.start[word.length - 1]))
				word.length--;
			put_bytes(canonical, word.start, word.length);
		} else if (word.length && !count_word(word, own)) {
			put_bytes(canonical, word.start, word.length);
		} else if (!word.length && *word.start != ' ') {
			if (strchr(",>*&()[", *word.start))
				put_counted(own, canonical);
			put_char(canonical, *word.start);
			depth += *word.start == '<';
			depth -= *word.start == '>' && depth;
		}
	}
	put_counted(counts, canonical);
	return text_string(canonical);
}
