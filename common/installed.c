#include "common/installed.h"

#include <limits.h>

#include "common/memory.h"

char *beside_program(const char *relative)
{
	static const char link[] = "/proc/self/exe";
	char program[PATH_MAX] = "";
	/* Unlike realpath(), this still gives the folder after an upgrade has replaced the program. */
	const char *path = readlink(link, program, sizeof(program) - 1) > 0 ? program : link;
	const char *name = base_name(path);
	bool is_in_libexec = starts_with(name, "symq-crash");

	return must_format("%.*s%s%s", (int)(name - path), path, is_in_libexec ? "../../bin/" : "", relative);
}
