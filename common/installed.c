#include "common/installed.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>

#include "common/memory.h"

char *beside_program(const char *relative)
{
	static const char link[] = "/proc/self/exe";
	char program[PATH_MAX] = "";
	/* Unlike realpath(), this still gives the folder after an upgrade has replaced the program. */
	const char *path = readlink(link, program, sizeof(program) - 1) > 0 ? program : link;

	return must_format("%.*s%s", (int)(base_name(path) - path), path, relative);
}

int start_program(char *const *command, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0) {
		error_set(errno, "cannot run %s", *command);
		return -1;
	}
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	/* Our own parent may have left it ignored, and there would then be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);

	int failure = posix_spawn(child, *command, &actions, NULL, command, environ);

	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (!failure)
		return ends[0];
	close(ends[0]);
	error_set(failure, "cannot run %s", *command);
	return -1;
}
