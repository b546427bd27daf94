/*
 * Starts jobs, and answers them. Up to `jobs` processes index while as many unpack; an unpacker waits
 * whenever its members do, which bounds the temporary space.
 */
#include "build-db/workers/scheduler.h"

#include <poll.h>
#include <sys/signalfd.h>

#include "build-db/catalog/kernels.h"
#include "build-db/catalog/objects.h"
#include "build-db/catalog/publish.h"

#define MAX_WAITING_BYTES (256U << 20)
#define WAITING_MEMBERS_PER_JOB 8
#define MIN_PUBLISH_INTERVAL 5.0
/* Publishing takes at most this share of the time, however large the catalog grows. */
#define PUBLISH_TIME_SHARE 0.02
#define POLL_MILLISECONDS 100
#define FILES_PER_TURN 256

static bool has_room_for(const struct run *run, enum job_kind kind)
{
	unsigned alike = 0;

	vector_each (job, &run->running)
		alike += ((*job)->kind == JOB_UNPACK) == (kind == JOB_UNPACK);
	return alike < run->options->jobs;
}

/* A package gets threads by its share of the work left, so that all unpackers together have about one a core. */
static unsigned decompression_threads(const struct run *run, const struct input_task *task)
{
	uint64_t size = (uint64_t)task->file->size;
	uint64_t left = max_u64(run->progress.total_bytes - run->progress.done_bytes, size);

	return (unsigned)min_u64(size * run->options->jobs / max_u64(left, 1) + 1, run->options->jobs);
}

static struct job_order order_for(const struct run *run, const struct job *job)
{
	const struct input_task *task = job->task;

	return (struct job_order){ .kind = job->kind,
				   .store = run->store,
				   .options = run->options,
				   .walk = run->walk,
				   .file = task->file,
				   .member = job->member,
				   .spool = job->spool,
				   .id = job->id,
				   .decompression_threads = decompression_threads(run, task),
				   .dwz_folder = task->dwz_folder,
				   .is_second_pass = task->is_second,
				   .dwz_holders = &task->dwz_holders,
				   .wanted = &task->wanted };
}

static void start_job(struct run *run, struct job *job)
{
	struct input_task *task = job->task;

	if (job->spool) {
		task->waiting_members--;
		task->waiting_bytes -= job->size;
	}
	if (!process_start(&job->process)) {
		report_job_failure(run, job, true);
		end_job(run, job, false);
	} else if (job->process.pid) {
		vector_push(&run->running, job);
	} else {
		struct job_order order = order_for(run, job);

		run_job(&order, job->process.channel);
		process_exit();
	}
}

static struct job *take_job(job_list *list, size_t position)
{
	struct job *job = list->items[position];

	memmove(list->items + position, list->items + position + 1, (--list->count - position) * sizeof(struct job *));
	return job;
}

static void start_waiting_jobs(struct run *run)
{
	for (size_t i = 0; i < run->waiting.count;)
		if (has_room_for(run, run->waiting.items[i]->kind))
			start_job(run, take_job(&run->waiting, i));
		else
			i++;
}

static bool has_first_passes(const struct run *run)
{
	vector_each (job, &run->running)
		if (!(*job)->task->is_second)
			return true;
	return run->waiting.count;
}

static void start_jobs(struct run *run)
{
	start_waiting_jobs(run);
	for (int turn = 0; !run->waiting.count && run->next_file < run->files.count && turn < FILES_PER_TURN; turn++) {
		start_task(run, run->files.items[run->next_file++]);
		start_waiting_jobs(run);
	}
	if (run->next_file < run->files.count || has_first_passes(run))
		return;
	while (run->put_off.count && !run->waiting.count) {
		start_second_pass(run, run->put_off.items[--run->put_off.count]);
		start_waiting_jobs(run);
	}
}

static bool may_go_on(const struct run *run, const struct job *job)
{
	if (!job->has_claimed)
		return job->task->waiting_members < (size_t)WAITING_MEMBERS_PER_JOB * run->options->jobs &&
		       job->task->waiting_bytes < MAX_WAITING_BYTES;
	vector_each (other, &run->running)
		if ((*other)->has_claimed && !(*other)->awaits_answer && equal((*other)->id, job->id))
			return false;
	return true;
}

static void answer_job(struct run *run, struct job *job)
{
	auto_free char *file = job->has_claimed ? object_file(run->store, job->id) : NULL;
	struct source_record source = source_of_job(job);
	enum earlier_reading earlier =
		file && job->kind != JOB_RENAME ? find_earlier_reading(run->store, job->id, &source) : NEVER_READ;

	send_message(job->process.channel, MESSAGE_ANSWER, file, digits_of(earlier).text);
	job->awaits_answer = false;
}

static void answer_jobs(struct run *run)
{
	vector_each (job, &run->running)
		if ((*job)->awaits_answer && may_go_on(run, *job))
			answer_job(run, *job);
}

static void hear_from(struct run *run, size_t position)
{
	struct job *job = run->running.items[position];
	struct message message;

	if (receive_message(job->process.channel, &message)) {
		handle_message(run, job, &message);
		return;
	}
	if (!process_finish(&job->process))
		report_job_failure(run, job, false);
	end_job(run, take_job(&run->running, position), false);
}

/* Returns the signal that came, or 0. */
static int wait_for_news(struct run *run, int signals)
{
	size_t count = run->running.count;
	auto_free struct pollfd *channels = must_allocate(count + 1, sizeof(*channels));
	struct signalfd_siginfo signal;

	for (size_t i = 0; i <= count; i++)
		channels[i] = (struct pollfd){ .fd = i < count ? run->running.items[i]->process.channel : signals,
					       .events = POLLIN };
	poll(channels, count + 1,
	     count && (run->waiting.count || run->next_file == run->files.count) ? POLL_MILLISECONDS : 0);
	if (channels[count].revents && read(signals, &signal, sizeof(signal)) > 0)
		return (int)signal.ssi_signo;
	while (count--)
		if (channels[count].revents)
			hear_from(run, count);
	return 0;
}

static void cut_off(struct run *run)
{
	vector_each (job, &run->running) {
		process_kill(&(*job)->process);
		end_job(run, *job, true);
	}
	vector_each (job, &run->waiting)
		end_job(run, *job, true);
	vector_each (task, &run->put_off)
		free_task(*task);
	vector_free(&run->running);
	vector_free(&run->waiting);
	vector_free(&run->put_off);
	progress_clear(&run->progress);
}

static bool publish_if_due(struct run *run, double *due)
{
	double start = seconds_now();

	if (start < *due)
		return true;
	link_kernels(run->store, LINK_SO_FAR);
	if (!publish_progress(run->store))
		return false;

	double pause = (seconds_now() - start) / PUBLISH_TIME_SHARE;

	*due = seconds_now() + (pause > MIN_PUBLISH_INTERVAL ? pause : MIN_PUBLISH_INTERVAL);
	return true;
}

int schedule(struct run *run, int signals)
{
	double due = seconds_now() + MIN_PUBLISH_INTERVAL;
	int stop = 0;

	while (!stop &&
	       (run->next_file < run->files.count || run->waiting.count || run->running.count || run->put_off.count)) {
		start_jobs(run);
		answer_jobs(run);
		progress_show(&run->progress);
		stop = publish_if_due(run, &due) ? wait_for_news(run, signals) : -1;
	}
	cut_off(run);
	return stop;
}
