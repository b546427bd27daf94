/* What another catalog knows, and no index file does: sources, inputs and proofs of membership. */
#pragma once

#include "build-db/catalog/store.h"
#include "query/lib/catalog.h"

/*
 * Each of these leaves out the rows that it cannot read, and then fails. error_number() is 0 if damage was the only
 * cause, so that there is no use in trying again.
 */

/* Copies the records of the objects `ids`, which the store already has. */
bool import_objects(struct store *store, const struct symq_database *other, const string_list *ids);
/* The same, and what is known of all inputs. After a failure, every input will be read again. */
bool import_catalog(struct store *store, const struct symq_database *other, const string_list *ids);
/* The same for all objects, and the past runs too, for a catalog that replaces the other. */
bool import_replaced_catalog(struct store *store, const struct symq_database *other);

static inline struct symq_database database_of(const struct store *store)
{
	return (struct symq_database){ store->sql.handle, store->folder, store->identity };
}
