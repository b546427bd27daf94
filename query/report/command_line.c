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

/* Whether the next word is the value of a secret option or of an HTTP header. */
static bool announces_secret(const char *word, bool is_hidden)
{
	bool is_scheme = !strcasecmp(word, "basic") || !strcasecmp(word, "token");

	return equal(word, "-p") || equal(word, "-u") || equal(word, "--user") || !strcasecmp(word, "bearer") ||
	       (is_hidden && (is_scheme || !*word)) ||
	       (names_secret(word) && !strchr(word, '=') && (*word == '-' || ends_with(word, ":")));
}

static void put_word(text *shown, const char *whole)
{
	auto_free char *word = must_copy_part(whole, strcspn(whole, names_secret(whole) ? "=" : ""));
	const char *user = strstr(word, "://");

	if (user && user[3 + strcspn(user + 3, ":/@")] == '@') {
		/* A token often stands for the user. */
		put_bytes(shown, word, (size_t)(user + 3 - word));
		put_format(shown, HIDDEN "%s", strrchr(user, '@'));
	} else if (user && strchr(user + 1, ':')) {
		/* The line may be cut before the `@`, so a port goes too. */
		put_bytes(shown, word, (size_t)(strchr(user + 1, ':') + 1 - word));
		put_format(shown, HIDDEN "%s", or_empty(strrchr(user, '@')));
	} else {
		put(shown, starts_with(word, "-p") && word[2] ? "-p" HIDDEN : word); /* MySQL's */
	}
	put(shown, whole[strlen(word)] ? "=" HIDDEN : "");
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
			put(&shown, *word ? HIDDEN : "");
		else
			put_word(&shown, word);
		is_secret = announces_secret(word, is_secret);
	}
	return must_copy(text_string(&shown));
}
