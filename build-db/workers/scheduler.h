/* One run of `symdb add`: inputs become jobs, and what the jobs say goes into the catalog. */
#pragma once

#include "build-db/catalog/inputs.h"
#include "build-db/catalog/objects.h"
#include "build-db/walk/package.h"
#include "build-db/workers/job.h"
#include "build-db/workers/process.h"
#include "build-db/workers/progress.h"

/* An input that is being read. */
struct input_task {
	const struct found_file *file;
	enum job_kind kind;
	struct input_outcome outcome;
	char *dwz_folder;
	size_t job_count; /* waiting or running */
	size_t waiting_members;
	uint64_t waiting_bytes, counted_bytes;
	string_list hard_links; /* in pairs; empty once they are recorded */
	/* For a second pass. */
	bool is_second;
	string_list lacking_dwz, dwz_holders;
	member_numbers wanted;
};

struct job {
	struct input_task *task;
	enum job_kind kind;
	char *member, *spool; /* NULL unless it indexes a member */
	uint64_t number, size;
	struct package_info package;
	struct process process;
	char *id; /* of its object, once known */
	bool has_claimed;
	bool awaits_answer;
};

typedef VECTOR(struct job *) job_list;

struct run {
	struct store *store;
	const struct add_options *options;
	const struct walk *walk;
	VECTOR(const struct found_file *) files; /* to be read */
	size_t next_file, task_count;
	job_list waiting, running;
	VECTOR(struct input_task *) put_off; /* until a later input has had its chance to bring a dwz file */
	struct progress progress;
	uint64_t skipped;
};

/* Reads the run's files. Returns the signal that stopped it, 0 when done, or -1 if the catalog cannot be written. */
int schedule(struct run *run, int signals);

/* In input_task.c: what happens to an input. */

bool identify_input(const struct found_file *file, enum content *content);
/* Queues its first job, if it needs one. */
void start_task(struct run *run, const struct found_file *file);
void start_second_pass(struct run *run, struct input_task *task);
struct source_record source_of_job(const struct job *job);
void handle_message(struct run *run, struct job *job, const struct message *message);
/* With the current error. */
void report_job_failure(struct run *run, struct job *job, bool retry);
/* Frees the job, and finishes its input if it was the last. `is_cut_off` leaves the input to be read again. */
void end_job(struct run *run, struct job *job, bool is_cut_off);
void free_task(struct input_task *task);
void say_failure(const char *path, const char *member, const char *reason);
