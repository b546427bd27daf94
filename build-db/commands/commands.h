/* The commands of symdb. Each returns the exit status. */
#pragma once

#include "build-db/catalog/runs.h"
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
	struct add_options add;
	string_list excluded; /* globs */
	const char *destination;
	bool json, kernels, failures, dry_run;
	int64_t keep_days; /* -1 if not given */
};

int add_files(const struct invocation *invocation, struct store *store);
int index_command(const struct invocation *invocation);
int list_command(const struct invocation *invocation);
int verify_command(const struct invocation *invocation);
int remove_command(const struct invocation *invocation);
int prune_command(const struct invocation *invocation);
int merge_command(const struct invocation *invocation);
int export_command(const struct invocation *invocation);
int rebuild_command(const struct invocation *invocation);

/* Says the current error, and returns EXIT_CANNOT_RUN. */
int cannot_run(void);
void count_failure(struct tally *tally, const char *message);
/* Returns the exit status that goes with it. */
int print_tally(const struct tally *tally, bool json);
/* Selects what each argument means. Returns how many failed, and has said why. */
uint64_t select_arguments(const struct invocation *invocation, struct store *store,
			  bool (*select)(struct store *store, const char *word));
