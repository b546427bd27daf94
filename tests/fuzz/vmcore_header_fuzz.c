/* The headers of a vmcore's file, which are read before libkdumpfile sees it. */
#include <fcntl.h>

#include "query/vmcore/container.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_close int descriptor = open(as_file(data, size), O_RDONLY | O_CLOEXEC);
	struct container container;
	bool is_cut_short;

	if (container_form(descriptor) != FORM_FLATTENED) {
		container_examine(descriptor, &container);
		return 0;
	}

	auto_close int copy = container_unflatten(descriptor, &is_cut_short);

	if (copy >= 0)
		container_examine(copy, &container);
	return 0;
}
