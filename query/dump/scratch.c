#include "query/dump/scratch.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "common/error.h"
#include "common/files.h"

int create_scratch_file(void)
{
	auto_free char *path = must_format("%s/symq-XXXXXX", temporary_folder());
	int file = mkostemp(path, O_CLOEXEC);

	if (file >= 0 && unlink(path) == 0)
		return file;
	error_set(errno, "cannot make a copy in %s", temporary_folder());
	cleanup_descriptor(&file);
	return -1;
}

int hold_log(const text *log)
{
	int file = memfd_create("log", MFD_CLOEXEC);

	if (file >= 0 && write_fully(file, log->items, log->count) && lseek(file, 0, SEEK_SET) == 0)
		return file;
	error_set(errno, "cannot hold its log");
	cleanup_descriptor(&file);
	return -1;
}
