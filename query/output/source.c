#include "query/output/source.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "common/bounds.h"
#include "common/line_reader.h"
#include "common/scan.h"
#include "common/text.h"

#define CONTEXT_LINES 2
#define MIN_PART_LENGTH 3

/* Without `.` and `..`; a `..` that would climb above the start is dropped. */
static void put_plain_path(text *plain, const char *path)
{
	auto_free char *copy = must_copy(path);
	char *rest = copy;

	for (const char *part; (part = strsep(&rest, "/"));)
		if (equal(part, "..")) {
			while (plain->count && plain->items[--plain->count] != '/')
				continue;
		} else if (*part && !equal(part, ".")) {
			put_format(plain, "/%s", part);
		}
}

/* Whether the word is the name, or a part of it between underscores, digits or the like, as in a mangled name. */
static bool is_part_of(const char *word, const char *name)
{
	size_t length = strlen(word);

	for (const char *at = name; (at = strcasestr(at, word)); at++)
		if ((at == name && !at[length]) ||
		    (length >= MIN_PART_LENGTH && (at == name || !islower((uint8_t)at[-1]) || isupper((uint8_t)*at))))
			return true;
	return false;
}

/* A macro or a mangling may have made the name of what the source has. Operators and closures have no name there. */
static bool names_function(const char *line, const char *name)
{
	bool is_plain = !starts_with(name, "_Z") && !starts_with(name, "_R") && !strpbrk(name, ".({<~ ");

	if (starts_with(name, "_GLOBAL__") || starts_with(name, "__static_init") || starts_with(name, "__cxx_global") ||
	    (!is_plain && (strpbrk(line, "[|") || strstr(line, "operator") || strstr(line, "func"))))
		return true;
	while (*line) {
		size_t length = 0;

		while (is_word_character(line[length]))
			length++;

		auto_free char *word = must_copy_part(line, length);

		if (length && is_part_of(word, name))
			return true;
		line += length ?: 1;
	}
	return false;
}

/* Without a declared line in this file, the name may stand anywhere before the frame's. */
static bool may_declare(const struct symq_frame *frame, uint64_t number)
{
	return !frame->declared_line || frame->declared_line > frame->line ||
	       (number + CONTEXT_LINES >= frame->declared_line && number <= frame->declared_line + CONTEXT_LINES);
}

/* Columns count from 1, and 0 is unknown. */
static bool may_start_token(const char *line, uint32_t column)
{
	return column < 2 || (column <= strlen(line) + 1 &&
			      !(is_word_character(line[column - 2]) && is_word_character(line[column - 1])));
}

/* Returns why the file is not the frame's, or NULL. */
static const char *read_lines(const struct symq_frame *frame, struct excerpt *excerpt)
{
	auto_close int descriptor = open(excerpt->path, O_RDONLY | O_CLOEXEC);
	CLEANUP(line_reader_deinit) struct line_reader reader;
	bool has_function = !frame->function;
	uint64_t number = 0;
	struct line next;

	if (descriptor < 0)
		return "cannot be read";
	line_reader_init(&reader, descriptor, MAX_LINE_LENGTH);
	while (number < (uint64_t)frame->line + CONTEXT_LINES && line_reader_next(&reader, &next)) {
		if (next.continued)
			continue;
		while (next.length && (next.bytes[next.length - 1] == '\n' || next.bytes[next.length - 1] == '\r'))
			next.length--;

		auto_free char *line = must_copy_part(next.bytes, next.length);

		if (++number == frame->line && !may_start_token(line, frame->column))
			return "has no code at that line's column: is it another file, or another version?";
		has_function = has_function || (may_declare(frame, number) && names_function(line, frame->function));
		if (number >= excerpt->first_line)
			vector_push(&excerpt->lines, must_copy(line));
	}
	if (number < frame->line)
		return "has no such line: is it another version?";
	return has_function ? NULL : "does not have the function there: is it another file, or another version?";
}

void read_excerpt(const char *tree, const struct symq_frame *frame, struct excerpt *excerpt)
{
	uint32_t first_line = frame->line > CONTEXT_LINES ? frame->line - CONTEXT_LINES : 1;
	auto_text text plain = { 0 };
	struct stat status;

	*excerpt = (struct excerpt){ .first_line = first_line, .misfit = "has no such file" };
	put_plain_path(&plain, frame->file);
	for (const char *tail = text_string(&plain); excerpt->misfit && tail && *tail; tail = strchr(tail + 1, '/')) {
		struct excerpt found = { must_format("%s%s", tree, tail), first_line };
		bool is_file = stat(found.path, &status) == 0 && S_ISREG(status.st_mode);

		if (is_file && (found.misfit = read_lines(frame, &found)))
			string_list_free(&found.lines);
		if (is_file && (!found.misfit || !excerpt->path)) {
			excerpt_deinit(excerpt);
			*excerpt = found;
		} else {
			excerpt_deinit(&found);
		}
	}
}

void excerpt_deinit(struct excerpt *excerpt)
{
	free(excerpt->path);
	string_list_free(&excerpt->lines);
}
