#include "query/report/survey.h"

#include <time.h>

#include "query/decode/decode.h"
#include "query/decode/remarks.h"
#include "query/lib/hot_index.h"
#include "query/locate/locate.h"
#include "query/log/log_crashes.h"
#include "query/log/pstore.h"
#include "query/report/files.h"
#include "query/report/formats.h"
#include "query/report/groups.h"
#include "query/report/lock_names.h"

#define STANDARD_INPUT "-"
#define PROGRESS_STEPS_A_SECOND 10

struct survey {
	struct invocation *invocation;
	struct resolver *resolver;
	struct remarks remarks;
	struct groups groups;
	const char *file;                /* the one that is being read */
	const struct dump *dump;         /* the same, if it is one */
	struct pstore pstore;            /* the parts that wait for the rest */
	const struct pstore_log *joined; /* the one of its logs that is being read; else NULL */
	uint64_t crash_count;
	const char *first_empty; /* of the files without a crash */
	size_t empty_count;
	enum exit_status status;
	int64_t progress_step; /* when progress was last shown; 0 if it never was */
};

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
static void weigh_crash(struct survey *survey, const struct crash *crash)
{
	vector_each (note, &crash->notes) {
		if (survey->invocation->group)
			remark_once(&survey->remarks, "%s: %s", survey->file, *note);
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
	struct survey *survey = context;
	struct output *output = &survey->invocation->output;
	CLEANUP(report_deinit) struct report report;

	report_init(&report, survey->file, crash, survey->dump);
	if (survey->invocation->group && crash->is_snapshot)
		return true;
	weigh_crash(survey, crash);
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

static bool read_dump(struct survey *survey, struct input *input)
{
	auto_dump struct dump *dump = open_dump(input, survey->resolver);
	auto_crash struct crash crash = { 0 };

	if (!dump || !dump->format->read_crash(dump, survey->invocation->all_tasks, &crash))
		return false;
	take_notes(dump, &crash);
	/* Only the crashed stack counts for a group. */
	while (survey->invocation->group && crash.stacks.count > 1)
		stack_deinit(&crash.stacks.items[--crash.stacks.count]);
	resolve_dump_crash(dump->space, &crash);
	name_objects(dump->space, &crash);
	survey->dump = dump;
	take_crash(survey, &crash);
	survey->dump = NULL;
	return true;
}

/* A crash is told under the file in which it starts, and each line has its number in its own file. */
static bool take_pstore_crash(void *context, struct crash *crash)
{
	struct survey *survey = context;
	struct line_origin origin = origin_of_line(survey->joined, crash->log_line);

	survey->file = origin.file;
	crash->log_line = origin.line;
	vector_each (stack, &crash->stacks)
		vector_each (location, &stack->locations)
			location->log_line = origin_of_line(survey->joined, location->log_line).line;
	if (survey->joined->lacks_part)
		vector_push(&crash->notes, must_copy("one of pstore's parts of this log is missing"));
	return take_crash(survey, crash);
}

static bool read_log_input(struct survey *survey, struct input *input)
{
	struct log_losses losses;

	if (!read_log_crashes(survey->resolver, input, survey->joined ? take_pstore_crash : take_crash, survey,
			      &losses))
		return false;
	if (say_losses(survey->file, &losses))
		worsen(survey, EXIT_SOME_MISSING);
	return true;
}

static void say_trouble(struct survey *survey)
{
	say("%s: %s", survey->file, error_message());
	worsen(survey, EXIT_TROUBLE);
}

static void read_input(struct survey *survey, struct input *input)
{
	uint64_t before = survey->crash_count;

	if (!(input->kind == INPUT_LOG ? read_log_input : read_dump)(survey, input))
		say_trouble(survey);
	else if (survey->crash_count == before && !survey->empty_count++)
		survey->first_empty = survey->file;
}

static void read_pstore(struct survey *survey)
{
	pstore_join(&survey->pstore);
	vector_each (log, &survey->pstore.logs) {
		auto_input struct input input = input_of_text(&log->lines);

		survey->joined = log;
		survey->file = log->origins.items->file;
		read_input(survey, &input);
	}
	survey->joined = NULL;
	pstore_deinit(&survey->pstore);
}

static void read_file(struct survey *survey, const char *path)
{
	bool is_stdin = equal(path, STANDARD_INPUT);
	auto_input struct input input;

	survey->file = is_stdin ? "stdin" : path;

	bool is_open = input_open(&input, is_stdin ? NULL : path);

	if (is_open && (input.kind != INPUT_LOG || !is_pstore_input(&input, path)))
		read_input(survey, &input);
	else if (!is_open || !pstore_add(&survey->pstore, &input, survey->file))
		say_trouble(survey);
}

/* The cursor goes back to the start, so that a message writes over the line. */
static void show_progress(struct survey *survey, size_t done, size_t total)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);

	int64_t step = now.tv_sec * PROGRESS_STEPS_A_SECOND + now.tv_nsec / (1000000000 / PROGRESS_STEPS_A_SECOND);

	if (step != survey->progress_step)
		fprintf(stderr, "\r%zu of %zu files, %zu groups\033[K\r", done, total, survey->groups.list.count);
	survey->progress_step = step;
}

static void read_files(struct survey *survey, const string_list *files)
{
	bool shows_progress = survey->invocation->group && files->count > 1 && isatty(STDERR_FILENO);

	for (size_t i = 0; i < files->count; i++) {
		if (shows_progress)
			show_progress(survey, i, files->count);
		read_file(survey, files->items[i]);
		if (i + 1 == files->count || !is_same_pstore(files->items[i], files->items[i + 1]))
			read_pstore(survey);
	}
	if (shows_progress)
		fputs("\033[K", stderr);
	if (survey->empty_count > 1)
		say("%s and %zu more files: no crash was recognized", survey->first_empty, survey->empty_count - 1);
	else if (survey->empty_count)
		say("%s: no crash was recognized", survey->first_empty);
}

int survey_crashes(struct invocation *invocation, struct resolver *resolver)
{
	struct output *output = &invocation->output;
	struct survey survey = { .invocation = invocation, .resolver = resolver, .remarks.output = &output->buffer };
	CLEANUP(string_list_free) string_list files = { 0 };

	if (!invocation->argument_count)
		vector_push(&files, must_copy(STANDARD_INPUT));
	for (size_t i = 0; i < invocation->argument_count; i++) {
		size_t before = files.count;

		list_files(invocation->arguments[i], &files);
		if (files.count == before)
			say("%s: the directory holds no file", invocation->arguments[i]);
	}
	keep_indexes_cold();
	read_files(&survey, &files);
	put_groups(output, &survey.groups);
	text_flush(&output->buffer);
	groups_deinit(&survey.groups);
	remarks_deinit(&survey.remarks);
	return (int)survey.status;
}
