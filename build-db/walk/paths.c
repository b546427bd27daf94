#include "build-db/walk/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>

#include "build-db/model/intern.h"
#include "common/hash.h"

#define NANOSECONDS 1000000000
#define DIGEST_BLOCK_SIZE (256U << 10)
#define MAX_DANGLING_LINKS 4

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static struct found_file describe(const FTSENT *entry)
{
	struct found_file file = { .path = must_copy(entry->fts_path), .is_named = entry->fts_level == FTS_ROOTLEVEL };

	if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR) {
		file.error = entry->fts_errno;
		return file;
	}
	const struct stat *status = entry->fts_statp;
	int64_t facts[] = { (int64_t)status->st_ino, status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec };

	file.size = status->st_size;
	file.mtime = status->st_mtim.tv_sec;
	file.ctime = (uint64_t)status->st_ctim.tv_sec * NANOSECONDS + (uint64_t)status->st_ctim.tv_nsec;
	file.stamp = hash_bytes(facts, sizeof(facts), 0);
	return file;
}

uint64_t digest_file(const struct found_file *file)
{
	auto_close int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	auto_free char *block = must_allocate(DIGEST_BLOCK_SIZE, 1);
	uint64_t digest = 0;
	ssize_t size;

	while ((size = read(descriptor, block, DIGEST_BLOCK_SIZE)) > 0)
		digest = hash_bytes(block, (size_t)size, digest);
	return size ? 0 : digest;
}

/* A glob with no slash is for the base name. Any other is for the whole path, or its end from some slash on. */
static bool matches(const char *glob, const char *path)
{
	if (!strchr(glob, '/'))
		return fnmatch(glob, base_name(path), 0) == 0;
	for (const char *slash = path; (slash = strchr(slash, '/'));)
		if (fnmatch(glob, ++slash, 0) == 0)
			return true;
	return fnmatch(glob, path, 0) == 0;
}

static bool matches_any(const struct walk *walk, const char *path)
{
	vector_each (glob, walk->globs)
		if (matches(*glob, path))
			return true;
	return false;
}

static void walk_root(char *root, const char *database, struct walk *walk)
{
	FTS *tree = fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, compare_names);

	if (!tree)
		out_of_memory();
	for (FTSENT *entry; (entry = fts_read(tree));) {
		bool is_other =
			entry->fts_info == FTS_SL || entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_DEFAULT;

		if (entry->fts_info == FTS_DP || entry->fts_info == FTS_DC)
			continue;
		if (entry->fts_info == FTS_D && equal(entry->fts_path, database)) {
			fts_set(tree, entry, FTS_SKIP);
		} else if (matches_any(walk, entry->fts_path)) {
			fts_set(tree, entry, FTS_SKIP);
			walk->other_count++;
		} else if (is_other && entry->fts_level != FTS_ROOTLEVEL) {
			walk->other_count++;
			if (entry->fts_info == FTS_SL)
				vector_push(&walk->unfollowed_links, must_copy(entry->fts_path));
		} else if (entry->fts_info != FTS_D) {
			vector_push(&walk->files, describe(entry));
		}
	}
	fts_close(tree);
}

static void drop_repeats(struct walk *walk)
{
	CLEANUP(record_set_deinit) struct record_set seen = { 0 };
	size_t kept = 0;

	vector_each (file, &walk->files) {
		char digest[HASH_ID_LENGTH + 1];

		hash_to_id(file->path, strlen(file->path), digest);

		uint32_t number = record_set_add(&seen, digest, HASH_ID_LENGTH);

		if (number > kept) {
			walk->files.items[kept++] = *file;
		} else {
			walk->files.items[number - 1].is_named |= file->is_named;
			free(file->path);
		}
	}
	walk->files.count = kept;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void keep_outward_links(struct walk *walk)
{
	string_list *links = &walk->unfollowed_links;
	size_t kept = 0;

	vector_each (link, links) {
		auto_free char *target = realpath(*link, NULL);

		if (target && !walk_covers(walk, target) && !walk_excludes(walk, target))
			links->items[kept++] = *link;
		else
			free(*link);
	}
	links->count = kept;
}

/* What realpath() gave while the path was there, as it is not when its file system is unmounted. */
// NOLINTNEXTLINE(misc-no-recursion): a path's parts, and MAX_DANGLING_LINKS
static char *real_path_of_missing(const char *path, int links_left)
{
	auto_free char *copy = must_copy(path);
	char *real = realpath(path, NULL);
	char target[PATH_MAX] = "";

	if (real || !*path || equal(path, ".") || equal(path, "/"))
		return real;

	const char *name = basename(copy);
	auto_free char *folder_copy = must_copy(path);
	auto_free char *folder = real_path_of_missing(dirname(folder_copy), links_left);

	if (!folder)
		return NULL;
	real = must_format("%s/%s", equal(folder, "/") ? "" : folder, name);
	if (!links_left || readlink(real, target, sizeof(target) - 1) < 0)
		return real;
	free(real);

	auto_free char *next = must_format("%s/%s", *target == '/' ? "" : folder, target);

	return real_path_of_missing(next, links_left - 1);
}

/* A shell passes on a glob that matches nothing. It stands for the folder that it starts in, if that is empty. */
static char *place_of_missing(const char *path)
{
	auto_free char *start = must_copy_part(path, strcspn(path, "*?["));
	const char *slash = strrchr(start, '/');
	auto_free char *folder = slash ? must_copy_part(start, (size_t)(slash + 1 - start)) : must_copy("./");
	auto_free char *entries = must_format("%s*", folder);
	CLEANUP(globfree) glob_t found = { 0 };
	bool is_empty = !equal(start, path) && glob(entries, GLOB_NOESCAPE | GLOB_NOSORT, NULL, &found) == GLOB_NOMATCH;

	return real_path_of_missing(is_empty ? folder : path, MAX_DANGLING_LINKS);
}

void walk_paths(char *const *paths, size_t count, const char *database, const string_list *globs, struct walk *walk)
{
	auto_free char *real_database = realpath(database, NULL);

	*walk = (struct walk){ .globs = globs };
	for (size_t i = 0; i < count; i++) {
		char *root = realpath(paths[i], NULL);
		int error = errno;
		char *place = root ?: place_of_missing(paths[i]);

		if (place)
			vector_push(&walk->roots, place);
		if (matches_any(walk, paths[i])) {
			walk->other_count++;
		} else if (root) {
			walk_root(root, or_empty(real_database), walk);
		} else {
			vector_push(
				&walk->files,
				(struct found_file){ .path = must_copy(paths[i]), .is_named = true, .error = error });
		}
	}
	drop_repeats(walk);
	vector_sort(&walk->roots, compare_strings);
	keep_outward_links(walk);
}

void walk_deinit(struct walk *walk)
{
	vector_each (file, &walk->files)
		free(file->path);
	vector_free(&walk->files);
	string_list_free(&walk->roots);
	string_list_free(&walk->unfollowed_links);
}

bool is_walk_root(const struct walk *walk, const char *path)
{
	return walk->roots.count && bsearch(&path, walk->roots.items, walk->roots.count, sizeof(path), compare_strings);
}

enum place {
	OUTSIDE,
	WALKED,
	EXCLUDED
};

/* The folders above the nearest argument are not the walk's, so their names exclude nothing. */
static enum place place_of(const struct walk *walk, const char *path)
{
	auto_free char *part = must_copy(path);
	bool is_excluded = false;

	for (char *slash; (slash = strrchr(part, '/')); *slash = 0) {
		is_excluded |= matches_any(walk, part);
		if (is_walk_root(walk, part))
			return is_excluded ? EXCLUDED : WALKED;
	}
	if (!is_walk_root(walk, "/"))
		return OUTSIDE;
	return is_excluded ? EXCLUDED : WALKED;
}

bool walk_covers(const struct walk *walk, const char *path)
{
	return place_of(walk, path) == WALKED;
}

bool walk_excludes(const struct walk *walk, const char *path)
{
	return place_of(walk, path) == EXCLUDED;
}
