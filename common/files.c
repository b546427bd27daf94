#include "common/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

#include "common/error.h"
#include "common/hash.h"
#include "common/text.h"

const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/var/tmp";
}

bool make_folder(const char *path)
{
	auto_free char *copy = must_format("%s/", path);

	for (char *slash = copy; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = 0;
		if (mkdir(copy, 0777) != 0 && errno != EEXIST)
			return fail_errno("cannot create %s", copy);
	}
	return true;
}

bool list_folder(const char *path, string_list *names)
{
	auto_free struct dirent **entries = NULL;
	int count = scandir(path, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		if (!equal(entries[i]->d_name, ".") && !equal(entries[i]->d_name, ".."))
			vector_push(names, must_copy(entries[i]->d_name));
		free(entries[i]);
	}
	return count >= 0 || errno == ENOENT || errno == ENOTDIR || fail_errno("cannot read %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
	(void)status, (void)type;
	if (position->level)
		remove(path);
	return 0;
}

void empty_folder(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

uint64_t file_stamp(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return 0;
	uint64_t facts[] = { status.st_ino,
			     (uint64_t)status.st_size,
			     (uint64_t)status.st_mtim.tv_sec,
			     (uint64_t)status.st_mtim.tv_nsec,
			     (uint64_t)status.st_ctim.tv_sec,
			     (uint64_t)status.st_ctim.tv_nsec };

	return hash_bytes(facts, sizeof(facts), 0);
}

bool sync_path(const char *path)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC);

	return (descriptor >= 0 && fsync(descriptor) == 0) || fail_errno("cannot sync %s", path);
}

bool publish_file(const char *temporary, const char *path, const void *bytes, size_t size)
{
	auto_close int descriptor = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);

	if (descriptor >= 0 && write_fully(descriptor, bytes, size) && fsync(descriptor) == 0 &&
	    rename(temporary, path) == 0)
		return true;
	error_set(errno, "cannot write %s", path);
	unlink(temporary);
	return false;
}
