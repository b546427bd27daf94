/* symq: which program it is asked to be, and which job it is asked to do. */
#include <sqlite3.h>

#include "common/installed.h"
#include "common/version.h"
#include "query/cli/jobs.h"
#include "query/dropin/dropin.h"
#include "query/input/input.h"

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

static bool needs_crash_program(const struct invocation *invocation)
{
	return invocation->report || invocation->group || invocation->core ||
	       (invocation->decode && invocation->argument_count && is_dump_file(*invocation->arguments));
}

/* Loading the libraries that dumps need would double the time of a lookup, so another program links them. */
static int become_crash_program(char **argv)
{
	auto_free char *program = beside_program(CRASH_PROGRAM);

	execv(program, argv);
	say("cannot run %s: %s; symq is not wholly installed", program, strerror(errno));
	return EXIT_TROUBLE;
}

static int run(struct invocation *invocation)
{
	CLEANUP(resolver_deinit) struct resolver resolver;

	if (!open_resolver(invocation, &resolver))
		return EXIT_TROUBLE;
	mention_missing_database(&resolver);
	return run_job(invocation, &resolver);
}

int main(int argc, char **argv)
{
	CLEANUP(invocation_deinit) struct invocation invocation = { 0 };

	/* symq has one thread, and SQLite's locks and statistics would be a tenth of a lookup. */
	sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	if (ends_with(program_invocation_short_name, "addr2line"))
		return addr2line_main(argc, argv);
	if (starts_with(program_invocation_short_name, "llvm-symbolizer"))
		return llvm_symbolizer_main(argc, argv);
	if (!parse_options(argc, argv, &invocation))
		return EXIT_TROUBLE;
	if (invocation.information)
		return inform(invocation.information, &invocation.output.buffer);
	return needs_crash_program(&invocation) ? become_crash_program(argv) : run(&invocation);
}
