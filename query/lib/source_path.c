#include "query/lib/source_path.h"

#include "common/scan.h"

/* Takes the last component off a path, as if it had no `.` and `..` in it. It is empty when none is left. */
static struct span take_last_component(struct span *path)
{
	for (size_t levels_up = 0; path->length;) {
		const char *slash = memrchr(path->start, '/', path->length);
		const char *start = slash ? slash + 1 : path->start;
		size_t length = path->length - (size_t)(start - path->start);

		path->length -= length + (slash != NULL);
		if (length == 2 && start[0] == '.' && start[1] == '.')
			levels_up++;
		else if (length > (length && *start == '.') && !levels_up--)
			return (struct span){ start, length };
	}
	return (struct span){ "", 0 };
}

void name_source_file(const char *path, char name[SOURCE_FILE_NAME_SIZE])
{
	struct span last = take_last_component(&(struct span){ path, strlen(path) });
	size_t length = min_u64(last.length, SOURCE_FILE_NAME_SIZE - 2);

	name[0] = '/';
	*(char *)mempcpy(name + 1, last.start, length) = 0;
}

bool path_ends_with(const char *path, const char *tail)
{
	struct span have = { path, strlen(path) };
	struct span want = { tail, strlen(tail) };

	for (bool is_first = true;; is_first = false) {
		struct span had = take_last_component(&have);
		struct span wanted = take_last_component(&want);

		if (!wanted.length)
			return !is_first && (*tail != '/' || !had.length);
		if (had.length != wanted.length || memcmp(had.start, wanted.start, had.length) != 0)
			return false;
	}
}
