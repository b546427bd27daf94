#include "query/cli/jobs.h"

#include "query/cache/loose_file.h"
#include "query/cache/snapshot.h"
#include "query/cli/ask.h"
#include "query/cli/ask_types.h"
#include "query/cli/search.h"
#include "query/decode/decode.h"
#include "query/output/demangle.h"

bool open_resolver(const struct invocation *invocation, struct resolver *resolver)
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

void mention_missing_database(struct resolver *resolver)
{
	if (!resolver->options.choice.objects.count && !targets_database(&resolver->targets))
		say("%s", error_message());
}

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
