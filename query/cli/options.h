/* symq's command line. */
#pragma once

#include "query/output/output.h"
#include "query/resolve/resolve.h"

enum information {
	SHOW_NOTHING,
	SHOW_HELP,
	SHOW_VERSION,
	SHOW_SHIM_DIR
};

struct invocation {
	const char *glob, *core;
	struct resolver_options options;
	struct output output;
	bool is_return, no_demangle, all_tasks;
	bool asks_types, prints, decode, report, group;
	enum information information; /* asked for in place of any job */
	char **arguments;
	size_t argument_count;
};

extern const char symq_help[];

/* Fills a zeroed invocation. Says what is wrong on stderr. */
bool parse_options(int argc, char **argv, struct invocation *invocation);
void invocation_deinit(struct invocation *invocation);
