/* An input, from its first job to its row in the catalog. */
#include <fcntl.h>
#include <sys/stat.h>

#include "build-db/walk/package.h"
#include "build-db/workers/scheduler.h"
#include "common/files.h"

void say_failure(const char *path, const char *member, const char *reason)
{
	say("%s%s%s: %s", path, *member ? ": " : "", member, reason);
}

static void report_failure(struct run *run, struct input_task *task, const char *member, const char *reason, bool retry)
{
	progress_clear(&run->progress);
	say_failure(task->file->path, member, reason);
	record_failure(run->store, task->file->path, member, reason);
	task->outcome.retry |= retry;
}

void report_job_failure(struct run *run, struct job *job, bool retry)
{
	report_failure(run, job->task, or_empty(job->member), error_message(), retry);
}

static struct job *queue_job(struct run *run, struct input_task *task, enum job_kind kind)
{
	struct job *job = must_allocate(1, sizeof(*job));

	*job = (struct job){ .task = task, .kind = kind };
	task->job_count++;
	vector_push(&run->waiting, job);
	return job;
}

static void count_progress(struct run *run, struct input_task *task, uint64_t position)
{
	if (position <= task->counted_bytes)
		return;
	run->progress.done_bytes += position - task->counted_bytes;
	task->counted_bytes = position;
}

static void remove_dwz_folder(const struct input_task *task)
{
	empty_folder(task->dwz_folder);
	rmdir(task->dwz_folder);
}

void free_task(struct input_task *task)
{
	remove_dwz_folder(task);
	free(task->dwz_folder);
	free(task->outcome.build_id);
	free(task->outcome.debuglink);
	string_list_free(&task->hard_links);
	string_list_free(&task->lacking_dwz);
	string_list_free(&task->dwz_holders);
	vector_free(&task->wanted);
	free(task);
}

/* Returns whether that takes more jobs. */
static bool follow_hard_links(struct run *run, struct input_task *task)
{
	CLEANUP(string_list_free) string_list renamings = { 0 };
	char **links = task->hard_links.items;

	if (!task->hard_links.count)
		return false;
	/* tar has the content with the first name, and cpio with the last. */
	for (size_t direction = 0; direction < 2; direction++)
		for (size_t i = 0; i < task->hard_links.count; i += 2)
			record_hard_link(run->store, task->file->path, links[i + direction], links[i + 1 - direction]);
	string_list_free(&task->hard_links);
	find_earlier_names(run->store, task->file->path, &renamings);
	for (size_t i = 0; i < renamings.count; i += 2) {
		struct job *job = queue_job(run, task, JOB_RENAME);

		job->id = must_copy(renamings.items[i]);
		job->member = must_copy(renamings.items[i + 1]);
	}
	return renamings.count;
}

static void finish_task(struct run *run, struct input_task *task)
{
	if (follow_hard_links(run, task))
		return;
	task->outcome.is_lean = run->options->is_lean;
	finish_input(run->store, task->file, &task->outcome);
	run->skipped += (uint64_t)task->outcome.skipped;
	count_progress(run, task, (uint64_t)task->file->size);
	free_task(task);
}

bool identify_input(const struct found_file *file, enum content *content)
{
	auto_close int descriptor = file->error ? -1 : open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct file_stream stream;
	struct stat status;

	errno = file->error ?: errno;
	if (descriptor < 0 || fstat(descriptor, &status) != 0)
		return fail_errno("cannot open");
	if (!S_ISREG(status.st_mode))
		return fail("not a regular file");
	file_stream_init(&stream, descriptor);
	return identify_content(&stream.stream, file->path, content);
}

void start_task(struct run *run, const struct found_file *file)
{
	struct input_task *task = must_allocate(1, sizeof(*task));
	enum content content;

	task->file = file;
	task->dwz_folder = must_format("%s/dwz-%zu", run->store->scratch, ++run->task_count);
	forget_input(run->store, file->path);
	if (!identify_input(file, &content)) {
		report_failure(run, task, "", error_message(), error_number());
	} else if (content == CONTENT_OTHER && !file->is_named) {
		task->outcome.skipped = 1;
	} else {
		task->kind = content == CONTENT_ELF || content == CONTENT_BOOT_IMAGE ? JOB_INDEX_ELF
			     : content == CONTENT_OTHER                              ? JOB_INDEX_NAMES
										     : JOB_UNPACK;
		task->outcome.is_package = content > CONTENT_COMPRESSED;
		queue_job(run, task, task->kind);
		return;
	}
	finish_task(run, task);
}

static bool has_string(const string_list *list, const char *string)
{
	vector_each (item, list)
		if (equal(*item, string))
			return true;
	return false;
}

/* Returns whether every dwz file that it lacks is now at hand, or known to be in some input. */
static bool locate_dwz_files(struct run *run, struct input_task *task)
{
	bool all = true;

	string_list_free(&task->dwz_holders);
	vector_each (id, &task->lacking_dwz) {
		auto_free char *kept = must_format("%s/%s", task->dwz_folder, *id);
		CLEANUP(string_list_free) string_list holders = { 0 };
		bool found = access(kept, F_OK) == 0;

		find_dwz_holders(run->store, *id, &holders);
		vector_each (holder, &holders)
			if (!found && (found = access(*holder, R_OK) == 0) && !has_string(&task->dwz_holders, *holder))
				vector_push(&task->dwz_holders, must_copy(*holder));
		all = all && found;
	}
	return all;
}

void start_second_pass(struct run *run, struct input_task *task)
{
	locate_dwz_files(run, task);
	task->is_second = true;
	vector_sort_by_key(&task->wanted);
	queue_job(run, task, task->kind);
}

void end_job(struct run *run, struct job *job, bool is_cut_off)
{
	struct input_task *task = job->task;

	if (job->spool)
		unlink(job->spool);
	free(job->spool);
	free(job->member);
	free(job->id);
	free(job);
	if (--task->job_count)
		return;
	if (is_cut_off) {
		free_task(task);
	} else if (!task->lacking_dwz.count || task->is_second) {
		finish_task(run, task);
	} else if (locate_dwz_files(run, task)) {
		start_second_pass(run, task);
	} else {
		remove_dwz_folder(task);
		vector_push(&run->put_off, task);
	}
}

static uint64_t number_in(const char *field)
{
	return strtoull(field, NULL, 10);
}

static void take_member(struct run *run, struct job *unpacker, const char *const *fields)
{
	struct input_task *task = unpacker->task;
	struct job *job = queue_job(run, task, JOB_INDEX_ELF);

	job->member = must_copy(fields[0]);
	job->number = number_in(fields[1]);
	job->spool = must_copy(fields[2]);
	job->size = number_in(fields[3]);
	snprintf(job->package.name, PACKAGE_FIELD_SIZE, "%s", fields[4]);
	snprintf(job->package.version, PACKAGE_FIELD_SIZE, "%s", fields[5]);
	snprintf(job->package.arch, PACKAGE_FIELD_SIZE, "%s", fields[6]);
	task->waiting_members++;
	task->waiting_bytes += job->size;
	unpacker->awaits_answer = true;
}

static const char *or_null(const char *string)
{
	return *string ? string : NULL;
}

struct source_record source_of_job(const struct job *job)
{
	const struct found_file *input = job->task->file;

	return (struct source_record){ .path = input->path,
				       .member = or_empty(job->member),
				       .package = or_null(job->package.name),
				       .version = or_null(job->package.version),
				       .package_arch = or_null(job->package.arch),
				       .size = job->member ? (int64_t)job->size : input->size,
				       .mtime = input->mtime };
}

static void keep_index(struct run *run, const struct job *job)
{
	struct source_record source = source_of_job(job);

	keep_earlier_reading(run->store, job->id, &source);
}

static void take_index(struct run *run, struct job *job, const char *file, const char *debug_file)
{
	struct source_record source = source_of_job(job);

	source.debug_file = or_null(debug_file);
	if (!record_draft_index(run->store, file)) {
		report_job_failure(run, job, true);
	} else if (job->kind != JOB_RENAME) {
		record_source(run->store, job->id, &source);
		run->progress.files++;
	}
}

static void take_stripped(struct input_outcome *outcome, const char *const *fields)
{
	free(outcome->build_id);
	free(outcome->debuglink);
	outcome->build_id = must_copy(fields[0]);
	outcome->debuglink = *fields[1] ? must_copy(fields[1]) : NULL;
	outcome->debug_stamp = number_in(fields[2]);
}

void handle_message(struct run *run, struct job *job, const struct message *message)
{
	struct input_task *task = job->task;
	const char *const *fields = message->fields;

	switch (message->type) {
	case MESSAGE_MEMBER:
		take_member(run, job, fields);
		break;
	case MESSAGE_HARD_LINK:
		vector_push(&task->hard_links, must_copy(fields[0]));
		vector_push(&task->hard_links, must_copy(fields[1]));
		break;
	case MESSAGE_PROGRESS:
		count_progress(run, task, number_in(fields[0]));
		break;
	case MESSAGE_DIGEST:
		task->outcome.digest = number_in(fields[0]);
		break;
	case MESSAGE_STRIPPED:
		take_stripped(&task->outcome, fields);
		break;
	case MESSAGE_LACKS_DWZ:
		if (!has_string(&task->lacking_dwz, fields[0]))
			vector_push(&task->lacking_dwz, must_copy(fields[0]));
		vector_push(&task->wanted, job->number);
		break;
	case MESSAGE_CLAIM:
		job->id = job->id ?: must_copy(fields[0]);
		job->has_claimed = job->awaits_answer = true;
		break;
	case MESSAGE_DAMAGED:
		note_lost_index(run->store, job->id);
		break;
	case MESSAGE_INDEXED:
		take_index(run, job, fields[0], fields[1]);
		break;
	case MESSAGE_KEPT:
		keep_index(run, job);
		break;
	case MESSAGE_DWZ:
		record_dwz(run->store, fields[0], task->file->path);
		task->outcome.skipped++;
		break;
	case MESSAGE_SKIPPED:
		task->outcome.skipped += (int64_t)number_in(fields[0]);
		break;
	default:
		report_failure(run, task, fields[0], fields[1], *fields[2]);
	}
}
