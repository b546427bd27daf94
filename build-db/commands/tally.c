/* The summary at the end of a run. */
#include <inttypes.h>

#include "build-db/commands/commands.h"

void count_objects(struct store *store, struct tally *tally)
{
	sql_each (row, &store->sql,
		  "SELECT count(*), sum(old_file IS NULL), sum(old_file IS file AND NOT was_rewritten) FROM touched "
		  "CROSS JOIN object USING (id)",
		  "") {
		tally->added = (uint64_t)sqlite3_column_int64(row, 1);
		tally->unchanged = (uint64_t)sqlite3_column_int64(row, 2);
		tally->updated = (uint64_t)sqlite3_column_int64(row, 0) - tally->added - tally->unchanged;
	}
}

int print_tally(const struct tally *tally, bool json)
{
	auto_text text line = { 0 };

	put_format(&line,
		   json ? "{\"added\":%" PRIu64 ",\"updated\":%" PRIu64 ",\"unchanged\":%" PRIu64
			  ",\"skipped\":%" PRIu64 ",\"failed\":%" PRIu64 "}\n"
			: "objects: %" PRIu64 " added, %" PRIu64 " updated, %" PRIu64 " unchanged; files: %" PRIu64
			  " skipped, %" PRIu64 " failed\n",
		   tally->added, tally->updated, tally->unchanged, tally->skipped, tally->failed);
	text_flush(&line);
	return tally->failed ? EXIT_SOME_FAILED : EXIT_DONE;
}
