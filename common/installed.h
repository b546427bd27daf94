/* Where the other parts of this installation are, and how one runs another. */
#pragma once

#include <sys/types.h>

/* A path relative to the folder that holds `symq` and `symdb`. To be freed. */
char *beside_program(const char *relative);

/*
 * Starts a program, away from stdin and stdout, which may carry a protocol. Returns a pipe from its output, or -1. The
 * caller waits for it.
 */
int start_program(char *const *command, pid_t *child);
