#include "query/parse/identity.h"

#include "common/text.h"
#include "query/parse/lead.h"

/* The kernel prints 40. An address in the next line, if that was joined to this one, has 16. */
#define MIN_BUILD_ID_DIGITS 32

/* Stops at what a paste may have put after a line's last word, such as a quote or `^M`. */
static void copy_word(char *field, const char *word)
{
	size_t length = 0;

	while (length < MAX_WORD - 1 && word[length] &&
	       (is_name_character(word[length]) || strchr("+-~:", word[length])))
		length++;
	/* A word that a pager has cut would contradict the right build, so it is dropped. */
	if (equal(word + length, ">") || (!word[length] && ends_with(word, "...")))
		length = 0;
	memcpy(field, word, length);
	field[length] = 0;
}

/* ` #1`: the last one, since a task's name may hold anything. */
static const char *find_build_number(const char *line)
{
	const char *found = NULL;

	for (const char *mark = line; (mark = strstr(mark, " #")); mark++)
		found = is_digit(mark[2]) ? mark : found;
	return found;
}

void read_build(const char *cursor, struct identity *identity)
{
	const char *version = after(cursor, " Debian ");
	struct span word;

	copy_word(identity->build_number, cursor + strlen(" #"));
	copy_word(identity->version, or_empty(version));
	/* Without its revision, the version was cut by the line's end. */
	if (!*or_empty(after(identity->version, "-")))
		*identity->version = 0;
	while (scan_word(&cursor, &word))
		if (hex_length(word.start) >= MIN_BUILD_ID_DIGITS &&
		    !is_name_character(word.start[hex_length(word.start)]))
			copy_word(identity->build_id, word.start);
}

bool read_banner(const char *line, struct identity *identity)
{
	const char *cursor = after(line, "Linux version ");
	struct span release;

	/* A mail around the log may use the words too. */
	if (!cursor || !scan_word(&cursor, &release) || !is_digit(*release.start) ||
	    !strchr("(#", *skip_blanks(cursor)))
		return false;

	const char *build = find_build_number(cursor);

	*identity = (struct identity){ 0 };
	copy_word(identity->release, release.start);
	if (build)
		read_build(build, identity);
	return true;
}

/* What is left after a break in a line lacks one of the three numbers. */
static bool is_whole_release(const char *release)
{
	uint64_t number;

	return scan_decimal(&release, &number) && scan_literal(&release, ".") && scan_decimal(&release, &number) &&
	       scan_literal(&release, ".") && is_digit(*release);
}

bool read_report_header(const char *line, struct identity *identity)
{
	const char *build = find_build_number(line);
	struct lead lead = { line, build };

	if (!build || !(lead_contains(lead, " Comm: ") || strstr(line, "Not tainted") || strstr(line, "Tainted: ")))
		return false;
	drop_blanks(&lead);
	while (last_of(lead) && !strchr(" ;]", last_of(lead)))
		lead.end--;
	*identity = (struct identity){ 0 };
	copy_word(identity->release, lead.end);
	read_build(build, identity);
	return is_whole_release(identity->release);
}

char *read_taint(const char *line)
{
	const char *cursor = or_empty(after(line, "Tainted: "));
	text letters = { 0 };

	/* Red Hat's kernels put dashes between their own letters and the common ones. */
	for (struct span word; scan_word(&cursor, &word) && (is_letter(*word.start) || *word.start == '-');)
		if (*word.start != '-')
			put_format(&letters, "%s%.*s", letters.count ? " " : "", (int)min_u64(word.length, MAX_WORD),
				   word.start);
	if (letters.count)
		text_string(&letters);
	return letters.items;
}

static bool fields_differ(const char *a, const char *b)
{
	return *a && *b && strcasecmp(a, b) != 0;
}

bool identities_differ(const struct identity *a, const struct identity *b)
{
	return fields_differ(a->release, b->release) || fields_differ(a->build_number, b->build_number) ||
	       fields_differ(a->version, b->version) || fields_differ(a->build_id, b->build_id);
}

bool read_kernel_offset(const char *line, uint64_t *slide)
{
	const char *cursor = or_empty(after(line, "Kernel Offset: "));

	*slide = 0;
	return starts_with(cursor, "disabled") || (starts_with(cursor, "0x") && scan_hex(&cursor, slide));
}
