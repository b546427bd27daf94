/* Compressed cores, as systemd-coredump stores them. A core is read out of order, so it is unpacked to a file. */
#pragma once

#include "common/util.h"

/* Fills `head` with the file's first bytes, unpacked if it is compressed. False if there are fewer. */
bool read_unpacked_head(int descriptor, uint8_t *head, size_t size);
bool is_packed(int descriptor);
/*
 * Returns a temporary file without a name, in which zeros take no room, or -1. A stream that is cut short or damaged
 * gives what came before, and a `*problem` to be freed.
 */
int unpack_to_file(int descriptor, char **problem);
