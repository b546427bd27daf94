/*
 * floor_reads FILE ADDRESSES: the floor of a lookup. Whatever the format, it must read at least one place that depends
 * on the address. The reads overlap, as a processor lets those of single lookups in a loop do too.
 */
#include "tests/bench/harness/timing.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15U

static void read_each(const uint64_t *words, size_t word_count, const uint64_t *addresses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		consume(words[(addresses[i] * GOLDEN_RATIO >> 32) * word_count >> 32]);
}

int main(int argc, char **argv)
{
	size_t file_size;
	size_t size;

	if (argc != 3)
		errx(2, "usage: floor_reads FILE ADDRESSES");

	const uint64_t *words = map_whole_file(argv[1], &file_size);
	const uint64_t *addresses = map_whole_file(argv[2], &size);
	size_t half = size / sizeof(*addresses) / 2;

	read_each(words, file_size / sizeof(*words), addresses, half);

	double start = now();

	read_each(words, file_size / sizeof(*words), addresses + half, half);
	print_result(now() - start, 0, half);
	return 0;
}
