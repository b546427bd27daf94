/*
 * Prints its own stack with source lines, from the default database.
 *
 *	cc -g own_stack.c $(pkg-config --cflags --libs symq) -o own_stack
 *	symdb add own_stack && ./own_stack
 */
#include <execinfo.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <symq.h>

#define MAX_DEPTH 64

static enum symq_status show_call(const struct symq_space *space, uint64_t return_address)
{
	struct symq_object object;
	struct symq_location location;
	struct symq_frame frame;
	char plain[256];
	enum symq_status status = symq_space_lookup(space, return_address - 1, &object, &location);

	if (status != SYMQ_FOUND) {
		printf("0x%" PRIx64 " in %s\n", return_address, object.name ? object.name : "?");
		return status;
	}
	printf("%s+0x%" PRIx64 " in %s\n",
	       symq_demangle(location.symbol, plain, sizeof(plain)) ? plain : location.symbol, location.offset + 1,
	       object.name);
	while ((status = symq_next_frame(object.index, &location, &frame)) == SYMQ_FOUND)
		printf("    %s:%" PRIu32 "\n", frame.file ? frame.file : "?", frame.line);
	return status;
}

static __attribute__((noinline)) int show_stack(const struct symq_space *space)
{
	void *returns[MAX_DEPTH];
	int depth = backtrace(returns, MAX_DEPTH);

	for (int i = 0; i < depth; i++)
		if (show_call(space, (uintptr_t)returns[i]) == SYMQ_ERROR)
			return -1;
	return 0;
}

int main(void)
{
	struct symq_database *database = symq_database_open(NULL);
	struct symq_space *space = database ? symq_space_create(database) : NULL;
	int failed = !space || symq_space_load_maps(space, "/proc/self/maps") != SYMQ_FOUND || show_stack(space) != 0;

	if (failed)
		fprintf(stderr, "%s\n", symq_error());
	symq_space_destroy(space);
	symq_database_close(database);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
