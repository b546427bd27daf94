#include "query/parse/explanation.h"

#include "query/parse/words.h"

#define MAX_LINES 8
#define MAX_LENGTH 512

static bool has_letter(struct span line)
{
	for (size_t i = 0; i < line.length; i++)
		if (is_letter(line.start[i]))
			return true;
	return false;
}

void explanation_add(struct explanation *explanation, struct span line)
{
	text *words = &explanation->words;

	line.length = min_u64(line.length, MAX_LENGTH);
	if (explanation->line_count == MAX_LINES || !has_letter(line) ||
	    (words->count && memmem(words->items, words->count, line.start, line.length)))
		return;
	put(words, explanation->line_count++ ? "\n" : "");
	put_bytes(words, line.start, line.length);
}

char *explanation_take(struct explanation *explanation)
{
	char *words = explanation->line_count ? must_copy(text_string(&explanation->words)) : NULL;

	text_free(&explanation->words);
	*explanation = (struct explanation){ 0 };
	return words;
}
