/*
 * An entry is published by renaming, so it is read with no lock. Its lock only saves work: those who want the same
 * entry wait for the first, for as long as that one shows that it is running.
 */
#include "query/cache/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/debug_search.h"
#include "common/files.h"
#include "common/installed.h"
#include "common/scan.h"
#include "common/text.h"
#include "common/version.h"
#include "query/cache/trim.h"

#define DEFAULT_CACHE_MEGABYTES 1024
#define HEARTBEAT_MILLISECONDS 200
#define RETRY_MILLISECONDS 10
#define MAX_SILENT_MILLISECONDS 3000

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

/* The folder is private, because an index tells much about a file that others may not read. */
static int open_lock(const struct cache *cache, const char *path)
{
	auto_free char *parent = must_copy_part(cache->folder, (size_t)(base_name(cache->folder) - cache->folder));
	bool has_folder = make_folder(parent) && (mkdir(cache->folder, 0700) == 0 || errno == EEXIST);
	int lock = has_folder ? open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600) : -1;

	if (lock < 0)
		error_set(errno, "cannot use the cache %s (XDG_CACHE_HOME names another place)", cache->folder);
	return lock;
}

/* Returns with the lock, or without it once its holder has stopped touching it, as after Ctrl-Z. */
static void wait_for_turn(int lock)
{
	struct timespec heartbeat = { 0 };
	struct stat status;

	for (int silence = 0; silence < MAX_SILENT_MILLISECONDS; silence += RETRY_MILLISECONDS) {
		if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK || fstat(lock, &status) != 0)
			return;
		if (status.st_mtim.tv_sec != heartbeat.tv_sec || status.st_mtim.tv_nsec != heartbeat.tv_nsec)
			silence = 0;
		heartbeat = status.st_mtim;
		poll(NULL, 0, RETRY_MILLISECONDS);
	}
}

/* Touches the lock until the indexer ends, which closes its `output`. Returns its exit status, or -1. */
static int wait_for_indexer(pid_t child, int output, int lock)
{
	int status;

	while (TEMP_FAILURE_RETRY(poll(&(struct pollfd){ .fd = output }, 1, HEARTBEAT_MILLISECONDS)) == 0)
		futimens(lock, NULL);
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		error_set(errno, "cannot wait for symdb");
	else if (!WIFEXITED(status))
		error_set(0, "symdb could not index it: %s", strsignal(WTERMSIG(status)));
	else if (WEXITSTATUS(status) > 1)
		error_set(0, "symdb could not index it");
	else
		return WEXITSTATUS(status);
	return -1;
}

/* Returns symdb's exit status, or -1. */
static int run_indexer(const struct cache_request *request, char *output, int lock)
{
	auto_free char *symdb = beside_program("symdb");
	char *joined = request->joined ? (char *)index_path(request->joined) : NULL;
	char *lean[] = { symdb, "index", "--lean", "--", (char *)request->path, output, joined, NULL };
	char *whole[] = { symdb, "index", "--", (char *)request->path, output, joined, NULL };
	pid_t child;
	auto_close int from_child = start_program(request->is_lean ? lean : whole, &child);

	return from_child < 0 ? -1 : wait_for_indexer(child, from_child, lock);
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

/* The index is opened under a name of its own, where no other process trims it away. */
static struct symq_index *make_entry(const struct cache *cache, const struct cache_request *request, const char *entry,
				     int lock)
{
	auto_free char *draft = must_format("%s.%d", entry, (int)gettid());
	int status = run_indexer(request, draft, lock);
	struct symq_index *index = status < 0 ? NULL : open_if_sound(draft);

	/* After status 1, what was missing, such as a dwz file, may be there next time. */
	if (index && status == 0 && rename(draft, entry) == 0)
		cache_count_entry(cache->folder, index_file_size(index), cache->max_bytes);
	else
		unlink(draft);
	return index;
}

static struct symq_index *fill_entry(const struct cache *cache, const struct cache_request *request, const char *entry)
{
	auto_free char *lock_path = must_format("%s.lock", entry);
	auto_close int lock = open_lock(cache, lock_path);

	if (lock < 0)
		return NULL;
	wait_for_turn(lock);

	struct symq_index *index = open_if_sound(entry) ?: make_entry(cache, request, entry, lock);

	unlink(lock_path);
	return index;
}

static char *entry_path(const struct cache *cache, const struct cache_request *request)
{
	/* The name changes with each source, even where a rebuild keeps the build ID. */
	uint64_t others_stamp =
		request->debug_stamp + (request->joined ? index_content_hash(request->joined) : 0) + request->is_lean;

	return must_format("%s/%s-%d-%016" PRIx64 "%016" PRIx64 ".symq", cache->folder, request->id, INDEXER_REVISION,
			   request->content_hash ?: file_stamp(request->path), others_stamp);
}

struct symq_index *cache_find_index(const struct cache_request *request)
{
	CLEANUP(cache_deinit) struct cache cache = { 0 };
	auto_free char *entry = cache_init(&cache) ? entry_path(&cache, request) : NULL;

	return entry ? open_if_sound(entry) : NULL;
}

static struct symq_index *index_without_cache(const struct cache_request *request)
{
	auto_free char *folder = must_format("%s/symq-XXXXXX", temporary_folder());

	if (!mkdtemp(folder)) {
		error_set(errno, "cannot use the cache, nor %s (TMPDIR names another place)", temporary_folder());
		return NULL;
	}

	auto_free char *path = must_format("%s/index", folder);
	struct symq_index *index = run_indexer(request, path, -1) < 0 ? NULL : open_if_sound(path);

	empty_folder(folder);
	rmdir(folder);
	return index;
}

struct symq_index *cache_open_index(const struct cache_request *request)
{
	CLEANUP(cache_deinit) struct cache cache = { 0 };
	auto_free char *entry = cache_init(&cache) ? entry_path(&cache, request) : NULL;
	struct cache_request whole = *request;

	/* A whole entry serves a lean request too. */
	whole.is_lean = false;

	struct symq_index *index = request->is_lean ? cache_find_index(&whole) : NULL;

	if (!index && entry)
		index = open_if_sound(entry) ?: fill_entry(&cache, request, entry);

	/* A failure without a number is symdb's, which would fail again. */
	return index || !request->may_bypass_cache || (entry && !error_number()) ? index : index_without_cache(request);
}

struct symq_index *index_of_bytes(struct cache_request request, const void *bytes, size_t size)
{
	/* symdb inherits it. */
	auto_close int descriptor = memfd_create(request.id, 0);

	if (descriptor < 0 || !write_fully(descriptor, bytes, size)) {
		error_set(errno, "cannot copy it");
		return NULL;
	}

	auto_free char *path = must_format("/proc/self/fd/%d", descriptor);

	request.path = path;
	request.may_bypass_cache = true;
	return cache_open_index(&request);
}
