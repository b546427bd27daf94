/* Text as a crash log and as queries, against the database in $SYMQ_DB. */
#include "query/cli/ask.h"
#include "query/decode/decode.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = as_file(data, size);
	/* The length picks the options, so that a seed is plain text. */
	struct output output = { .json = size & 1, .demangle = true };
	struct resolver_options options = { .choice.kernel = size & 2 ? FUZZ_RELEASE : NULL };
	CLEANUP(resolver_deinit) struct resolver resolver;

	must_hold(resolver_init(&resolver, &options));
	decode_log(&resolver, &output, path);
	must_hold(freopen(path, "r", stdin));
	resolver.options.explain = size & 4;
	ask_stdin(&resolver, &output, size & 8);
	text_free(&output.buffer);
	return 0;
}
