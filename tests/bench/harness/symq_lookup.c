/* symq_lookup single|batch|threads|names INDEX QUERIES: times libsymq, walking every frame. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "query/lib/symq.h"
#include "tests/bench/harness/timing.h"

#define BATCH_SIZE 256
#define NAME_SIZE 128 /* a name is padded to this with NULs; an address is a native uint64_t */
#define MAX_NAMESAKES 4

struct pass {
	const struct symq_index *index;
	const void *queries;
	size_t count;
	size_t frames;
};

static size_t walk_frames(const struct symq_index *index, struct symq_location *location)
{
	enum symq_status status = location->status;
	struct symq_frame frame;
	size_t count = 0;

	if (status == SYMQ_FOUND || status == SYMQ_GAP) {
		consume((uintptr_t)location->symbol);
		for (; (status = symq_next_frame(index, location, &frame)) == SYMQ_FOUND; count++)
			consume((uintptr_t)frame.function + (uintptr_t)frame.file + frame.line);
	}
	if (status == SYMQ_ERROR)
		errx(1, "%s", symq_error());
	return count;
}

static void *look_up_singly(void *argument)
{
	struct pass *pass = argument;
	const uint64_t *addresses = pass->queries;
	struct symq_location location;
	size_t frames = 0;

	for (size_t i = 0; i < pass->count; i++) {
		symq_lookup(pass->index, addresses[i], &location);
		frames += walk_frames(pass->index, &location);
	}
	pass->frames = frames;
	return NULL;
}

static void *look_up_in_batches(void *argument)
{
	struct pass *pass = argument;
	const uint64_t *addresses = pass->queries;
	struct symq_location locations[BATCH_SIZE];

	for (size_t done = 0; done < pass->count; done += BATCH_SIZE) {
		size_t count = pass->count - done < BATCH_SIZE ? pass->count - done : BATCH_SIZE;

		symq_lookup_batch(pass->index, addresses + done, count, locations);
		for (size_t i = 0; i < count; i++)
			pass->frames += walk_frames(pass->index, &locations[i]);
	}
	return NULL;
}

static void *look_up_in_two_threads(void *argument)
{
	struct pass *pass = argument;
	struct pass own = { pass->index, pass->queries, pass->count / 2 };
	struct pass other = { pass->index, (const uint64_t *)pass->queries + own.count, pass->count - own.count };
	pthread_t thread;

	if (pthread_create(&thread, NULL, look_up_singly, &other) != 0)
		errx(1, "cannot start a thread");
	look_up_singly(&own);
	pthread_join(thread, NULL);
	pass->frames = own.frames + other.frames;
	return NULL;
}

static void *look_up_names(void *argument)
{
	struct pass *pass = argument;
	struct symq_location locations[MAX_NAMESAKES];
	size_t count;

	for (size_t i = 0; i < pass->count; i++) {
		const char *name = (const char *)pass->queries + i * NAME_SIZE;

		if (symq_lookup_name(pass->index, name, 0, locations, MAX_NAMESAKES, &count) == SYMQ_ERROR)
			errx(1, "%s", symq_error());
		if (count)
			pass->frames += walk_frames(pass->index, locations);
	}
	return NULL;
}

static const struct mode {
	const char *name;
	void *(*run)(void *pass);
	size_t query_size;
} modes[] = {
	{ "single", look_up_singly, sizeof(uint64_t) },
	{ "batch", look_up_in_batches, sizeof(uint64_t) },
	{ "threads", look_up_in_two_threads, sizeof(uint64_t) },
	{ "names", look_up_names, NAME_SIZE },
	{ NULL },
};

/* Not inlined, so that callgrind can count this alone. */
static __attribute__((noinline)) double timed_pass(const struct mode *mode, struct pass *pass)
{
	double start = now();

	mode->run(pass);
	return now() - start;
}

int main(int argc, char **argv)
{
	const struct mode *mode = modes;
	size_t size;

	while (argc == 4 && mode->name && strcmp(mode->name, argv[1]) != 0)
		mode++;
	if (argc != 4 || !mode->name)
		errx(2, "usage: symq_lookup single|batch|threads|names INDEX QUERIES");

	struct symq_index *index = symq_index_open(argv[2]);
	const char *queries = map_whole_file(argv[3], &size);
	size_t half = size / mode->query_size / 2;
	struct pass warming = { index, queries, half };
	struct pass timed = { index, queries + half * mode->query_size, half };

	if (!index)
		errx(1, "%s", symq_error());
	mode->run(&warming);

	double seconds = timed_pass(mode, &timed);

	print_result(seconds, timed.frames, half);
	symq_index_close(index);
	return 0;
}
