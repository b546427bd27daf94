/*
 * Deleting indexes. Only a retired one is ever deleted: one that a writer has replaced or removed. Their names are
 * written down before the catalog is published, so that the next writer can finish after a kill.
 */
#pragma once

#include "build-db/catalog/store.h"

void retire_index(struct store *store, const char *file);
/* `identity` is that of the catalog about to be published. The list holds for no other. */
bool write_retired_list(struct store *store, uint64_t identity);
/* Once that catalog is published. Those that cannot be deleted stay retired. */
void delete_retired(struct store *store);
/* Deletes what an earlier writer retired with the published catalog, and adds to `undeleted` what stays. */
bool resume_deletion(struct store *store, string_list *undeleted);
