/* What the catalog remembers of each input, so that an unchanged one need not be opened. */
#pragma once

#include "build-db/catalog/store.h"
#include "build-db/walk/paths.h"

/* How reading an input went. */
struct input_outcome {
	bool retry; /* something was missing, or failed for a reason outside the input */
	bool is_package, is_lean;
	int64_t skipped;
	/* Of a file without DWARF, whose debug file may turn up later. */
	char *build_id, *debuglink;
	uint64_t debug_stamp;
	uint64_t digest; /* of a package, else 0 */
};

/*
 * Looks for damage in the indexes that came from this input, and has all their sources read again. Only an index
 * whose file was touched, or the one index of a named file, is worth a full check.
 */
void check_input_indexes(struct store *store, const struct found_file *file);
bool is_input_unchanged(struct store *store, const struct found_file *file, bool is_lean);
/* Whether an object came from the file when it was last read. */
bool is_source(struct store *store, const char *path);
/* An unchanged input, which this run does not read. */
void keep_input(struct store *store, const struct found_file *file);
/* Sets `last_seen` of the kept inputs and their objects. Returns how many of their files were skipped. */
int64_t touch_kept_inputs(struct store *store);

/* Each reading starts with this, so that one that is cut off is done again. */
void forget_input(struct store *store, const char *path);
void finish_input(struct store *store, const struct found_file *file, const struct input_outcome *outcome);
void record_failure(struct store *store, const char *path, const char *member, const char *reason);
uint64_t count_failures(struct store *store, const char *path);
/* Drops the failures of files that are gone from the walk's folders, are excluded from it, or were never there. */
void forget_absent_failures(struct store *store, const struct walk *walk);
/* But not those that an object still has as its source. */
void forget_inputs_last_seen_by(struct store *store, int64_t time);
void record_dwz(struct store *store, const char *build_id, const char *path);
/* Adds the inputs that hold this dwz file. */
void find_dwz_holders(struct store *store, const char *build_id, string_list *paths);
