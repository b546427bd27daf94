#include "query/dump/magic.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "common/bytes.h"

bool file_starts_as_dump(const char *path)
{
	uint8_t head[sizeof(Elf32_Ehdr) + 1] = { 0 };
	struct stat status;

	/* Opening a named pipe and closing it again would end its writer. */
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;

	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0 || read(descriptor, head, sizeof(head) - 1) < 0)
		return false;
	if (memcmp(head, ELFMAG, SELFMAG) == 0)
		return load_integer(head + EI_NIDENT, 2, head[EI_DATA] == ELFDATA2MSB) == ET_CORE;
	/* The last is the flattened form. */
	return starts_with((char *)head, "KDUMP   ") || starts_with((char *)head, "DISKDUMP") ||
	       equal((char *)head, "makedumpfile");
}
