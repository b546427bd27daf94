#include "query/report/short_name.h"

#define ELLIPSIS "..."
#define MAX_KEPT_DEPTH 3

/* `<` and `(` are no brackets in an operator's name, nor `>` in `->`. */
static bool is_bracket(const char *name, const char *at)
{
	const char *word_end = at;

	while (word_end > name && at - word_end < 2 && strchr("<>=-(", word_end[-1]))
		word_end--;
	return !(*at == '>' && at > name && at[-1] == '-') &&
	       !(word_end - name >= 8 && starts_with(word_end - 8, "operator") && (word_end == at || *at != '('));
}

/* Copies the name, but for what lies within more than `kept_depth` pairs of these brackets. */
static void put_outer_part(text *buffer, const char *name, const char *pair, size_t kept_depth)
{
	size_t depth = 0;

	buffer->count = 0;
	for (const char *at = name; *at; at++) {
		depth -= depth && *at == pair[1] && is_bracket(name, at);
		if (depth <= kept_depth)
			put_char(buffer, *at);
		if (*at == pair[0] && is_bracket(name, at) && depth++ == kept_depth && at[1] != pair[1])
			put(buffer, ELLIPSIS);
	}
}

void put_short_name(text *buffer, const char *name, size_t room)
{
	auto_text text without_arguments = { 0 };
	auto_text text without_parameters = { 0 };
	const char *shortest = name;

	for (size_t depth = MAX_KEPT_DEPTH + 1; depth-- && strlen(shortest) > room;) {
		put_outer_part(&without_arguments, name, "<>", depth);
		shortest = text_string(&without_arguments);
	}
	if (strlen(shortest) > room) {
		put_outer_part(&without_parameters, shortest, "()", 0);
		shortest = text_string(&without_parameters);
	}
	if (strlen(shortest) > room) {
		put(buffer, ELLIPSIS);
		shortest += strlen(shortest) - (room - min_u64(room, strlen(ELLIPSIS)));
	}
	put(buffer, shortest);
}
