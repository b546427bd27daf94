/* symdb add, and symdb index, which is the same for one file and no database. */
#include <signal.h>
#include <sys/signalfd.h>
#include <time.h>

#include "build-db/assemble/assemble.h"
#include "build-db/catalog/kernels.h"
#include "build-db/commands/commands.h"
#include "build-db/workers/scheduler.h"
#include "common/files.h"
#include "query/lib/index.h"

static void keep_unchanged(struct run *run, const struct found_file *file)
{
	keep_input(run->store, file->path);
	sql_each (row, &run->store->sql,
		  "SELECT member, reason || ' (unchanged since it failed)' FROM failure WHERE path = ?", "s",
		  file->path)
		say_failure(file->path, or_empty(sql_text(row, 0)), or_empty(sql_text(row, 1)));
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
		    is_input_unchanged(run->store, file)) {
			keep_unchanged(run, file);
		} else {
			vector_push(&run->files, file);
			total_bytes += (uint64_t)file->size;
		}
	run->skipped = (uint64_t)touch_kept_inputs(run->store);
	progress_init(&run->progress, total_bytes);
}

static void begin_run(struct store *store)
{
	/* A run that was cut off has not linked the modules in its trees, and this one may not read them again. */
	sql_run(&store->sql,
		"INSERT OR IGNORE INTO touched_release SELECT release FROM object WHERE kind = 'kernel'"
		" AND EXISTS (SELECT 1 FROM run WHERE number = ? - 1 AND finished IS NULL)",
		"i", store->run);
	sql_run(&store->sql, "INSERT INTO run(number, started) VALUES (?, ?)", "ii", store->run, store->now);
}

static struct tally finish_run(const struct run *run, bool is_complete)
{
	struct store *store = run->store;
	struct tally tally = { .skipped = run->skipped + run->walk->other_count };

	count_objects(store, &tally);
	vector_each (file, &run->walk->files)
		tally.failed +=
			(uint64_t)sql_run(&store->sql, "SELECT count(*) FROM failure WHERE path = ?", "s", file->path);
	sql_run(&store->sql, "REPLACE INTO run VALUES (?, ?, nullif(?, 0), ?, ?, ?, ?, ?)", "iiiiiiii", store->run,
		store->now, (int64_t)(is_complete ? time(NULL) : 0), tally.added, tally.updated, tally.unchanged,
		tally.skipped, tally.failed);
	return tally;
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

int add_command(const struct invocation *invocation)
{
	auto_store struct store store = { 0 };
	CLEANUP(walk_deinit) struct walk walk = { 0 };
	struct run run = { .store = &store, .options = &invocation->add, .walk = &walk };
	sigset_t caught;

	if (!store_open(invocation->folder, STORE_CREATE, &store))
		return cannot_run();
	walk_paths(invocation->arguments, invocation->argument_count, invocation->folder, &walk);
	begin_run(&store);
	choose_files(&run);

	auto_close int signals = catch_signals(&caught);
	int stop = schedule(&run, signals);

	vector_free(&run.files);
	if (stop < 0)
		return cannot_run();
	link_kernels(&store, !stop);

	struct tally tally = finish_run(&run, !stop);

	if (!store_publish(&store))
		return cannot_run();
	store_close(&store);

	int status = print_tally(&tally, invocation->add.json);

	if (stop) {
		say("stopped early; what was finished is kept, and the same command does the rest");
		signal(stop, SIG_DFL);
		raise(stop);
		sigprocmask(SIG_UNBLOCK, &caught, NULL);
	}
	return status;
}

static bool join_index(struct assembly *assembly, const char *path)
{
	auto_index struct symq_index *index = symq_index_open(path);

	if (!index || !index_verify(index))
		return false;
	if (!equal(index->strings[OBJECT_ID], assembly->object.strings[OBJECT_ID]))
		return fail("%s is the index of another build", path);
	return assemble_index(assembly, index);
}

int index_command(const struct invocation *invocation)
{
	const char *path = invocation->arguments[0];
	const char *output = invocation->arguments[1];
	auto_free char *temporary = must_format("%s.%d.tmp", output, (int)getpid());
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	auto_assembly struct assembly assembly;
	auto_text text bytes = { 0 };

	assembly_init(&assembly);
	limit_time(&invocation->add, LARGE_FILE_SIZE);
	if (!elf_file_open(path, &file) ||
	    !assemble_elf(&assembly, &(struct read_request){ &file, path, path, NULL, invocation->add.jobs }, NULL) ||
	    (invocation->argument_count > 2 && !join_index(&assembly, invocation->arguments[2])) ||
	    !finish_assembly(&assembly, &bytes)) {
		error_prefix("%s", path);
		return cannot_run();
	}
	if (!publish_file(temporary, output, bytes.items, bytes.count))
		return cannot_run();
	if (!assembly.shortfall.reason)
		return EXIT_DONE;
	say("%s: %s; the rest is indexed", path, assembly.shortfall.reason);
	return EXIT_SOME_FAILED;
}
