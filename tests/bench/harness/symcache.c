/*
 * Sentry's SymCache, through the C interface of its `symbolic` library.
 *
 *   symcache LIBRARY convert FILE OUTPUT
 *   symcache LIBRARY lookup SYMCACHE ADDRESSES    times lookups of addresses from the lowest load address
 */
#include <dlfcn.h>
#include <string.h>

#include "tests/bench/harness/timing.h"

struct frames {
	void *items;
	uintptr_t count;
};

static void *library;

static void *function(const char *name)
{
	void *found = dlsym(library, name);

	if (!found)
		errx(1, "%s", dlerror());
	return found;
}

static void *made(void *handle, const char *path)
{
	if (!handle)
		errx(1, "%s: symbolic cannot read it", path);
	return handle;
}

static void convert(const char *path, const char *output)
{
	void *(*open_archive)(const char *) = function("symbolic_archive_open");
	void *(*get_object)(void *, uintptr_t) = function("symbolic_archive_get_object");
	void *(*from_object)(void *) = function("symbolic_symcache_from_object");
	const void *(*get_bytes)(void *) = function("symbolic_symcache_get_bytes");
	uintptr_t (*get_size)(void *) = function("symbolic_symcache_get_size");
	void *cache = made(from_object(made(get_object(made(open_archive(path), path), 0), path)), path);
	FILE *file = fopen(output, "w");

	if (!file || fwrite(get_bytes(cache), get_size(cache), 1, file) != 1 || fclose(file) != 0)
		err(1, "%s", output);
}

static size_t look_up(void *cache, const uint64_t *addresses, size_t count)
{
	struct frames (*lookup)(void *, uint64_t) = function("symbolic_symcache_lookup");
	void (*free_frames)(struct frames *) = function("symbolic_lookup_result_free");
	size_t frame_count = 0;

	for (size_t i = 0; i < count; i++) {
		struct frames frames = lookup(cache, addresses[i]);

		frame_count += frames.count;
		free_frames(&frames);
	}
	return frame_count;
}

static void time_lookups(const char *path, const char *queries)
{
	void *(*open_cache)(const char *) = function("symbolic_symcache_open");
	void *cache = made(open_cache(path), path);
	size_t size;
	const uint64_t *addresses = map_whole_file(queries, &size);
	size_t half = size / sizeof(*addresses) / 2;

	look_up(cache, addresses, half);

	double start = now();
	size_t frame_count = look_up(cache, addresses + half, half);

	print_result(now() - start, frame_count, half);
}

int main(int argc, char **argv)
{
	if (argc != 5 || (strcmp(argv[2], "convert") != 0 && strcmp(argv[2], "lookup") != 0))
		errx(2, "usage: symcache LIBRARY convert FILE OUTPUT | symcache LIBRARY lookup SYMCACHE ADDRESSES");
	if (!(library = dlopen(argv[1], RTLD_NOW)))
		errx(1, "%s", dlerror());
	(strcmp(argv[2], "convert") == 0 ? convert : time_lookups)(argv[3], argv[4]);
	return 0;
}
