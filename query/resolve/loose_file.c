#include "query/resolve/loose_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "common/debug_search.h"
#include "common/elf_file.h"
#include "common/files.h"
#include "common/scan.h"
#include "common/text.h"
#include "common/version.h"

#define DEFAULT_CACHE_MEGABYTES 1024

char *beside_program(const char *relative)
{
	static const char link[] = "/proc/self/exe";
	char program[PATH_MAX] = "";
	/* Unlike realpath(), this still gives the folder after an upgrade has replaced the program. */
	const char *path = readlink(link, program, sizeof(program) - 1) > 0 ? program : link;

	return must_format("%.*s%s", (int)(base_name(path) - path), path, relative);
}

struct cache {
	char *folder;
	uint64_t max_bytes;
};

static void cache_deinit(struct cache *cache)
{
	free(cache->folder);
}

static bool cache_init(struct cache *cache)
{
	const char *base = or_empty(getenv("XDG_CACHE_HOME"));
	const char *home = or_empty(getenv("HOME"));
	const char *limit = or_empty(getenv("SYMQ_CACHE_MB"));
	uint64_t megabytes = DEFAULT_CACHE_MEGABYTES;

	if (!*base && !*home)
		return fail("there is no place for its index: set XDG_CACHE_HOME or HOME");
	if (*limit && !parse_decimal(limit, &megabytes))
		return fail("SYMQ_CACHE_MB is '%s', which is not a whole number of megabytes", limit);
	cache->folder = *base ? must_format("%s/symq", base) : must_format("%s/.cache/symq", home);
	cache->max_bytes = min_u64(megabytes, UINT32_MAX) << 20;
	return true;
}

struct cached_file {
	uint64_t used, size;
	char *name;
};

/* Removes the indexes that were used longest ago. One that is open lives on until it is closed. */
static void trim_cache(const struct cache *cache)
{
	VECTOR(struct cached_file) files = { 0 };
	uint64_t total = 0;
	DIR *listing = opendir(cache->folder);
	struct stat status;

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		/* This takes in the temporary files of a symdb that was killed. */
		if (!strstr(entry->d_name, ".symq") || fstatat(dirfd(listing), entry->d_name, &status, 0) != 0)
			continue;

		uint64_t used = (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;

		vector_push(&files, (struct cached_file){ used, (uint64_t)status.st_size, must_copy(entry->d_name) });
		total += (uint64_t)status.st_size;
	}
	vector_sort_by_key(&files);
	vector_each (file, &files) {
		if (total > cache->max_bytes && unlinkat(dirfd(listing), file->name, 0) == 0)
			total -= file->size;
		free(file->name);
	}
	vector_free(&files);
	closedir(listing);
}

/* Returns symdb's exit status, or -1. It is kept away from stdin and stdout, which may carry a protocol. */
static int run_indexer(const char *path, const char *output)
{
	auto_free char *symdb = beside_program("symdb");
	posix_spawn_file_actions_t actions;
	pid_t child;
	int status;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	/* A client may have left it ignored, and there would then be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	errno = posix_spawn(&child, symdb, &actions, NULL,
			    (char *[]){ symdb, "index", "--", (char *)path, (char *)output, NULL }, environ);
	if (errno || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
		error_set(errno, "cannot run %s", symdb);
		status = -1;
	} else if (!WIFEXITED(status) || WEXITSTATUS(status) > 1) {
		error_set(0, "symdb could not index it%s%s", WIFEXITED(status) ? "" : ": ",
			  WIFEXITED(status) ? "" : strsignal(WTERMSIG(status)));
		status = -1;
	}
	posix_spawn_file_actions_destroy(&actions);
	return status < 0 ? -1 : WEXITSTATUS(status);
}

/* Checks it whole: damage that is met later, in the middle of a dialogue, cannot be mended. */
static struct symq_index *open_if_sound(const char *path)
{
	struct symq_index *index = symq_index_open(path);

	if (index && index_verify(index)) {
		utimensat(AT_FDCWD, path, NULL, 0);
		return index;
	}
	symq_index_close(index);
	return NULL;
}

/* The folder is private, because an index tells much about a file that others may not read. */
static int lock_cache(const struct cache *cache)
{
	mode_t mask = umask(077);
	int lock = make_folder(cache->folder) ? open(cache->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

	umask(mask);
	if (lock >= 0 && flock(lock, LOCK_EX) == 0)
		return lock;
	error_set(errno, "cannot use the cache %s (XDG_CACHE_HOME names another place)", cache->folder);
	cleanup_descriptor(&lock);
	return -1;
}

/* One process at a time, so that a file is indexed once, and none trims an index that another is about to open. */
static struct symq_index *fill_cache(const struct cache *cache, const char *path, const char *cached)
{
	auto_close int lock = lock_cache(cache);

	if (lock < 0)
		return NULL;

	struct symq_index *index = open_if_sound(cached);
	int status = index ? 0 : run_indexer(path, cached);

	if (!index && status >= 0)
		index = open_if_sound(cached);
	/* What was missing, such as a dwz file, may be there next time. */
	if (status > 0)
		unlink(cached);
	trim_cache(cache);
	return index;
}

/* The entry's name changes with the file and its debug files, even where a rebuild keeps the build ID. */
static struct symq_index *open_cached(const char *path, const char *id, uint64_t debug_stamp)
{
	CLEANUP(cache_deinit) struct cache cache = { 0 };

	if (!cache_init(&cache))
		return NULL;

	auto_free char *cached = must_format("%s/%s-%d-%016" PRIx64 "%016" PRIx64 ".symq", cache.folder, id,
					     INDEXER_REVISION, file_stamp(path), debug_stamp);

	return open_if_sound(cached) ?: fill_cache(&cache, path, cached);
}

/* NULL if there is no database, too: the file is at hand, so that is no obstacle. */
static struct target *find_in_database(struct targets *targets, const char *id)
{
	auto_targets target_list known = { 0 };

	if (targets_search(targets, WITH_ID_PREFIX, (struct catalog_key){ .text = id }, &known))
		vector_each (target, &known)
			if (equal((*target)->entry.id, id))
				return *target;
	return NULL;
}

/* How much of its build an object or a file can tell, from least to most. */
enum detail {
	DETAIL_EXPORTS,
	DETAIL_SYMBOLS,
	DETAIL_LINES
};

static enum detail detail_of_index(const struct symq_index *index)
{
	struct symbol_info symbol;

	if (index->flags & OBJECT_HAS_LINES)
		return DETAIL_LINES;
	for (uint32_t number = 1; number <= index_row_count(index, CHUNK_SYMBOLS); number++)
		if (index_symbol(index, number, &symbol) && symbol.origin == ORIGIN_SYMTAB)
			return DETAIL_SYMBOLS;
	return DETAIL_EXPORTS;
}

static enum detail detail_hoped_for(const struct elf_file *file, bool has_debug_file)
{
	struct elf_section section;

	if (file->has_dwarf || has_debug_file)
		return DETAIL_LINES;
	return elf_section_named(file, ".symtab", &section) ? DETAIL_SYMBOLS : DETAIL_EXPORTS;
}

struct target *target_of_file(struct targets *targets, const char *path)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	char id[MAX_ID_LENGTH + 1];

	if (!elf_file_open(path, &file)) {
		error_prefix("%s", path);
		return NULL;
	}
	elf_file_id(&file, id);

	struct target *known = find_in_database(targets, id);

	if (known && known->entry.flags & OBJECT_HAS_LINES)
		return known;
	if (known && !target_index(targets, known))
		return NULL;

	uint64_t debug_stamp = file.has_dwarf ? 0 : debug_files_stamp(path, file.build_id, file.debuglink);

	if (known && detail_of_index(known->index) >= detail_hoped_for(&file, debug_stamp))
		return known;

	struct symq_index *index = open_cached(path, id, debug_stamp);

	if (!index) {
		error_prefix("%s", path);
		if (known)
			say("%s; answering from the database, without lines", error_message());
		return known;
	}
	if (!known || detail_of_index(index) > detail_of_index(known->index))
		return targets_adopt_index(targets, index);
	symq_index_close(index);
	return known;
}
