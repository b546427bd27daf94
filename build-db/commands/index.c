/* symdb index: one file's index, with no database. */
#include "query/lib/index.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "build-db/assemble/assemble.h"
#include "build-db/commands/commands.h"
#include "build-db/kernel/snapshot.h"
#include "build-db/walk/boot_image.h"
#include "common/files.h"

static bool join_index(struct assembly *assembly, const char *path)
{
	auto_index struct symq_index *index = symq_index_open(path);

	if (!index || !index_verify(index))
		return false;
	if (!equal(index_text(index, OBJECT_ID), assembly->object.strings[OBJECT_ID]))
		return fail("%s is the index of another build", path);
	return assemble_index(assembly, index);
}

/* `symdb index a b`, typed for `add`, must not destroy `b`. An empty file, as mktemp makes, has nothing to lose. */
static bool may_write_over(const char *output)
{
	auto_close int descriptor = open(output, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[sizeof(INDEX_MAGIC)] = "";
	struct stat status;

	if (lstat(output, &status) != 0)
		return errno == ENOENT || fail_errno("cannot write %s", output);
	if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
	    (!status.st_size || (read(descriptor, magic, strlen(INDEX_MAGIC)) > 0 && equal(magic, INDEX_MAGIC))))
		return true;
	return fail("%s is not an index, and is not written over; the second argument names the index to write, and "
		    "`symdb add` takes several files",
		    output);
}

static bool assemble_file(struct assembly *assembly, const char *path, const struct add_options *options)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	struct read_request request = { &file, path, path, NULL, options->jobs, options->is_lean };
	bool is_other;

	if (is_snapshot_file(path))
		return read_snapshot_file(path, &assembly->object, &assembly->shortfall);
	if (is_boot_image_file(path, path))
		return assemble_boot_image(assembly, path, request, &is_other);
	return elf_file_open(path, &file) && assemble_elf(assembly, &request, NULL);
}

int index_command(const struct invocation *invocation)
{
	const char *path = invocation->arguments[0];
	const char *name = is_snapshot_file(path) ? "the dump's memory" : path;
	const char *output = invocation->arguments[1];
	auto_free char *temporary = must_format("%s.%d.tmp", output, (int)getpid());
	auto_assembly struct assembly assembly;
	auto_text text bytes = { 0 };

	assembly_init(&assembly);
	if (!may_write_over(output))
		return cannot_run();
	limit_time(invocation->add.time_limit, LARGE_FILE_SIZE);
	if (!assemble_file(&assembly, path, &invocation->add) ||
	    (invocation->argument_count > 2 && !join_index(&assembly, invocation->arguments[2])) ||
	    !finish_assembly(&assembly, &bytes)) {
		error_prefix("%s", name);
		return cannot_run();
	}
	if (!publish_file(temporary, output, bytes.items, bytes.count))
		return cannot_run();
	if (!assembly.shortfall.reason)
		return EXIT_DONE;
	say("%s: %s; the rest is indexed", name, assembly.shortfall.reason);
	return EXIT_SOME_FAILED;
}
