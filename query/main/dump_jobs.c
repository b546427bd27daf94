#include "query/main/dump_jobs.h"

#include "query/decode/decode.h"
#include "query/print/print.h"
#include "query/report/formats.h"
#include "query/resolve/dump_builds.h"

static int fail_on(const char *path)
{
	say("%s: %s", path, error_message());
	return EXIT_TROUBLE;
}

/* What can be read of a damaged log is decoded before the damage is said. */
static int decode_dump(struct invocation *invocation, struct resolver *resolver, struct dump *dump, const char *path)
{
	auto_text text log = { 0 };

	if (!dump->format->read_log) {
		error_set(0, "a core of a process holds no log; --report gives its stacks");
		return fail_on(path);
	}

	auto_free char *damage = dump->format->read_log(dump, &log) ? NULL : must_copy(error_message());
	bool has_log = log.count;
	auto_input struct input input = input_of_text(&log);

	input.dump_space = dump->space;

	int status = has_log ? decode_input(resolver, &invocation->output, &input, path) : EXIT_ALL_FOUND;

	if (!damage)
		return status;
	say("%s: %s", path, damage);
	return has_log ? (int)max_u64((uint64_t)status, EXIT_SOME_MISSING) : EXIT_TROUBLE;
}

int run_in_dump(struct invocation *invocation, struct resolver *resolver, const char *path)
{
	auto_input struct input input;
	auto_dump struct dump *dump = input_open(&input, path) ? open_dump(&input, resolver) : NULL;

	if (!dump)
		return fail_on(path);
	if (!invocation->decode)
		resolver_enter_dump(resolver, dump->space);

	int status = invocation->decode   ? decode_dump(invocation, resolver, dump, path)
		     : invocation->prints ? print_expressions(dump, &invocation->output, invocation->arguments,
							      invocation->argument_count)
					  : run_job(invocation, resolver);

	vector_each (note, &dump->notes)
		say("%s: %s", path, *note);
	if (status == EXIT_ALL_FOUND && invocation->decode && dump->notes.count)
		return EXIT_SOME_MISSING;
	return status;
}
