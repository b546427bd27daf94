/* From the command's arguments to files. */
#pragma once

#include "common/memory.h"

struct found_file {
	char *path; /* absolute */
	int64_t size, mtime;
	uint64_t stamp; /* of its inode, size and mtime, all of which a reproducible build may keep */
	uint64_t ctime; /* in nanoseconds; it changes with the content, but also with permissions and links */
	bool is_named;  /* as an argument, rather than met in a folder */
	int error;      /* errno, if it could not be examined */
};

struct walk {
	VECTOR(struct found_file) files; /* each once, in the order of the arguments and then by name */
	string_list roots;               /* the arguments, absolute and sorted, even those that are missing */
	const string_list *globs;        /* of what is excluded */
	size_t other_count;              /* symlinks, devices and the like, and what is excluded */
	string_list unfollowed_links;    /* those symlinks that lead to a file or folder outside the walk */
};

/* Follows no symlink below an argument. It stays out of the folder `database`, and of what `globs` match. */
void walk_paths(char *const *paths, size_t count, const char *database, const string_list *globs, struct walk *walk);
void walk_deinit(struct walk *walk);
/* A hash of the whole content, or 0 if it cannot be read. */
uint64_t digest_file(const struct found_file *file);
bool is_walk_root(const struct walk *walk, const char *path);
/* Whether this real path would be covered, but for a glob that matches it or a folder that it lies in. */
bool walk_excludes(const struct walk *walk, const char *path);
/* Whether this real path is an argument, or lies under one, and is not excluded. */
bool walk_covers(const struct walk *walk, const char *path);
