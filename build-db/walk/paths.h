/* From the command's arguments to files. */
#pragma once

#include "common/memory.h"

struct found_file {
	char *path; /* absolute */
	int64_t size, mtime;
	uint64_t stamp; /* changes with its content, but not with its permissions or its links */
	bool is_named;  /* as an argument, rather than met in a folder */
	int error;      /* errno, if it could not be examined */
};

struct walk {
	VECTOR(struct found_file) files; /* each once, in the order of the arguments and then by name */
	string_list roots;               /* the arguments, absolute and sorted */
	size_t other_count;              /* symlinks, devices and the like */
};

/* Follows no symlink below an argument, and stays out of the folder `excluded`. */
void walk_paths(char *const *paths, size_t count, const char *excluded, struct walk *walk);
void walk_deinit(struct walk *walk);
/* Whether this real path is an argument, or lies under one. */
bool walk_covers(const struct walk *walk, const char *path);
