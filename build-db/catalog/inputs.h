/* What the catalog remembers of each input, so that an unchanged one need not be opened. */
#pragma once

#include "build-db/catalog/store.h"
#include "build-db/walk/paths.h"

/* How reading an input went. */
struct input_outcome {
	bool retry; /* something was missing, or failed for a reason outside the input */
	bool is_package;
	int64_t skipped;
	/* Of a file without DWARF, whose debug file may turn up later. */
	char *build_id, *debuglink;
	uint64_t debug_stamp;
};

/*
 * Looks for damage in the indexes that came from this input, and has all their sources read again. Only an
 * input that was named, or an index whose file was touched, is worth a full check.
 */
void check_input_indexes(struct store *store, const struct found_file *file);
/* The object's index is being made anew, so its other sources must be read again. */
void note_lost_index(struct store *store, const char *id);
bool is_input_unchanged(struct store *store, const struct found_file *file);
/* Notes that an unchanged input is still there. Returns how many of its files were skipped. */
int64_t touch_input(struct store *store, const char *path);

/* Forgets the last reading, so that an input whose reading is cut off is read again. */
void begin_input(struct store *store, const char *path);
void finish_input(struct store *store, const struct found_file *file, const struct input_outcome *outcome);
void record_failure(struct store *store, const char *path, const char *member, const char *reason);
/* Drops the failures of files under `root` that this run did not find there. */
void forget_absent_failures(struct store *store, const char *root);
void record_dwz(struct store *store, const char *build_id, const char *path);
/* Adds the inputs that hold this dwz file. */
void find_dwz_holders(struct store *store, const char *build_id, string_list *paths);
