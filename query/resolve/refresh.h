/* Keeping a long-lived resolver up with the database's writers. */
#pragma once

#include "query/resolve/resolve.h"

/*
 * Starts the resolver afresh if a writer has published since it was opened, and returns whether it did. No earlier
 * answer may be used after that. It stays as it is where it cannot be made again, as when its object has been removed.
 */
bool resolver_refresh(struct resolver *resolver);
