/* An expression of --print, about one of the dumps beside $SYMQ_DB. */
#include <fcntl.h>

#include "query/print/print.h"
#include "query/vmcore/vmcore.h"
#include "tests/fuzz/harness.h"

static struct dump *open_once(void)
{
	static struct resolver resolver;
	static struct dump *dump;

	if (!dump) {
		auto_free char *path = must_format("%s/../vmcores/1", or_empty(getenv("SYMQ_DB")));

		must_hold(resolver_init(&resolver, &(struct resolver_options){ 0 }));
		must_hold(dump = vmcore_format.open(open(path, O_RDONLY | O_CLOEXEC), &resolver));
	}
	return dump;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *expression = must_copy_part((const char *)data, size);
	struct output output = { .json = size % 2, .demangle = true };

	/* The index is sound, so no expression may seem to meet damage. */
	must_hold(print_expressions(open_once(), &output, &expression, 1) != EXIT_TROUBLE);
	text_free(&output.buffer);
	return 0;
}
