#include "build-db/commands/crashes.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "build-db/catalog/inputs.h"
#include "build-db/catalog/selection.h"
#include "build-db/commands/intake.h"
#include "build-db/walk/package.h"
#include "common/cursor.h"
#include "common/installed.h"
#include "common/text.h"
#include "schema/needs.h"

#define READ_SIZE 65536

struct crash_needs {
	string_list crashes, others;        /* the arguments that are crashes, and the rest */
	string_list ids;                    /* of what the database has */
	string_list files;                  /* what this machine has */
	string_list missing, without_lines; /* sentences */
};

/* Rules out packages and programs, so that the usual `add` starts no other program. */
static bool may_be_crash(const char *path)
{
	struct stat status;
	auto_close int descriptor =
		stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	struct file_stream file;
	enum content content;

	if (descriptor < 0)
		return false;
	file_stream_init(&file, descriptor);
	if (!identify_content(&file.stream, path, &content))
		return false;
	if (content != CONTENT_ELF)
		return content == CONTENT_OTHER || (content == CONTENT_COMPRESSED && !strstr(base_name(path), ".ko."));

	const uint8_t *head = file.stream.head;

	return file.stream.head_size >= sizeof(Elf32_Ehdr) &&
	       load_integer(head + EI_NIDENT, 2, head[EI_DATA] == ELFDATA2MSB) == ET_CORE;
}

static bool read_output(char *const *command, text *output)
{
	pid_t child;
	int status;
	auto_close int from_child = start_program(command, &child);

	if (from_child < 0)
		return false;
	for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(from_child, text_room(output, READ_SIZE), READ_SIZE))) > 0;)
		output->count += (size_t)size;
	return (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && !status) ||
	       fail("symq could not tell what the cores and logs among the arguments need");
}

static string_list *list_for(struct crash_needs *needs, char tag)
{
	switch (tag) {
	case NEED_CRASH:
		return &needs->crashes;
	case NEED_OBJECT:
		return &needs->ids;
	case NEED_FILE:
		return &needs->files;
	case NEED_LINES:
		return &needs->without_lines;
	default:
		return &needs->missing;
	}
}

/* Fills a zeroed `needs`. A file in a folder is never taken for a crash, and a source of `store` is not opened. */
static bool find_crash_needs(const char *database, struct store *store, char *const *arguments, size_t count,
			     struct crash_needs *needs)
{
	CLEANUP(string_list_free) string_list command = { 0 };
	auto_text text records = { 0 };

	vector_push(&command, beside_program("symq"));
	vector_push(&command, must_copy(NEEDS_OPTION));
	vector_push(&command, must_copy(database));

	size_t without_files = command.count;

	for (size_t i = 0; i < count; i++)
		if (!(store && is_source(store, arguments[i])) && may_be_crash(arguments[i]))
			vector_push(&command, must_copy(arguments[i]));
	vector_push(&command, NULL);
	if (command.items[without_files] && !read_output(command.items, &records))
		return false;
	for (const char *record = text_string(&records); record < records.items + records.count;
	     record += strlen(record) + 1) {
		string_list *list = list_for(needs, *record);

		vector_push(list, must_copy(record + 1));
	}
	/* The crashes come back in the order of the arguments. */
	for (size_t i = 0, next = 0; i < count; i++)
		if (next < needs->crashes.count && equal(arguments[i], needs->crashes.items[next]))
			next++;
		else
			vector_push(&needs->others, must_copy(arguments[i]));
	return true;
}

static void crash_needs_deinit(struct crash_needs *needs)
{
	string_list_free(&needs->crashes);
	string_list_free(&needs->others);
	string_list_free(&needs->ids);
	string_list_free(&needs->files);
	string_list_free(&needs->missing);
	string_list_free(&needs->without_lines);
}

/* Returns how many objects are missing. */
static uint64_t say_missing(const struct crash_needs *needs)
{
	vector_each (sentence, &needs->without_lines)
		say("%s", *sentence);
	vector_each (sentence, &needs->missing)
		say("%s", *sentence);
	return needs->missing.count;
}

int add_with_crashes(const struct invocation *invocation)
{
	CLEANUP(crash_needs_deinit) struct crash_needs before = { 0 };
	CLEANUP(crash_needs_deinit) struct crash_needs after = { 0 };
	struct invocation expanded = *invocation;
	auto_store struct store store = { 0 };

	if (!open_for_command(invocation->folder, invocation->dry_run ? STORE_TRIAL : STORE_CREATE, &store) ||
	    !find_crash_needs(invocation->folder, &store, invocation->arguments, invocation->argument_count, &before))
		return cannot_run();
	vector_each (file, &before.files)
		vector_push(&before.others, must_copy(*file));
	expanded.arguments = before.others.items;
	expanded.argument_count = before.others.count;

	int status = add_files(&expanded, &store);

	if (status == EXIT_CANNOT_RUN || invocation->dry_run)
		return status;
	/* Only the crash itself can tell whether it fits what has been added. */
	if (!find_crash_needs(invocation->folder, NULL, before.crashes.items, before.crashes.count, &after))
		return cannot_run();
	return say_missing(&after) ? EXIT_SOME_FAILED : status;
}

bool select_for_export(const struct invocation *invocation, struct store *store, struct tally *tally)
{
	CLEANUP(crash_needs_deinit) struct crash_needs needs = { 0 };

	if (!find_crash_needs(invocation->folder, NULL, invocation->arguments, invocation->argument_count, &needs))
		return false;

	struct invocation others = { .arguments = needs.others.items, .argument_count = needs.others.count };

	tally->failed += select_arguments(&others, store, select_all_named);
	select_all_modules(store);
	vector_each (id, &needs.ids)
		if (!select_only_meaning(store, *id))
			count_failure(tally, error_message());
	tally->failed += say_missing(&needs);
	return true;
}
