#include "build-db/catalog/runs.h"

#include <time.h>

void begin_run(struct store *store)
{
	/* A run that was cut off has not linked the modules in its trees, and this one may not read them again. */
	sql_run(&store->sql,
		"INSERT OR IGNORE INTO touched_release SELECT release FROM object WHERE kind = 'kernel'"
		" AND EXISTS (SELECT 1 FROM run WHERE number = ? - 1 AND finished IS NULL)",
		store->run);
	sql_run(&store->sql, "INSERT INTO run(number, started) VALUES (?, ?)", store->run, store->now);
}

void count_objects(struct store *store, struct tally *tally)
{
	sql_each (row, &store->sql,
		  "SELECT count(*), sum(old_file IS NULL), sum(old_file IS file AND NOT was_rewritten)"
		  " FROM touched CROSS JOIN object USING (id)") {
		tally->added = sql_unsigned(row, 1);
		tally->unchanged = sql_unsigned(row, 2);
		tally->updated = sql_unsigned(row, 0) - tally->added - tally->unchanged;
	}
}

void end_run(struct store *store, const struct tally *tally, bool is_complete)
{
	sql_run(&store->sql, "REPLACE INTO run VALUES (?, ?, iif(?, ?, NULL), ?, ?, ?, ?, ?)", store->run, store->now,
		is_complete, time(NULL), tally->added, tally->updated, tally->unchanged, tally->skipped, tally->failed);
}
