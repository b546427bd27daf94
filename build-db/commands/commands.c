/* What several commands share. */
#include "build-db/commands/commands.h"

#include <inttypes.h>

#include "common/elf_file.h"
#include "common/error.h"

int cannot_run(void)
{
	say("%s", error_message());
	return EXIT_CANNOT_RUN;
}

void count_failure(struct tally *tally, const char *message)
{
	say("%s", message);
	tally->failed++;
}

int print_tally(const struct tally *tally, bool json)
{
	auto_text text line = { 0 };

	put_format(&line,
		   json ? "{\"added\":%" PRIu64 ",\"updated\":%" PRIu64 ",\"unchanged\":%" PRIu64
			  ",\"skipped\":%" PRIu64 ",\"failed\":%" PRIu64 "}\n"
			: "objects: %" PRIu64 " added, %" PRIu64 " updated, %" PRIu64 " unchanged; files: %" PRIu64
			  " skipped, %" PRIu64 " failed\n",
		   tally->added, tally->updated, tally->unchanged, tally->skipped, tally->failed);
	text_flush(&line);
	return tally->failed ? EXIT_SOME_FAILED : EXIT_DONE;
}

/* A path stands for the ID of its file. */
static bool select_argument(struct store *store, const char *argument, bool (*select)(struct store *, const char *))
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	char id[MAX_ID_LENGTH + 1];

	if (!strchr(argument, '/'))
		return select(store, argument);
	if (!elf_file_open(argument, &file))
		return fail_within("%s", argument);
	elf_file_id(&file, id);
	return select(store, id) || fail_within("%s", argument);
}

uint64_t select_arguments(const struct invocation *invocation, struct store *store,
			  bool (*select)(struct store *store, const char *word))
{
	struct tally tally = { 0 };

	for (size_t i = 0; i < invocation->argument_count; i++)
		if (!select_argument(store, invocation->arguments[i], select))
			count_failure(&tally, error_message());
	return tally.failed;
}
