#include "query/resolve/refresh.h"

#include <sys/stat.h>

/* A pipe cannot be read a second time. */
static bool can_read_again(const char *path)
{
	struct stat status;

	return !path || (stat(path, &status) == 0 && S_ISREG(status.st_mode));
}

static bool can_start_afresh(const struct resolver *resolver)
{
	const struct resolver_options *options = &resolver->options;
	struct resolver trial;

	if (resolver->is_in_dump || !can_read_again(options->kallsyms) || !can_read_again(options->modules) ||
	    !can_read_again(options->maps))
		return false;

	bool succeeded = resolver_init(&trial, options);

	resolver_deinit(&trial);
	return succeeded;
}

bool resolver_refresh(struct resolver *resolver)
{
	struct symq_database *database = resolver->targets.database;
	struct resolver_options options = resolver->options;

	if (!database || !catalog_is_replaced(database))
		return false;
	/* A resolver cannot be moved, so a trial shows first that the new one will open. */
	if (!can_start_afresh(resolver)) {
		/* Keep the old resolver, and do not try again until the catalog changes once more. */
		database->identity = catalog_identity(database->folder);
		return false;
	}
	resolver_deinit(resolver);
	resolver_init(resolver, &options);
	return true;
}
