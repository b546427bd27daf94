#include "query/parse/journal.h"

#include <limits.h>

#include "common/hash.h"
#include "query/parse/plain_line.h"
#include "query/parse/words.h"

#define VERBOSE_INDENT 4

static bool has_start(struct line line, const char *start)
{
	return line.length >= strlen(start) && memcmp(line.bytes, start, strlen(start)) == 0;
}

static bool has_part(struct line line, const char *part)
{
	return memmem(line.bytes, line.length, part, strlen(part));
}

static struct line rest_of(struct line line, size_t skipped)
{
	line.bytes += skipped;
	line.length -= skipped;
	return line;
}

static size_t name_length(struct line line)
{
	size_t length = 0;

	while (length < line.length && (isupper((unsigned char)line.bytes[length]) || line.bytes[length] == '_' ||
					(length && is_digit(line.bytes[length]))))
		length++;
	return length;
}

/* `field` starts with its name, which `mark` must follow. */
static bool scan_field(struct journal_reader *reader, struct line *field, const char *mark)
{
	size_t length = name_length(*field);

	if (!length || !has_start(rest_of(*field, length), mark))
		return false;
	reader->is_in_message = length == strlen("MESSAGE") && has_start(*field, "MESSAGE");
	bool is_tag = length == strlen("SYSLOG_IDENTIFIER") && has_start(*field, "SYSLOG_IDENTIFIER");

	*field = rest_of(*field, length + strlen(mark));
	/* In JSON, a comma follows all fields but the last. */
	if (is_tag && field->length)
		reader->caller = hash_bytes(field->bytes, field->length - (field->bytes[field->length - 1] == ','), 0) |
				 TAGGED_CALLER;
	return true;
}

static enum journal_line read_exported_bytes(struct journal_reader *reader, struct line *line, size_t length)
{
	bool is_first = reader->length_bytes_left;

	for (; reader->length_bytes_left && line->length; reader->length_bytes_left--, length--) {
		reader->bytes_left |= (uint64_t)(uint8_t)*line->bytes
				      << CHAR_BIT * (sizeof(uint64_t) - reader->length_bytes_left);
		*line = rest_of(*line, 1);
	}
	/* A newline follows the last byte. */
	reader->bytes_left += is_first && !reader->length_bytes_left;
	reader->bytes_left -= min_u64(length, reader->bytes_left);
	if (!reader->is_in_message || !length)
		return OTHER_FIELD;
	return is_first ? MESSAGE_START : MESSAGE_REST;
}

static enum journal_line read_exported(struct journal_reader *reader, struct line *line, struct line field)
{
	if (scan_field(reader, &field, "=")) {
		*line = field;
		return reader->is_in_message ? MESSAGE_START : OTHER_FIELD;
	}
	if (name_length(field) == field.length && scan_field(reader, &field, ""))
		reader->length_bytes_left = sizeof(uint64_t);
	reader->caller = field.length ? reader->caller : 0;
	return field.length ? NO_FIELD : OTHER_FIELD;
}

static enum journal_line read_verbose(struct journal_reader *reader, struct line *line, struct line field)
{
	size_t indent = (size_t)(field.bytes - line->bytes);
	const char *colour_end = has_start(field, "\033[") ? memchr(field.bytes, 'm', field.length) : NULL;

	field = rest_of(field, colour_end ? (size_t)(colour_end + 1 - field.bytes) : 0);
	if (indent <= VERBOSE_INDENT && scan_field(reader, &field, "=")) {
		*line = field;
		if (!reader->is_in_message)
			return OTHER_FIELD;
		return has_start(field, "[") && has_part(field, " blob data]") ? MESSAGE_LEFT_OUT : MESSAGE_START;
	}
	if (indent <= VERBOSE_INDENT && field.length)
		return NO_FIELD;
	return reader->is_in_message && (field.length || indent) ? MESSAGE_REST : OTHER_FIELD;
}

static bool scan_json_field(struct journal_reader *reader, struct line *field)
{
	struct line name = has_start(*field, "\"") ? rest_of(*field, 1) : (struct line){ "", 0 };

	if (!scan_field(reader, &name, "\" : "))
		return false;
	*field = name;
	return true;
}

/* The message stays a JSON field, which is unescaped like any other line. */
static enum journal_line read_json(struct journal_reader *reader, struct line field)
{
	if (scan_json_field(reader, &field)) {
		if (!reader->is_in_message)
			return OTHER_FIELD;
		return has_start(field, "\"") ? MESSAGE_START : MESSAGE_LEFT_OUT;
	}
	/* The rest are brackets, and the items of lists. */
	reader->caller = has_start(field, "{") ? 0 : reader->caller;
	return field.length <= strlen("255,") || has_start(field, "\"") ? OTHER_FIELD : NO_FIELD;
}

static enum journal_form form_that_starts(struct line line)
{
	if (has_start(line, "__CURSOR=") || has_start(line, "__REALTIME_TIMESTAMP="))
		return EXPORT_ENTRY;
	if (scan_json_field(&(struct journal_reader){ 0 }, &line))
		return JSON_ENTRY;
	/* The time, and then the cursor. It may be in colour. */
	return line.length && strchr("]m", line.bytes[line.length - 1]) && has_part(line, "[s=") &&
			       has_part(line, ";i=")
		       ? VERBOSE_ENTRY
		       : NO_ENTRY;
}

/* Most lines start with `[`, or with `Jan 05`, where the verbose form has `Mon 2026`. */
static bool is_plain_entry(struct line line)
{
	return line.length > strlen("Jan 05") &&
	       (*line.bytes == '[' || (is_letter(*line.bytes) && line.bytes[strlen("Jan 05")] == ' '));
}

enum journal_line read_journal_line(struct journal_reader *reader, struct line *line, size_t length)
{
	if (reader->length_bytes_left || reader->bytes_left)
		return read_exported_bytes(reader, line, length);
	if (!reader->form && is_plain_entry(*line))
		return NO_FIELD;

	struct line field = line_trimmed(*line);
	enum journal_line kind = reader->form == VERBOSE_ENTRY  ? read_verbose(reader, line, field)
				 : reader->form == EXPORT_ENTRY ? read_exported(reader, line, field)
				 : reader->form == JSON_ENTRY   ? read_json(reader, field)
								: NO_FIELD;

	if (kind != NO_FIELD)
		return kind;
	*reader = (struct journal_reader){ form_that_starts(field) };
	if (reader->form)
		return reader->form == JSON_ENTRY ? read_json(reader, field) : OTHER_FIELD;
	return has_start(field, "{") && has_part(field, "\"MESSAGE\":null") ? MESSAGE_LEFT_OUT : NO_FIELD;
}
