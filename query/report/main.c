/* symq-crash: symq with the libraries that dumps and reports need. symq runs it with its own arguments. */
#include <sqlite3.h>

#include "query/cli/jobs.h"
#include "query/decode/decode.h"
#include "query/print/print.h"
#include "query/report/formats.h"
#include "query/report/own_names.h"
#include "query/report/print_needs.h"
#include "query/report/survey.h"
#include "query/resolve/dump_builds.h"
#include "schema/needs.h"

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

/* --core, and --decode of a dump. */
static int run_in_dump(struct invocation *invocation, struct resolver *resolver, const char *path)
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

static int answer_symdb(const char *database, char **paths, size_t count)
{
	struct invocation invocation = { .options = { database, { .only_pins = true, .may_lack_database = true } } };
	CLEANUP(resolver_deinit) struct resolver resolver;

	if (!open_resolver(&invocation, &resolver))
		return EXIT_TROUBLE;
	print_needs(&resolver, paths, count);
	return EXIT_ALL_FOUND;
}

int main(int argc, char **argv)
{
	CLEANUP(invocation_deinit) struct invocation invocation = { 0 };

	/* Its counters have one lock, on which the threads of --group would wait. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	if (argc > 3 && equal(argv[1], NEEDS_OPTION))
		return answer_symdb(argv[2], argv + 3, (size_t)argc - 3);
	if (!parse_options(argc, argv, &invocation))
		return EXIT_TROUBLE;

	if ((invocation.report || invocation.group) && !read_own_names()) {
		say("%s", error_message());
		return EXIT_TROUBLE;
	}

	CLEANUP(resolver_deinit) struct resolver resolver;
	const char *dump = invocation.decode && invocation.argument_count ? *invocation.arguments : invocation.core;

	/* A vmcore's log needs no index, and names the build to add. */
	invocation.options.choice.may_lack_database = invocation.decode;
	if (!open_resolver(&invocation, &resolver))
		return EXIT_TROUBLE;
	mention_missing_database(&resolver);
	if (invocation.report || invocation.group)
		return survey_crashes(&invocation, &resolver);
	return dump ? run_in_dump(&invocation, &resolver, dump) : run_job(&invocation, &resolver);
}
