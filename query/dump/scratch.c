#include "query/dump/scratch.h"

#include <fcntl.h>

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
