#include "tests/fuzz/harness.h"

#include <sys/mman.h>

const char *as_file(const void *bytes, size_t size)
{
	static char path[32];
	static int descriptor;

	if (!*path) {
		descriptor = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
	}
	must_hold(pwrite(descriptor, bytes, size, 0) == (ssize_t)size && ftruncate(descriptor, (off_t)size) == 0);
	return path;
}
