/* Files and folders, for the programs. Errors name the path. */
#pragma once

#include "common/memory.h"

/* $TMPDIR, or else /var/tmp, since /tmp is often held in memory. */
const char *temporary_folder(void);
/* With its parents. */
bool make_folder(const char *path);
/* Adds the names in a folder, sorted. One that does not exist has none. */
bool list_folder(const char *path, string_list *names);
/* Whatever cannot be removed stays. */
void empty_folder(const char *path);
/* Changes when the file is written or replaced; 0 if it is absent. */
uint64_t file_stamp(const char *path);
/* Makes a file's content, or a folder's entries, survive a power cut. */
bool sync_path(const char *path);
/* Writes `temporary`, syncs it and renames it to `path`. A failure leaves neither changed. */
bool publish_file(const char *temporary, const char *path, const void *bytes, size_t size);
