/*
 * stopwatch RESULT COMMAND...: writes the command's seconds and the peak bytes of its largest process to RESULT.
 * Python cannot do this itself: its overhead is that of a whole lookup, and a child inherits its peak memory.
 */
#include <errno.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/bench/harness/timing.h"

int main(int argc, char **argv)
{
	struct rusage usage;
	pid_t child;
	int status;

	if (argc < 3)
		errx(2, "usage: stopwatch RESULT COMMAND...");

	double start = now();

	errno = posix_spawn(&child, argv[2], NULL, NULL, argv + 2, environ);
	if (errno || wait4(child, &status, 0, &usage) < 0)
		err(127, "%s", argv[2]);

	double seconds = now() - start;
	FILE *result = fopen(argv[1], "w");

	if (!result || fprintf(result, "%.9f %ld\n", seconds, usage.ru_maxrss * 1024) < 0 || fclose(result) != 0)
		err(127, "%s", argv[1]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
