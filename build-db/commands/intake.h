/* Taking in index files that are already made: those of another database, or those that the catalog does not name. */
#pragma once

#include "build-db/commands/commands.h"

/* Takes in an index of `origin`, which may be the store itself, and joins it with the store's own of that object. */
bool take_in(struct store *store, struct store *origin, const char *file);
/* Opens a store for writing, and takes in the sound indexes that its catalog does not name. */
bool open_for_command(const char *folder, enum store_mode mode, struct store *store);
/* Ends a command that has taken in indexes: links the kernels, publishes, and prints the tally. */
int finish_intake(const struct invocation *invocation, struct store *store, struct tally *tally);
