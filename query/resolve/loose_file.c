#include "query/resolve/loose_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "common/debug_search.h"
#include "common/elf_file.h"
#include "common/files.h"
#include "common/scan.h"
#include "common/version.h"

#define DEFAULT_CACHE_MEGABYTES 1024

char *beside_program(const char *relative)
{
	auto_free char *program = realpath("/proc/self/exe", NULL);

	return must_format("%.*s%s", program ? (int)(base_name(program) - program) : 0, or_empty(program), relative);
}

static char *cache_folder(void)
{
	const char *cache = or_empty(getenv("XDG_CACHE_HOME"));

	return *cache ? must_format("%s/symq", cache) : must_format("%s/.cache/symq", or_empty(getenv("HOME")));
}

struct cached_file {
	uint64_t used, size;
	char *name;
};

/* Removes the indexes that were used longest ago. One that is open lives on until it is closed. */
static void trim_cache(const char *folder)
{
	VECTOR(struct cached_file) files = { 0 };
	uint64_t megabytes = DEFAULT_CACHE_MEGABYTES;
	uint64_t total = 0;
	DIR *listing = opendir(folder);
	struct stat status;

	if (!listing)
		return;
	parse_decimal(or_empty(getenv("SYMQ_CACHE_MB")), &megabytes);
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (strstr(entry->d_name, ".symq") && fstatat(dirfd(listing), entry->d_name, &status, 0) == 0) {
			vector_push(&files, (struct cached_file){ (uint64_t)status.st_mtim.tv_sec * 1000000000 +
									  (uint64_t)status.st_mtim.tv_nsec,
								  (uint64_t)status.st_size, must_copy(entry->d_name) });
			total += (uint64_t)status.st_size;
		}
	vector_sort_by_key(&files);
	vector_each (file, &files) {
		if (total > min_u64(megabytes, UINT32_MAX) << 20 && unlinkat(dirfd(listing), file->name, 0) == 0)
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

/* One at a time: of several that want the same file, the first does the work, and none trims what another has just
 * made. */
static struct symq_index *fill_cache(const char *folder, const char *path, const char *cached)
{
	auto_close int lock = make_folder(folder) ? open(folder, O_RDONLY | O_CLOEXEC) : -1;

	if (lock < 0 || flock(lock, LOCK_EX) != 0) {
		error_set(errno, "cannot use the cache %s (XDG_CACHE_HOME names another place)", folder);
		return NULL;
	}
	struct symq_index *index = open_if_sound(cached);
	int status = index ? 0 : run_indexer(path, cached);

	if (!index && status >= 0)
		index = open_if_sound(cached);
	/* What was missing, such as a dwz file, may be there next time. */
	if (status > 0)
		unlink(cached);
	trim_cache(folder);
	return index;
}

static struct symq_index *open_cached(const char *path, const char *id, uint64_t debug_stamp)
{
	auto_free char *folder = cache_folder();
	auto_free char *cached = must_format("%s/%s-%d-%016" PRIx64 "%016" PRIx64 ".symq", folder, id, INDEXER_REVISION,
					     file_stamp(path), debug_stamp);

	return open_if_sound(cached) ?: fill_cache(folder, path, cached);
}

struct target *target_of_file(struct targets *targets, const char *path)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	auto_targets target_list known = { 0 };
	struct target *target = NULL;
	char id[MAX_ID_LENGTH + 1];

	if (!elf_file_open(path, &file)) {
		error_prefix("%s", path);
		return NULL;
	}
	elf_file_id(&file, id);
	/* The file is at hand, so having no database is no obstacle. */
	if (targets_search(targets, WITH_ID_PREFIX, (struct catalog_key){ .text = id }, &known))
		vector_each (candidate, &known)
			target = equal((*candidate)->entry.id, id) ? *candidate : target;
	if (target && target->entry.flags & OBJECT_HAS_LINES)
		return target;

	uint64_t debug_stamp = file.has_dwarf ? 0 : debug_files_stamp(path, file.build_id, file.debuglink);

	if (target && !file.has_dwarf && !debug_stamp)
		return target;

	struct symq_index *index = open_cached(path, id, debug_stamp);

	if (index && (!target || index->flags & OBJECT_HAS_LINES))
		return targets_adopt_index(targets, index);
	if (!index)
		error_prefix("%s", path);
	symq_index_close(index);
	return target;
}
