#include "common/shell.h"

#include "common/util.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@"
#define LONGEST_ESCAPE "'$'\\x00''"

/* A control character is spelled out, since a terminal would not show it and so could not give it back. */
struct shell_word shell_word(const char *name)
{
	const char *quote = *name && !name[strspn(name, PLAIN_CHARACTERS)] ? "" : "'";
	struct shell_word word;
	char *end = stpcpy(word.text, quote);

	for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++) {
		if (end + sizeof(LONGEST_ESCAPE "'") > word.text + sizeof(word.text))
			return (struct shell_word){ "PATH" };
		if (*byte < ' ' || *byte == 0x7f)
			end += sprintf(end, "'$'\\x%02x''", *byte);
		else if (*byte == '\'')
			end = stpcpy(end, "'\\''");
		else
			*end++ = (char)*byte;
	}
	stpcpy(end, quote);
	return word;
}
