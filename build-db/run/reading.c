/* An input, from its first job to its row in the catalog. */
#include <fcntl.h>
#include <sys/stat.h>

#include "build-db/catalog/objects.h"
#include "build-db/run/scheduler.h"
#include "build-db/walk/package.h"
#include "common/files.h"

void say_failure(const char *path, const char *member, const char *reason)
{
	say("%s%s%s: %s", path, *member ? ": " : "", member, reason);
}

static void report_failure(struct run *run, struct reading *reading, const char *member, const char *reason, bool retry)
{
	progress_clear(&run->progress);
	say_failure(reading->file->path, member, reason);
	record_failure(run->store, reading->file->path, member, reason);
	reading->outcome.retry |= retry;
}

void report_job_failure(struct run *run, struct job *job, bool retry)
{
	report_failure(run, job->reading, or_empty(job->member), error_message(), retry);
}

static struct job *queue_job(struct run *run, struct reading *reading, enum job_kind kind)
{
	struct job *job = must_allocate(1, sizeof(*job));

	*job = (struct job){ .reading = reading, .kind = kind };
	reading->job_count++;
	vector_push(&run->waiting, job);
	return job;
}

static void count_progress(struct run *run, struct reading *reading, uint64_t position)
{
	if (position <= reading->counted_bytes)
		return;
	run->progress.done_bytes += position - reading->counted_bytes;
	reading->counted_bytes = position;
}

static void remove_dwz_folder(const struct reading *reading)
{
	empty_folder(reading->dwz_folder);
	rmdir(reading->dwz_folder);
}

void free_reading(struct reading *reading)
{
	remove_dwz_folder(reading);
	free(reading->dwz_folder);
	free(reading->outcome.build_id);
	free(reading->outcome.debuglink);
	string_list_free(&reading->hard_links);
	string_list_free(&reading->lacking_dwz);
	string_list_free(&reading->dwz_holders);
	vector_free(&reading->wanted);
	free(reading);
}

/* Returns whether that takes more jobs. */
static bool follow_hard_links(struct run *run, struct reading *reading)
{
	CLEANUP(string_list_free) string_list renamings = { 0 };
	char **links = reading->hard_links.items;

	if (!reading->hard_links.count)
		return false;
	/* tar has the content with the first name, and cpio with the last. */
	for (size_t direction = 0; direction < 2; direction++)
		for (size_t i = 0; i < reading->hard_links.count; i += 2)
			record_hard_link(run->store, reading->file->path, links[i + direction],
					 links[i + 1 - direction]);
	string_list_free(&reading->hard_links);
	find_earlier_names(run->store, reading->file->path, &renamings);
	for (size_t i = 0; i < renamings.count; i += 2) {
		struct job *job = queue_job(run, reading, JOB_RENAME);

		job->id = must_copy(renamings.items[i]);
		job->member = must_copy(renamings.items[i + 1]);
	}
	return renamings.count;
}

static void finish_reading(struct run *run, struct reading *reading)
{
	if (follow_hard_links(run, reading))
		return;
	finish_input(run->store, reading->file, &reading->outcome);
	run->skipped += (uint64_t)reading->outcome.skipped;
	count_progress(run, reading, (uint64_t)reading->file->size);
	free_reading(reading);
}

static bool identify_file(const struct found_file *file, enum content *content)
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

void start_reading(struct run *run, const struct found_file *file)
{
	struct reading *reading = must_allocate(1, sizeof(*reading));
	enum content content;

	reading->file = file;
	reading->dwz_folder = must_format("%s/dwz-%zu", run->store->scratch, ++run->reading_count);
	forget_input(run->store, file->path);
	if (!identify_file(file, &content)) {
		report_failure(run, reading, "", error_message(), error_number());
	} else if (content == CONTENT_OTHER && !file->is_named) {
		reading->outcome.skipped = 1;
	} else {
		reading->kind = content == CONTENT_ELF     ? JOB_INDEX_ELF
				: content == CONTENT_OTHER ? JOB_INDEX_NAMES
							   : JOB_UNPACK;
		reading->outcome.is_package = content > CONTENT_COMPRESSED;
		queue_job(run, reading, reading->kind);
		return;
	}
	finish_reading(run, reading);
}

static bool has_string(const string_list *list, const char *string)
{
	vector_each (item, list)
		if (equal(*item, string))
			return true;
	return false;
}

/* Returns whether every dwz file that it lacks is now at hand, or known to be in some input. */
static bool locate_dwz_files(struct run *run, struct reading *reading)
{
	bool all = true;

	string_list_free(&reading->dwz_holders);
	vector_each (id, &reading->lacking_dwz) {
		auto_free char *kept = must_format("%s/%s", reading->dwz_folder, *id);
		CLEANUP(string_list_free) string_list holders = { 0 };
		bool found = access(kept, F_OK) == 0;

		find_dwz_holders(run->store, *id, &holders);
		vector_each (holder, &holders)
			if (!found && (found = access(*holder, R_OK) == 0) &&
			    !has_string(&reading->dwz_holders, *holder))
				vector_push(&reading->dwz_holders, must_copy(*holder));
		all = all && found;
	}
	return all;
}

void start_second_reading(struct run *run, struct reading *reading)
{
	locate_dwz_files(run, reading);
	reading->is_second = true;
	vector_sort_by_key(&reading->wanted);
	queue_job(run, reading, reading->kind);
}

void end_job(struct run *run, struct job *job, bool is_cut_off)
{
	struct reading *reading = job->reading;

	if (job->spool)
		unlink(job->spool);
	free(job->spool);
	free(job->member);
	free(job->id);
	free(job);
	if (--reading->job_count)
		return;
	if (is_cut_off) {
		free_reading(reading);
	} else if (!reading->lacking_dwz.count || reading->is_second) {
		finish_reading(run, reading);
	} else if (locate_dwz_files(run, reading)) {
		start_second_reading(run, reading);
	} else {
		remove_dwz_folder(reading);
		vector_push(&run->put_off, reading);
	}
}

static uint64_t number_in(const char *field)
{
	return strtoull(field, NULL, 10);
}

static void take_member(struct run *run, struct job *unpacker, const char *const *fields)
{
	struct reading *reading = unpacker->reading;
	struct job *job = queue_job(run, reading, JOB_INDEX_ELF);

	job->member = must_copy(fields[0]);
	job->number = number_in(fields[1]);
	job->spool = must_copy(fields[2]);
	job->size = number_in(fields[3]);
	snprintf(job->package.name, PACKAGE_FIELD_SIZE, "%s", fields[4]);
	snprintf(job->package.version, PACKAGE_FIELD_SIZE, "%s", fields[5]);
	snprintf(job->package.arch, PACKAGE_FIELD_SIZE, "%s", fields[6]);
	reading->waiting_members++;
	reading->waiting_bytes += job->size;
	unpacker->awaits_answer = true;
}

static const char *or_null(const char *string)
{
	return *string ? string : NULL;
}

static void take_index(struct run *run, struct job *job, const char *file, const char *debug_file)
{
	const struct found_file *input = job->reading->file;
	struct source_record source = { .path = input->path,
					.member = or_empty(job->member),
					.package = or_null(job->package.name),
					.version = or_null(job->package.version),
					.package_arch = or_null(job->package.arch),
					.debug_file = or_null(debug_file),
					.size = job->member ? (int64_t)job->size : input->size,
					.mtime = input->mtime };

	if (!record_object(run->store, file)) {
		report_job_failure(run, job, true);
		run->store->has_litter = true;
	} else if (job->kind != JOB_RENAME) {
		record_source(run->store, job->id, &source);
		run->progress.objects++;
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
	struct reading *reading = job->reading;
	const char *const *fields = message->fields;

	switch (message->type) {
	case MESSAGE_MEMBER:
		take_member(run, job, fields);
		break;
	case MESSAGE_HARD_LINK:
		vector_push(&reading->hard_links, must_copy(fields[0]));
		vector_push(&reading->hard_links, must_copy(fields[1]));
		break;
	case MESSAGE_PROGRESS:
		count_progress(run, reading, number_in(fields[0]));
		break;
	case MESSAGE_STRIPPED:
		take_stripped(&reading->outcome, fields);
		break;
	case MESSAGE_LACKS_DWZ:
		if (!has_string(&reading->lacking_dwz, fields[0]))
			vector_push(&reading->lacking_dwz, must_copy(fields[0]));
		vector_push(&reading->wanted, job->number);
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
	case MESSAGE_DWZ:
		record_dwz(run->store, fields[0], reading->file->path);
		reading->outcome.skipped++;
		break;
	case MESSAGE_SKIPPED:
		reading->outcome.skipped += (int64_t)number_in(fields[0]);
		break;
	default:
		report_failure(run, reading, fields[0], fields[1], *fields[2]);
	}
}
