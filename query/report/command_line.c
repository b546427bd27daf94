#include "query/report/command_line.h"

#define HIDDEN "***"

static bool names_secret(const char *word)
{
	static const char *const parts[] = { "pass", "pwd", "secret", "token", "key", "auth", "cred", "bearer" };

	array_each (part, parts)
		if (strcasestr(word, *part))
			return true;
	return false;
}

/* Returns whether the next word is the value of a secret option. */
static bool put_word(text *shown, char *word)
{
	char *user = strstr(word, "://");
	char *value = strchr(word, '=');

	if (user && strchr(user + 1, ':')) {
		/* The line may be cut before the `@`, so a port goes too. */
		put_bytes(shown, word, (size_t)(strchr(user + 1, ':') + 1 - word));
		put_format(shown, HIDDEN "%s", or_empty(strrchr(user, '@')));
	} else if (value && names_secret(word)) {
		put_format(shown, "%.*s=" HIDDEN, (int)(value - word), word);
	} else if (starts_with(word, "-p") && word[2]) { /* MySQL's */
		put(shown, "-p" HIDDEN);
	} else {
		put(shown, word);
		return names_secret(word) && (*word == '-' || ends_with(word, ":") || !strcasecmp(word, "bearer"));
	}
	return false;
}

char *shown_command_line(const char *command, bool is_full)
{
	if (!command || is_full)
		return command ? must_copy(command) : NULL;

	auto_free char *words = must_copy(command);
	auto_text text shown = { 0 };
	bool is_secret = false;

	for (char *rest = words, *word; (word = strsep(&rest, " "));) {
		put(&shown, word == words ? "" : " ");
		if (is_secret)
			put(&shown, HIDDEN);
		is_secret = is_secret ? !strcasecmp(word, "bearer") : put_word(&shown, word);
	}
	return must_copy(text_string(&shown));
}
