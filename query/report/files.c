#include "query/report/files.h"

#include <dirent.h>
#include <sys/stat.h>

static int is_no_dot_entry(const struct dirent *entry)
{
	return !equal(entry->d_name, ".") && !equal(entry->d_name, "..");
}

/* A pipe or a device that nobody named could be waited on for ever, and a link to a directory could make a loop. */
static bool is_passed_over(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISREG(status.st_mode) &&
	       !(lstat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

void list_files(const char *path, string_list *files) // NOLINT(misc-no-recursion): PATH_MAX
{
	auto_free struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_no_dot_entry, versionsort);

	if (count < 0)
		vector_push(files, must_copy(path));
	for (int i = 0; i < count; free(entries[i++])) {
		auto_free char *below =
			must_format("%s%s%s", path, ends_with(path, "/") ? "" : "/", entries[i]->d_name);

		if (!is_passed_over(below))
			list_files(below, files);
	}
}
