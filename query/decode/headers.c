/* The lines that say which kernel ran, and where. */
#include "query/decode/dialects.h"

#define MIN_BUILD_ID_DIGITS 16

static void copy_word(char *field, struct span word)
{
	snprintf(field, MAX_WORD, "%.*s", (int)word.length, word.start);
}

/* The last one, since a task's name may hold anything. */
static const char *find_build_number(const char *line)
{
	const char *found = NULL;

	for (const char *mark = line; (mark = strstr(mark, " #")); mark++)
		found = is_digit(mark[2]) ? mark : found;
	return found;
}

static struct span word_before(const char *line, const char *end)
{
	while (end > line && is_blank(end[-1]))
		end--;
	const char *start = end;

	while (start > line && !is_blank(start[-1]))
		start--;
	return (struct span){ start, (size_t)(end - start) };
}

static void read_build(const char *cursor, struct identity *identity)
{
	struct span word;

	if (scan_word(&cursor, &word))
		copy_word(identity->build_number, word);
	while (scan_word(&cursor, &word))
		if (word.length == strlen("Debian") && starts_with(word.start, "Debian") && scan_word(&cursor, &word))
			copy_word(identity->version, word);
		else if (word.length >= MIN_BUILD_ID_DIGITS && hex_length(word.start) == word.length)
			snprintf(identity->build_id, sizeof(identity->build_id), "%.*s", (int)word.length, word.start);
}

bool read_identity(const char *line, struct identity *identity)
{
	const char *banner = strstr(line, "Linux version ");
	const char *task = banner ? NULL : strstr(line, " Comm: ");
	const char *build = banner || task ? find_build_number(banner ?: task) : NULL;
	struct span release;

	if (banner) {
		banner += strlen("Linux version ");
		if (!scan_word(&banner, &release) || !is_digit(*release.start))
			return false;
	} else if (build && strstr(line, "CPU: ")) {
		release = word_before(task, build);
	} else {
		return false;
	}
	*identity = (struct identity){ 0 };
	copy_word(identity->release, release);
	if (build)
		read_build(build, identity);
	return true;
}

bool read_kernel_offset(const char *line, uint64_t *slide)
{
	const char *cursor = strstr(line, "Kernel Offset: ");

	if (!cursor || !scan_literal(&cursor, "Kernel Offset: "))
		return false;
	if (starts_with(cursor, "disabled"))
		cursor = "0x0";
	return starts_with(cursor, "0x") && scan_hex(&cursor, slide);
}

bool read_timestamp(const char *line, uint64_t *seconds)
{
	const char *open = strchr(line, '[');
	const char *cursor = open ? skip_blanks(open + 1) : "";
	uint64_t fraction;

	return scan_decimal(&cursor, seconds) && scan_literal(&cursor, ".") && scan_decimal(&cursor, &fraction) &&
	       *cursor == ']';
}

bool starts_report(const char *line)
{
	return strstr(line, "[ cut here ]") || strstr(line, "WARNING: ") || strstr(line, "BUG: ");
}
