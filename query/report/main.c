/* symq-crash: symq with the libraries that dumps and reports need. symq runs it with its own arguments. */
#include "query/cli/jobs.h"

int main(int argc, char **argv)
{
	CLEANUP(invocation_deinit) struct invocation invocation = { 0 };

	if (!parse_options(argc, argv, &invocation))
		return EXIT_TROUBLE;

	CLEANUP(resolver_deinit) struct resolver resolver;

	return open_resolver(&invocation, &resolver) ? run_job(&invocation, &resolver) : EXIT_TROUBLE;
}
