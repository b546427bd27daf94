/*
 * The file `usage` has a byte for each block of the entries, so a new entry need not list the others. Appending
 * is atomic, which spares a lock that a stopped process could hold. Each trim corrects the count.
 */
#include "query/cache/trim.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "common/text.h"

#define BLOCK_BYTES 4096
#define ABANDONED_AFTER_SECONDS (24L * 60 * 60)

struct entry {
	uint64_t used, blocks;
	char *name;
};

static uint64_t blocks_of(uint64_t bytes)
{
	return align_up(bytes, BLOCK_BYTES) / BLOCK_BYTES;
}

/* Returns how many blocks are left. An index that is open lives on until it is closed. */
static uint64_t trim(const char *folder, uint64_t max_blocks)
{
	VECTOR(struct entry) entries = { 0 };
	uint64_t total = 0;
	DIR *listing = opendir(folder);
	struct stat status;

	if (!listing)
		return 0;
	for (const struct dirent *file; (file = readdir(listing));) {
		if (!strstr(file->d_name, ".symq") || fstatat(dirfd(listing), file->d_name, &status, 0) != 0)
			continue;

		uint64_t used = (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
		uint64_t blocks = blocks_of((uint64_t)status.st_size);

		if (ends_with(file->d_name, ".symq")) {
			vector_push(&entries, (struct entry){ used, blocks, must_copy(file->d_name) });
			total += blocks;
		} else if (status.st_mtime < time(NULL) - ABANDONED_AFTER_SECONDS) {
			/* It is the lock or the unfinished index of a process that was killed. */
			unlinkat(dirfd(listing), file->d_name, 0);
		}
	}
	vector_sort_by_key(&entries);
	vector_each (entry, &entries) {
		if (total > max_blocks && unlinkat(dirfd(listing), entry->name, 0) == 0)
			total -= entry->blocks;
		free(entry->name);
	}
	vector_free(&entries);
	closedir(listing);
	return total;
}

static bool add_blocks(int usage, uint64_t count)
{
	auto_free char *zeros = must_allocate(count, 1);

	return write_fully(usage, zeros, count);
}

void cache_count_entry(const char *folder, uint64_t entry_bytes, uint64_t max_bytes)
{
	auto_free char *path = must_format("%s/usage", folder);
	auto_close int usage = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	uint64_t max_blocks = blocks_of(max_bytes);
	struct stat status;
	bool has_count = fstat(usage, &status) == 0 && status.st_size;

	if (has_count && (uint64_t)status.st_size + blocks_of(entry_bytes) <= max_blocks &&
	    add_blocks(usage, blocks_of(entry_bytes)))
		return;

	/* It frees an eighth, or a full cache would be listed for every new entry. */
	uint64_t left = trim(folder, max_blocks - max_blocks / 8);

	if (ftruncate(usage, 0) == 0)
		add_blocks(usage, left);
}
