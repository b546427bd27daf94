/*
 * What the in-process harnesses share. Each reads a file of queries, warms up on its first half, times the
 * second, and prints the seconds for one query and how many frames it saw for each.
 */
#pragma once

#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static inline double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline const void *map_whole_file(const char *path, size_t *size)
{
	int descriptor = open(path, O_RDONLY);
	struct stat status;

	if (descriptor < 0 || fstat(descriptor, &status) != 0)
		err(1, "%s", path);
	*size = (size_t)status.st_size;

	void *map = mmap(NULL, *size, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor, 0);

	if (map == MAP_FAILED)
		err(1, "%s", path);
	close(descriptor);
	return map;
}

/* Makes the compiler produce a value that nothing reads. */
static inline void consume(uintptr_t value)
{
	__asm__ volatile("" : : "r"(value));
}

static inline void print_result(double seconds, size_t frames, size_t queries)
{
	printf("%g %g\n", seconds / (double)queries, (double)frames / (double)queries);
}
