#include "query/report/survey.h"

#include <time.h>

#include "common/threads.h"
#include "query/decode/decode.h"
#include "query/decode/remarks.h"
#include "query/lib/hot_index.h"
#include "query/locate/locate.h"
#include "query/log/log_crashes.h"
#include "query/log/pstore.h"
#include "query/output/demangle.h"
#include "query/report/files.h"
#include "query/report/formats.h"
#include "query/report/groups.h"
#include "query/report/lock_names.h"

#define STANDARD_INPUT "-"
#define PROGRESS_STEPS_A_SECOND 10

/* Each thread opens the database for itself, which costs about as much as reading two dumps. */
#define FILES_A_THREAD 4
#define MAX_READERS DEMANGLER_COUNT

/* Files are read side by side, and bear on the rest of this in their order, so the result is that of one thread. */
struct survey {
	struct invocation *invocation;
	string_list files;
	struct resolver *resolver;
	struct resolver others[MAX_READERS - 1]; /* of the threads after the first */
	_Atomic size_t reader_count, next_file;
	struct turns turns; /* one for each file */

	struct remarks remarks;
	struct groups groups;
	struct pstore pstore; /* the parts that wait for the rest */
	uint64_t crash_count;
	const char *first_empty; /* of the files without a crash */
	size_t empty_count;
	enum exit_status status;
	bool shows_progress;
	int64_t progress_step; /* when progress was last shown; 0 if it never was */
};

/* A thread's own state. */
struct reader {
	struct survey *survey;
	struct resolver *resolver;
	size_t number;                   /* of the file that is being read */
	const char *file;                /* its name */
	const struct dump *dump;         /* the same, if it is one */
	const struct pstore_log *joined; /* the one of pstore's logs that is being read; else NULL */
	bool has_found_crash;
};

/* The turn lasts to the end of the file. */
static struct survey *survey_in_turn(const struct reader *reader)
{
	await_turn(&reader->survey->turns, reader->number);
	return reader->survey;
}

static void worsen(struct survey *survey, enum exit_status status)
{
	survey->status = (enum exit_status)max_u64(survey->status, status);
}

static void weigh_location(struct survey *survey, const struct location *location)
{
	const struct resolution *resolution = location->resolution;

	vector_each (remark, &resolution->remarks)
		remark_once(&survey->remarks, "%s", *remark);
	if (resolution->error) {
		remark_once(&survey->remarks, "%s", resolution->error);
		worsen(survey, EXIT_TROUBLE);
	} else if (!location->has_source && !any_found(&resolution->answers)) {
		worsen(survey, EXIT_SOME_MISSING);
	}
}

/* Says what is worth saying of the crash on stderr, and lets it bear on the exit status. */
static void weigh_crash(struct survey *survey, const char *file, const struct crash *crash)
{
	vector_each (note, &crash->notes) {
		if (survey->invocation->group)
			remark_once(&survey->remarks, "%s: %s", file, *note);
		worsen(survey, EXIT_SOME_MISSING);
	}
	vector_each (stack, &crash->stacks) {
		if (!stack->is_complete)
			worsen(survey, EXIT_SOME_MISSING);
		vector_each (location, &stack->locations)
			weigh_location(survey, location);
	}
}

static bool take_crash(void *context, struct crash *crash)
{
	struct reader *reader = context;
	CLEANUP(report_deinit) struct report report;

	report_init(&report, reader->file, crash, reader->dump);

	struct survey *survey = survey_in_turn(reader);
	struct output *output = &survey->invocation->output;

	if (survey->invocation->group && crash->is_snapshot)
		return true;
	weigh_crash(survey, reader->file, crash);
	reader->has_found_crash = true;
	survey->crash_count++;
	if (survey->invocation->group) {
		groups_add(&survey->groups, &report);
		return true;
	}
	cause_init(&report.cause, &report.scene);
	name_locks(&report.scene, crash);
	if (!output->json && survey->crash_count > 1)
		put(&output->buffer, "\n\n");
	if (!(output->json ? put_json_report : put_text_report)(output, &report)) {
		remark_once(&survey->remarks, "%s", error_message());
		worsen(survey, EXIT_TROUBLE);
	}
	/* The log may be a live one. */
	text_flush(&output->buffer);
	return true;
}

/* A frame in an object that is not indexed can still say which one that is. */
static void name_objects(struct symq_space *space, struct crash *crash)
{
	struct space_hit hit;

	vector_each (stack, &crash->stacks)
		vector_each (location, &stack->locations) {
			if (location->kind != DUMP_ADDRESS || any_found(&location->resolution->answers))
				continue;
			space_find(space, location->address - (location->role == ROLE_RETURN), &hit);

			const struct image *image = hit.mapping ? hit.mapping->image : NULL;

			if (!image || image->kind == IMAGE_MEMORY)
				continue;
			location->module = must_copy(image->kind == IMAGE_KERNEL ? "vmlinux" : image->name);
			if (image->build_id && !location->build_id)
				location->build_id = must_copy(image->build_id);
		}
}

/* The dump's own notes come first, since they explain the others. */
static void take_notes(struct dump *dump, struct crash *crash)
{
	vector_each (note, &crash->notes)
		vector_push(&dump->notes, *note);
	vector_free(&crash->notes);
	crash->notes = dump->notes;
	dump->notes = (string_list){ 0 };
}

static bool read_dump(struct reader *reader, struct input *input)
{
	auto_dump struct dump *dump = open_dump(input, reader->resolver);
	auto_crash struct crash crash = { 0 };

	if (!dump || !dump->format->read_crash(dump, reader->survey->invocation->all_tasks, &crash))
		return false;
	take_notes(dump, &crash);
	/* Only the crashed stack counts for a group. */
	while (reader->survey->invocation->group && crash.stacks.count > 1)
		stack_deinit(&crash.stacks.items[--crash.stacks.count]);
	resolve_dump_crash(dump->space, &crash);
	name_objects(dump->space, &crash);
	reader->dump = dump;
	take_crash(reader, &crash);
	reader->dump = NULL;
	return true;
}

/* A crash is told under the file in which it starts, and each line has its number in its own file. */
static bool take_pstore_crash(void *context, struct crash *crash)
{
	struct reader *reader = context;
	struct line_origin origin = origin_of_line(reader->joined, crash->log_line);

	reader->file = origin.file;
	crash->log_line = origin.line;
	vector_each (stack, &crash->stacks)
		vector_each (location, &stack->locations)
			location->log_line = origin_of_line(reader->joined, location->log_line).line;
	if (reader->joined->lacks_part)
		vector_push(&crash->notes, must_copy("one of pstore's parts of this log is missing"));
	return take_crash(reader, crash);
}

static bool read_log_input(struct reader *reader, struct input *input)
{
	struct log_losses losses;

	if (!read_log_crashes(reader->resolver, input, reader->joined ? take_pstore_crash : take_crash, reader,
			      &losses))
		return false;

	struct survey *survey = survey_in_turn(reader);

	if (say_losses(reader->file, &losses))
		worsen(survey, EXIT_SOME_MISSING);
	return true;
}

static void say_trouble(struct reader *reader)
{
	worsen(survey_in_turn(reader), EXIT_TROUBLE);
	say("%s: %s", reader->file, error_message());
}

static void read_input(struct reader *reader, struct input *input)
{
	reader->has_found_crash = false;
	if (!(input->kind == INPUT_LOG ? read_log_input : read_dump)(reader, input))
		say_trouble(reader);
	else if (!reader->has_found_crash && !survey_in_turn(reader)->empty_count++)
		reader->survey->first_empty = reader->file;
}

static void read_pstore(struct reader *reader)
{
	struct pstore *pstore = &survey_in_turn(reader)->pstore;

	pstore_join(pstore);
	vector_each (log, &pstore->logs) {
		auto_input struct input input = input_of_text(&log->lines);

		reader->joined = log;
		reader->file = log->origins.items->file;
		read_input(reader, &input);
	}
	reader->joined = NULL;
	pstore_deinit(pstore);
}

static void read_file(struct reader *reader, const char *path)
{
	bool is_stdin = equal(path, STANDARD_INPUT);
	auto_input struct input input;

	reader->file = is_stdin ? "stdin" : path;

	bool is_open = input_open(&input, is_stdin ? NULL : path);

	if (is_open && (input.kind != INPUT_LOG || !is_pstore_input(&input, path)))
		read_input(reader, &input);
	else if (!is_open || !pstore_add(&survey_in_turn(reader)->pstore, &input, reader->file))
		say_trouble(reader);
}

/* The cursor goes back to the start, so that a message writes over the line. */
static void show_progress(struct survey *survey, size_t done)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);

	int64_t step = now.tv_sec * PROGRESS_STEPS_A_SECOND + now.tv_nsec / (1000000000 / PROGRESS_STEPS_A_SECOND);

	if (step != survey->progress_step)
		fprintf(stderr, "\r%zu of %zu files, %zu groups\033[K\r", done, survey->files.count,
			survey->groups.list.count);
	survey->progress_step = step;
}

static void *read_some_files(void *context)
{
	struct survey *survey = context;
	const string_list *files = &survey->files;
	size_t thread = survey->reader_count++;
	struct reader reader = { survey, thread ? &survey->others[thread - 1] : survey->resolver };

	use_demangler(thread);
	if (thread && !resolver_init(reader.resolver, &survey->resolver->options))
		return NULL;
	while ((reader.number = survey->next_file++) < files->count) {
		size_t next = reader.number + 1;

		read_file(&reader, files->items[reader.number]);
		if (next == files->count || !is_same_pstore(files->items[reader.number], files->items[next]))
			read_pstore(&reader);
		if (survey_in_turn(&reader)->shows_progress)
			show_progress(survey, next);
		end_turn(&survey->turns);
	}
	return NULL;
}

/* A copy of a file of /proc may come through a pipe, which can be read only once. */
static size_t count_threads(const struct survey *survey)
{
	const struct resolver_options *options = &survey->resolver->options;

	if (!survey->invocation->group || options->kallsyms || options->modules || options->maps)
		return 1;
	return max_u64(1, min_u64(survey->files.count / FILES_A_THREAD, min_u64(core_count(), MAX_READERS)));
}

static void read_files(struct survey *survey)
{
	survey->shows_progress = survey->invocation->group && survey->files.count > 1 && isatty(STDERR_FILENO);
	if (survey->shows_progress)
		show_progress(survey, 0);
	run_on_threads(count_threads(survey), read_some_files, survey);
	if (survey->shows_progress)
		fputs("\033[K", stderr);
	if (survey->empty_count > 1)
		say("%s and %zu more files: no crash was recognized", survey->first_empty, survey->empty_count - 1);
	else if (survey->empty_count)
		say("%s: no crash was recognized", survey->first_empty);
}

int survey_crashes(struct invocation *invocation, struct resolver *resolver)
{
	struct output *output = &invocation->output;
	struct survey survey = {
		.invocation = invocation, .resolver = resolver, .turns = FIRST_TURN, .remarks.output = &output->buffer
	};

	if (!invocation->argument_count)
		vector_push(&survey.files, must_copy(STANDARD_INPUT));
	for (size_t i = 0; i < invocation->argument_count; i++) {
		size_t before = survey.files.count;

		list_files(invocation->arguments[i], &survey.files);
		if (survey.files.count == before)
			say("%s: the directory holds no file", invocation->arguments[i]);
	}
	keep_indexes_cold();
	read_files(&survey);
	put_groups(output, &survey.groups);
	text_flush(&output->buffer);
	groups_deinit(&survey.groups);
	remarks_deinit(&survey.remarks);
	string_list_free(&survey.files);
	for (size_t i = 1; i < survey.reader_count; i++)
		resolver_deinit(&survey.others[i - 1]);
	return (int)survey.status;
}
