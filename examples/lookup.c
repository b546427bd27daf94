/*
 * Prints the symbol and frames of each address, from the default database.
 *
 *	cc lookup.c $(pkg-config --cflags --libs symq) -o lookup
 *	./lookup libc.so.6 0x3fd00
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <symq.h>

static enum symq_status show(const struct symq_index *index, uint64_t address)
{
	struct symq_location location;
	struct symq_frame frame;
	enum symq_status status = symq_lookup(index, address, &location);

	if (status == SYMQ_ERROR)
		return status;
	if (status != SYMQ_FOUND) {
		printf("0x%" PRIx64 ": no symbol\n", address);
		return status;
	}
	printf("0x%" PRIx64 ": %s+0x%" PRIx64 "\n", address, location.symbol, location.offset);
	while ((status = symq_next_frame(index, &location, &frame)) == SYMQ_FOUND)
		printf("    %s at %s:%" PRIu32 "%s\n", frame.function ? frame.function : "?",
		       frame.file ? frame.file : "?", frame.line, frame.inlined ? " (inlined)" : "");
	return status;
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fprintf(stderr, "usage: %s OBJECT ADDRESS...\n", argv[0]);
		return EXIT_FAILURE;
	}

	struct symq_database *database = symq_database_open(NULL);
	struct symq_index *index = NULL;
	int failed = !database || symq_database_find(database, argv[1], NULL, &index) != SYMQ_FOUND;

	for (int i = 2; !failed && i < argc; i++)
		failed = show(index, strtoull(argv[i], NULL, 16)) == SYMQ_ERROR;
	if (failed)
		fprintf(stderr, "%s\n", symq_error());
	symq_index_close(index);
	symq_database_close(database);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
