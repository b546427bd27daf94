/* Text as a crash log and as queries, against the database in $SYMQ_DB. */
#include "query/cli/ask.h"
#include "query/decode/decode.h"
#include "query/log/log_crashes.h"
#include "tests/fuzz/harness.h"

static bool check_crash(void *context, struct crash *crash)
{
	(void)context;
	must_hold(crash->title || crash->stacks.count);
	must_hold(!crash->code.size || crash->code.fault < crash->code.size);
	vector_each (stack, &crash->stacks) {
		must_hold(stack->locations.count && (stack->is_complete || stack->note));
		vector_each (frame, &stack->locations)
			must_hold(frame->text && frame->resolution);
	}
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = as_file(data, size);
	/* The length picks the options, so that a seed is plain text. */
	struct output output = { .json = size & 1, .demangle = true };
	struct resolver_options options = { .choice.kernel = size & 2 ? FUZZ_RELEASE : NULL };
	CLEANUP(resolver_deinit) struct resolver resolver;
	auto_input struct input input = { .descriptor = -1 };

	must_hold(resolver_init(&resolver, &options));
	decode_log(&resolver, &output, path);
	if (input_open(&input, path) && input.kind == INPUT_LOG)
		read_log_crashes(&resolver, &input, check_crash, NULL, &(struct log_losses){ 0 });
	must_hold(freopen(path, "r", stdin));
	resolver.options.explain = size & 4;
	ask_stdin(&resolver, &output, size & 8);
	text_free(&output.buffer);
	return 0;
}
