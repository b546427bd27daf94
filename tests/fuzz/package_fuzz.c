/* A package, archive or compressed file, as far as the copies of its ELF members. */
#include <locale.h>
#include <sys/stat.h>

#include "build-db/walk/package.h"
#include "tests/fuzz/harness.h"

static bool wants(void *context, uint64_t number)
{
	(void)context;
	return number % 4;
}

static void take(void *folder, const struct member *member)
{
	struct stat status;

	must_hold(starts_with(member->spool, folder) && !strstr(member->spool + strlen(folder), ".."));
	must_hold(stat(member->spool, &status) == 0 && (uint64_t)status.st_size == member->size);
	must_hold(unlink(member->spool) == 0);
}

static void hard_link(void *context, const char *name, const char *other)
{
	(void)context;
	must_hold(name && other);
}

static void failed(void *context, const char *name)
{
	(void)context;
	must_hold(name && *error_message());
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *folder = getenv("TMPDIR") ?: P_tmpdir;
	struct unpacking unpacking = {
		.spool_folder = folder,
		.threads = 1,
		.visitor = { .context = folder, .wants = wants, .take = take, .hard_link = hard_link, .failed = failed }
	};

	setlocale(LC_CTYPE, "C.UTF-8");
	must_hold(unpack(as_file(data, size), &unpacking) || *error_message());
	return 0;
}
