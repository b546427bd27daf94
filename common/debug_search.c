#include "common/debug_search.h"

#include "common/files.h"

/* Takes `candidate` over. Symlinks are followed here: Fedora's .build-id entries are links. */
static void consider(char *candidate, const char *self, string_list *found)
{
	char *real = access(candidate, F_OK) == 0 ? realpath(candidate, NULL) : NULL;
	bool known = !real || equal(real, self);

	free(candidate);
	vector_each (other, found)
		known = known || equal(*other, real);
	if (known)
		free(real);
	else
		vector_push(found, real);
}

/* The length of the folder that holds the first `length` characters of an absolute path; -1 above the root. */
static int parent_length(const char *path, int length)
{
	const char *slash = memrchr(path, '/', (size_t)length);

	return slash ? (int)(slash - path) : -1;
}

static int folder_length(const char *path)
{
	return parent_length(path, (int)strlen(path));
}

static void find_by_build_id(const char *real, const char *build_id, string_list *found)
{
	for (int root = folder_length(real); strlen(build_id) > 2 && root >= 0; root = parent_length(real, root))
		consider(must_format("%.*s/usr/lib/debug/.build-id/%.2s/%s.debug", root, real, build_id, build_id + 2),
			 real, found);
}

void find_debug_files(const char *path, const char *build_id, const char *debuglink, string_list *found)
{
	auto_free char *real = realpath(path, NULL);

	if (!real)
		return;
	int folder = folder_length(real);

	find_by_build_id(real, build_id, found);
	if (!debuglink)
		return;
	consider(must_format("%.*s/%s", folder, real, debuglink), real, found);
	consider(must_format("%.*s/.debug/%s", folder, real, debuglink), real, found);
	for (int root = folder; root >= 0; root = parent_length(real, root))
		consider(must_format("%.*s/usr/lib/debug%.*s/%s", root, real, folder - root, real + root, debuglink),
			 real, found);
}

void find_dwz_files(const char *path, const char *build_id, const char *link, string_list *found)
{
	auto_free char *real = realpath(path, NULL);

	if (!real)
		return;
	for (int root = folder_length(real); root >= 0; root = *link == '/' ? parent_length(real, root) : -1)
		consider(must_format("%.*s/%s", root, real, link), real, found);
	find_by_build_id(real, build_id, found);
}

uint64_t debug_files_stamp(const char *path, const char *build_id, const char *debuglink)
{
	CLEANUP(string_list_free) string_list found = { 0 };
	uint64_t stamp = 0;

	find_debug_files(path, build_id, debuglink, &found);
	vector_each (candidate, &found)
		stamp += file_stamp(*candidate);
	return stamp;
}
