/* A file of any kind and packing, read to its end. */
#include "query/input/input.h"
#include "tests/fuzz/harness.h"

#define MAX_READ_BYTES (4U << 20)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_input struct input input;
	char bytes[4096];
	size_t total = 0;

	if (!input_open(&input, as_file(data, size)))
		return 0;
	for (size_t count; total < MAX_READ_BYTES && (count = input_read(&input, bytes, sizeof(bytes)));)
		total += count;
	must_hold(input.packed || (total <= size && !input_problem(&input)));
	return 0;
}
