/* What a child process does: unpack one package, or write one index. */
#pragma once

#include "build-db/catalog/store.h"
#include "build-db/walk/paths.h"
#include "build-db/workers/time_limit.h"

struct add_options {
	unsigned jobs;
	unsigned time_limit; /* in seconds for one file; 0 for one that grows with its size */
	bool force, is_lean;
	const char *release; /* of a list of names */
};

enum job_kind {
	JOB_UNPACK,
	JOB_INDEX_ELF,
	JOB_INDEX_NAMES,
	JOB_RENAME, /* after a hard link, as reading the file under that name would */
};

typedef VECTOR(uint64_t) member_numbers;

struct job_order {
	enum job_kind kind;
	const struct store *store;
	const struct add_options *options;
	const struct walk *walk;
	const struct found_file *file;
	const char *member, *spool; /* NULL unless it indexes a member */
	const char *id;             /* of the object to rename */
	unsigned decompression_threads;
	const char *dwz_folder;
	/* A file that lacked a dwz file is read a second time, once that has turned up or cannot. */
	bool is_second_pass;
	const string_list *dwz_holders; /* to fetch from first */
	const member_numbers *wanted;   /* in order */
};

void run_job(const struct job_order *order, int channel);

/* Its parts. */
void run_unpack_job(const struct job_order *order, int channel);
void run_index_job(const struct job_order *order, int channel);
void run_rename_job(const struct job_order *order, int channel);
/* Puts the dwz files that the holders have into the order's folder. */
void fetch_dwz_files(const struct job_order *order);
