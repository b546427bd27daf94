#include "query/cli/jobs.h"

#include "query/cache/loose_file.h"
#include "query/cli/ask.h"
#include "query/decode/decode.h"

bool open_resolver(const struct invocation *invocation, struct resolver *resolver)
{
	if (resolver_init(resolver, invocation->folder, target_of_runtime_file, invocation->object, invocation->kernel,
			  &invocation->space))
		return true;
	say("%s", error_message());
	return false;
}

int run_job(struct invocation *invocation, struct resolver *resolver)
{
	struct output *output = &invocation->output;
	char **arguments = invocation->arguments;
	size_t count = invocation->argument_count;

	if (invocation->decode)
		return decode_log(resolver, output, count && !equal(*arguments, "-") ? *arguments : NULL);
	if (invocation->glob)
		return ask_glob(resolver, output, invocation->glob);
	return count ? ask_arguments(resolver, output, invocation->is_return, arguments, count)
		     : ask_stdin(resolver, output, invocation->is_return);
}
