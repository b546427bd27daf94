/* A core, compressed or not, against the database in $SYMQ_DB. */
#include "query/locate/locate.h"
#include "query/report/formats.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_input struct input input = { .descriptor = -1 };
	CLEANUP(resolver_deinit) struct resolver resolver;

	must_hold(resolver_init(&resolver, &(struct resolver_options){ 0 }));

	auto_dump struct dump *dump = input_open(&input, as_file(data, size)) && input.kind == INPUT_CORE
					      ? open_dump(&input, &resolver)
					      : NULL;
	auto_crash struct crash crash = { 0 };

	if (!dump)
		return 0;
	must_hold(dump->format->read_crash(dump, false, &crash) && crash.title);
	vector_each (stack, &crash.stacks)
		must_hold(stack->locations.count && stack->is_complete == !stack->note);
	resolve_dump_crash(dump->space, &crash);
	return 0;
}
