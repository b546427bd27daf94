#include "query/output/source.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/bounds.h"
#include "common/line_reader.h"
#include "common/text.h"

#define CONTEXT_LINES 2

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

static char *find_in_tree(const char *tree, const char *file)
{
	auto_text text plain = { 0 };
	struct stat status;

	put_plain_path(&plain, file);
	for (const char *tail = text_string(&plain); tail && *tail; tail = strchr(tail + 1, '/')) {
		char *path = must_format("%s%s", tree, tail);

		if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
			return path;
		free(path);
	}
	return NULL;
}

void read_excerpt(const char *tree, const char *file, uint32_t line, struct excerpt *excerpt)
{
	*excerpt = (struct excerpt){ .path = find_in_tree(tree, file),
				     .first_line = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1 };

	auto_close int descriptor = excerpt->path ? open(excerpt->path, O_RDONLY | O_CLOEXEC) : -1;
	CLEANUP(line_reader_deinit) struct line_reader reader;
	uint64_t number = 0;
	struct line next;

	line_reader_init(&reader, descriptor, MAX_LINE_LENGTH);
	while (descriptor >= 0 && number < (uint64_t)line + CONTEXT_LINES && line_reader_next(&reader, &next))
		if (!next.continued && ++number >= excerpt->first_line) {
			while (next.length &&
			       (next.bytes[next.length - 1] == '\n' || next.bytes[next.length - 1] == '\r'))
				next.length--;
			vector_push(&excerpt->lines, must_copy_part(next.bytes, next.length));
		}
	if (number < line)
		string_list_free(&excerpt->lines);
}

void excerpt_deinit(struct excerpt *excerpt)
{
	free(excerpt->path);
	string_list_free(&excerpt->lines);
}
