#include "query/cache/local_files.h"

#include <glob.h>
#include <sys/stat.h>

#include "common/elf_file.h"
#include "common/scan.h"

bool is_file_of_build(const char *path, const char *build_id)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	struct stat status;

	/* The path comes from a log or a dump. Merely opening a device, or a file in /proc, can have an effect. */
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size && elf_file_open(path, &file) &&
	       *file.build_id && strcasecmp(file.build_id, build_id) == 0;
}

/* A journal's traces name a file without its folder. */
static char *find_installed(const char *name, const char *build_id)
{
	glob_t folders = { 0 };
	char *found = NULL;

	glob("/usr/{lib/*-linux-*,lib64,lib,bin,sbin}", GLOB_BRACE, NULL, &folders);
	for (size_t i = 0; !found && i < folders.gl_pathc; i++) {
		auto_free char *path = must_format("%s/%s", folders.gl_pathv[i], name);

		found = is_file_of_build(path, build_id) ? must_copy(path) : NULL;
	}
	globfree(&folders);
	return found;
}

char *find_local_file(const char *path, const char *build_id)
{
	if (*path == '/' && is_file_of_build(path, build_id))
		return must_copy(path);

	char *installed = strchr(path, '/') ? NULL : find_installed(path, build_id);

	if (installed || !is_hex_word(build_id) || strlen(build_id) <= 2)
		return installed;

	auto_free char *debug_file = must_format("/usr/lib/debug/.build-id/%.2s/%s.debug", build_id, build_id + 2);

	return is_file_of_build(debug_file, build_id) ? must_copy(debug_file) : NULL;
}
