/* Names in the commands that messages suggest. Each goes through here, so that pasting a command runs nothing else. */
#pragma once

#include <limits.h>

struct shell_word {
	char text[PATH_MAX];
};

/* `name` as one word of a shell, quoted if need be. One that is too long for that gives the placeholder `PATH`. */
struct shell_word shell_word(const char *name);
