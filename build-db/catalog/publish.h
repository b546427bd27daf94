/* Making what a writer has recorded durable, and visible to readers. docs/catalog.md gives the order. */
#pragma once

#include "build-db/catalog/store.h"

/* For a writer that goes on, or that is in a hurry to stop. */
bool publish_progress(struct store *store);
/* At a command's end. It also brings the search files up to date, and gives back the room of deleted rows. */
bool publish_result(struct store *store);
