/* symdb add */
#include <inttypes.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "build-db/catalog/kernels.h"
#include "build-db/catalog/listing.h"
#include "build-db/catalog/publish.h"
#include "build-db/catalog/vanished.h"
#include "build-db/commands/commands.h"
#include "build-db/commands/intake.h"
#include "build-db/workers/scheduler.h"

/* A clock that is behind by less than this is not worth a message. */
#define CLOCK_TOLERANCE_SECONDS 3600

static void repeat_failure(void *context, const struct listed_failure *failure)
{
	auto_free char *reason = must_format("%s (unchanged since it failed)", failure->reason);

	(void)context;
	say_failure(failure->path, or_empty(failure->member), reason);
}

/* Damage is looked for first, so that all sources of a damaged index are read in this same run. */
static void choose_files(struct run *run)
{
	uint64_t total_bytes = 0;

	forget_absent_failures(run->store, run->walk);
	vector_each (file, &run->walk->files)
		check_input_indexes(run->store, file);
	vector_each (file, &run->walk->files)
		if (!run->options->force && !run->options->release && !file->error &&
		    is_input_unchanged(run->store, file, run->options->is_lean)) {
			keep_input(run->store, file);
			list_failures(run->store, file->path, repeat_failure, NULL);
		} else {
			vector_push(&run->files, file);
			total_bytes += (uint64_t)file->size;
		}
	run->skipped = (uint64_t)touch_kept_inputs(run->store);
	progress_init(&run->progress, total_bytes);
}

static struct tally count_run(const struct run *run)
{
	struct tally tally = { .skipped = run->skipped + run->walk->other_count };

	count_objects(run->store, &tally);
	vector_each (file, &run->walk->files)
		tally.failed += count_failures(run->store, file->path);
	return tally;
}

static void say_recorded_failure(void *context, const struct listed_failure *failure)
{
	(void)context;
	say_failure(failure->path, "", failure->reason);
}

static uint64_t report_vanished_folders(const struct run *run)
{
	CLEANUP(string_list_free) string_list folders = { 0 };

	record_vanished_folders(run->store, run->walk, &folders);
	vector_each (folder, &folders)
		list_failures(run->store, *folder, say_recorded_failure, NULL);
	return folders.count;
}

static void mention_symlinks(const struct walk *walk)
{
	size_t count = walk->unfollowed_links.count;

	if (count)
		say("%zu symlink%s to elsewhere, such as %s, %s not followed; only an argument is, as in `symdb add "
		    "FOLDER/*`",
		    count, count == 1 ? "" : "s", walk->unfollowed_links.items[0], count == 1 ? "was" : "were");
}

/* Lists the inputs that a run would read. It opens each, but only to see what kind of file it is. */
static int show_plan(const struct invocation *invocation, struct run *run)
{
	uint64_t unchanged = run->walk->files.count - run->files.count;
	struct tally tally = { .skipped = run->walk->other_count };
	auto_text text output = { 0 };
	uint64_t count = 0;
	uint64_t bytes = 0;

	put(&output, invocation->json ? "{\"paths\":[" : "");
	vector_each (each, &run->files) {
		const struct found_file *file = *each;
		enum content content;

		if (!identify_input(file, &content)) {
			error_prefix("%s", file->path);
			count_failure(&tally, error_message());
		} else if (content == CONTENT_OTHER && !file->is_named) {
			tally.skipped++;
		} else {
			put(&output, invocation->json && count ? "," : "");
			(invocation->json ? put_json_string : put_printable)(&output, file->path);
			put(&output, invocation->json ? "" : "\n");
			count++;
			bytes += (uint64_t)file->size;
		}
	}
	if (invocation->json)
		put_format(&output,
			   "],\"bytes\":%" PRIu64 ",\"unchanged\":%" PRIu64 ",\"skipped\":%" PRIu64
			   ",\"failed\":%" PRIu64 "}\n",
			   bytes, unchanged, tally.skipped, tally.failed);
	else
		put_format(&output,
			   "files: %" PRIu64 " would be read (%.1f MB), %" PRIu64 " unchanged, %" PRIu64
			   " skipped, %" PRIu64 " failed\n",
			   count, (double)bytes / 1e6, unchanged, tally.skipped, tally.failed);
	text_flush(&output);
	return tally.failed ? EXIT_SOME_FAILED : EXIT_DONE;
}

/* Workers inherit the mask, so a Ctrl-C reaches only this process, which then ends them. */
static int catch_signals(sigset_t *caught)
{
	sigemptyset(caught);
	sigaddset(caught, SIGINT);
	sigaddset(caught, SIGTERM);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN) {
		signal(SIGHUP, SIG_DFL);
		sigaddset(caught, SIGHUP);
	}
	sigprocmask(SIG_BLOCK, caught, NULL);
	signal(SIGCHLD, SIG_DFL);
	return signalfd(-1, caught, SFD_CLOEXEC);
}

static int read_files(const struct invocation *invocation, struct run *run)
{
	struct store *store = run->store;
	sigset_t caught;
	auto_close int signals = catch_signals(&caught);
	int stop = schedule(run, signals);

	if (stop < 0)
		return cannot_run();
	link_kernels(store, stop ? LINK_SO_FAR : LINK_ALL);

	struct tally tally = count_run(run);

	tally.failed += stop ? 0 : report_vanished_folders(run);
	end_run(store, &tally, !stop);
	if (!(stop ? publish_progress : publish_result)(store))
		return cannot_run();
	store_close(store);

	int status = print_tally(&tally, invocation->json);

	if (stop) {
		say("stopped early; what was finished is kept, and the same command does the rest");
		signal(stop, SIG_DFL);
		raise(stop);
		sigprocmask(SIG_UNBLOCK, &caught, NULL);
	}
	/* A run that found nothing but symlinks has not done what it was meant to. */
	return run->walk->unfollowed_links.count && !(tally.added + tally.updated + tally.unchanged) ? EXIT_SOME_FAILED
												     : status;
}

int add_files(const struct invocation *invocation, struct store *store)
{
	CLEANUP(walk_deinit) struct walk walk = { 0 };
	struct run run = { .store = store, .options = &invocation->add, .walk = &walk };

	if (store->seen - store->now > CLOCK_TOLERANCE_SECONDS)
		say("the clock is behind that of the last run; sources count as seen at that run's time");
	walk_paths(invocation->arguments, invocation->argument_count, invocation->folder, &invocation->excluded, &walk);
	mention_symlinks(&walk);
	begin_run(store);
	choose_files(&run);

	int status = (invocation->dry_run ? show_plan : read_files)(invocation, &run);

	vector_free(&run.files);
	return status;
}
