/* The commands of symdb. Each returns the exit status. */
#pragma once

#include "build-db/workers/job.h"

enum exit_status {
	EXIT_DONE,
	EXIT_SOME_FAILED,
	EXIT_CANNOT_RUN
};

struct invocation {
	const char *folder;
	char **arguments;
	size_t argument_count;
	struct add_options add; /* its `json` serves every command */
	bool kernels, failures, dry_run;
	int64_t keep_days; /* -1 if not given */
};

int add_command(const struct invocation *invocation);
int index_command(const struct invocation *invocation);
int list_command(const struct invocation *invocation);
int verify_command(const struct invocation *invocation);
int remove_command(const struct invocation *invocation);
int prune_command(const struct invocation *invocation);
int merge_command(const struct invocation *invocation);
int rebuild_command(const struct invocation *invocation);

/* Says the current error, and returns EXIT_CANNOT_RUN. */
int cannot_run(void);

struct tally {
	uint64_t added, updated, unchanged, skipped, failed;
};

/* Fills in the counts of objects, from those that the store has touched. */
void count_objects(struct store *store, struct tally *tally);
/* Returns the exit status that goes with it. */
int print_tally(const struct tally *tally, bool json);
