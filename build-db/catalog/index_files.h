/* The files under objects/. `file` is always a name as the catalog has it: "ab/ID-HASH.symq". */
#pragma once

#include "build-db/catalog/store.h"
#include "query/lib/index.h"

#define INDEX_SUFFIX ".symq"

/* Whether trying again may help. Only bytes that were read and are wrong, or a file that is gone, show a loss. */
static inline bool is_error_transient(void)
{
	return error_number() && error_number() != ENOENT;
}

/* Each is to be freed. A new index is a draft in the scratch folder until the writer records it. */
char *index_file_path(const struct store *store, const char *file);
char *id_of_index_file(const char *file);
char *draft_index_path(const struct store *store, const char *file);
/* Returns the name that follows from its bytes, or NULL on an error. Any process may call it. */
char *write_draft_index(const struct store *store, const char *id, const void *bytes, size_t size);
bool install_draft_index(struct store *store, const char *file);

enum index_state {
	INDEX_SOUND,
	INDEX_MISSING,
	INDEX_DAMAGED,
	INDEX_UNREADABLE, /* just now: it may be sound, so it must be neither replaced nor dropped */
};

/* Checks every checksum, and that the content fits the name. Any state but INDEX_SOUND sets the error. */
enum index_state open_stored_index(const struct store *store, const char *file, struct symq_index **index);

static inline bool is_index_lost(enum index_state state)
{
	return state == INDEX_MISSING || state == INDEX_DAMAGED;
}

/* Whether the catalog neither names this file, nor has just retired it. */
bool is_unlisted(struct store *store, const char *file);
/* Adds those of the files that exist, in order. */
bool find_unlisted_indexes(struct store *store, string_list *files);
