#include "query/vmcore/libkdumpfile.h"

#include "common/error.h"

/* The Makefile gives the name with its version, but not to the linter. */
#ifndef LIBKDUMPFILE_SONAME
#define LIBKDUMPFILE_SONAME "libkdumpfile.so"
#endif

const struct libkdumpfile *load_libkdumpfile(void)
{
	static struct libkdumpfile functions;
	static void *library;

	if (!library && (library = dlopen(LIBKDUMPFILE_SONAME, RTLD_LAZY))) {
		LIBKDUMPFILE_FUNCTIONS(FIND_FUNCTION)
	}
	if (!library)
		error_set(0, "a vmcore needs libkdumpfile to be installed: %s", dlerror());
	return library ? &functions : NULL;
}
