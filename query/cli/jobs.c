#include "query/cli/jobs.h"

#include "query/cli/ask.h"
#include "query/cli/ask_types.h"
#include "query/cli/search.h"
#include "query/decode/decode.h"

int run_job(struct invocation *invocation, struct resolver *resolver)
{
	struct output *output = &invocation->output;
	char **arguments = invocation->arguments;
	size_t count = invocation->argument_count;

	if (invocation->decode)
		return decode_log(resolver, output, count && !equal(*arguments, "-") ? *arguments : NULL);
	resolver->targets.may_evict = true;
	if (invocation->asks_types)
		return ask_types(resolver, output, arguments, count);
	if (invocation->glob)
		return search_symbols(resolver, output, invocation->glob);
	return count ? ask_arguments(resolver, output, invocation->is_return, arguments, count)
		     : ask_stdin(resolver, output, invocation->is_return);
}
