/* symq: which program it is asked to be, and which job it is asked to do. */
#include <sqlite3.h>

#include "common/installed.h"
#include "common/version.h"
#include "query/cache/loose_file.h"
#include "query/cache/snapshot.h"
#include "query/cli/jobs.h"
#include "query/dropin/dropin.h"
#include "query/input/input.h"
#include "query/main/dump_jobs.h"
#include "query/output/demangle.h"
#include "query/report/own_names.h"
#include "query/report/print_needs.h"
#include "query/report/survey.h"
#include "schema/needs.h"

static int inform(enum information asked, text *buffer)
{
	if (asked == SHOW_SHIM_DIR) {
		auto_free char *expected = beside_program("../libexec/symq");
		auto_free char *folder = realpath(expected, NULL);

		if (!folder) {
			say("%s: %s; the drop-ins are not installed", expected, strerror(errno));
			return EXIT_TROUBLE;
		}
		put_format(buffer, "%s\n", folder);
	} else {
		put(buffer, asked == SHOW_VERSION ? "symq " SYMQ_VERSION "\n" : symq_help);
	}
	text_flush(buffer);
	return EXIT_SUCCESS;
}

/* Says what is wrong on stderr. Deinit the resolver even after a failure. */
static bool open_resolver(const struct invocation *invocation, struct resolver *resolver)
{
	struct resolver_options options = invocation->options;

	options.services = (struct services){ target_of_runtime_file, target_of_local_file, target_of_bytes,
					      target_of_snapshot, demangle };
	options.services.needs_cold_chunks =
		invocation->asks_types || invocation->report || invocation->group || invocation->core;
	options.services.needs_module_types = invocation->core;
	if (resolver_init(resolver, &options))
		return true;
	say("%s", error_message());
	return false;
}

/* Crashes are read without a database too. Says why there is none, in case one was expected. */
static void mention_missing_database(struct resolver *resolver)
{
	if (!resolver->options.choice.objects.count && !targets_database(&resolver->targets))
		say("%s", error_message());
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

/* NULL if the job has none. */
static const char *dump_of(const struct invocation *invocation)
{
	if (invocation->decode && invocation->argument_count && is_dump_file(*invocation->arguments))
		return *invocation->arguments;
	return invocation->core;
}

static int run(struct invocation *invocation)
{
	bool is_survey = invocation->report || invocation->group;

	if (is_survey && !read_own_names()) {
		say("%s", error_message());
		return EXIT_TROUBLE;
	}

	CLEANUP(resolver_deinit) struct resolver resolver;
	const char *dump = dump_of(invocation);

	/* A vmcore's log needs no index, and names the build to add. */
	invocation->options.choice.may_lack_database |= dump && invocation->decode;
	if (!open_resolver(invocation, &resolver))
		return EXIT_TROUBLE;
	mention_missing_database(&resolver);
	if (is_survey)
		return survey_crashes(invocation, &resolver);
	return dump ? run_in_dump(invocation, &resolver, dump) : run_job(invocation, &resolver);
}

int main(int argc, char **argv)
{
	CLEANUP(invocation_deinit) struct invocation invocation = { 0 };

	/* SQLite's locks and statistics would be a tenth of a lookup. */
	sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	if (ends_with(program_invocation_short_name, "addr2line"))
		return addr2line_main(argc, argv);
	if (starts_with(program_invocation_short_name, "llvm-symbolizer"))
		return llvm_symbolizer_main(argc, argv);
	if (argc > 3 && equal(argv[1], NEEDS_OPTION))
		return answer_symdb(argv[2], argv + 3, (size_t)argc - 3);
	if (!parse_options(argc, argv, &invocation))
		return EXIT_TROUBLE;
	/* Each thread of --group has a connection of its own. */
	if (invocation.group)
		sqlite3_config(SQLITE_CONFIG_MULTITHREAD);
	return invocation.information ? inform(invocation.information, &invocation.output.buffer) : run(&invocation);
}
