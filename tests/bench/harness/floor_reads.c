/* floor_reads FILE ADDRESSES: the floor of a lookup, three dependent reads at random places in a mapped file. */
#include "tests/bench/harness/timing.h"

#define READS 3
#define GOLDEN_RATIO 0x9e3779b97f4a7c15U

static void chase(const uint64_t *words, size_t word_count, const uint64_t *addresses, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t value = addresses[i];

		for (int read = 0; read < READS; read++) {
			value *= GOLDEN_RATIO;
			value += words[(value >> 32) * word_count >> 32];
		}
		consume(value);
		/* A real lookup is too long for the processor to overlap it with the next one. */
		__builtin_ia32_lfence();
	}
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

	chase(words, file_size / sizeof(*words), addresses, half);

	double start = now();

	chase(words, file_size / sizeof(*words), addresses + half, half);
	print_result(now() - start, 0, half);
	return 0;
}
