#include "build-db/catalog/older_writer.h"

/* The second is for its merge, which copies the other catalog's inputs after it has joined their indexes. */
void watch_older_writer(struct sql *sql)
{
	sql_script(sql,
		   "CREATE TRIGGER older_writer_rewrites BEFORE INSERT ON object"
		   " WHEN new.file != (SELECT file FROM object WHERE id = new.id) BEGIN UPDATE input SET revision = 1"
		   " WHERE path IN (SELECT path FROM source WHERE object = new.id AND current); END;"
		   "CREATE TRIGGER older_writer_copies AFTER INSERT ON input"
		   " BEGIN UPDATE input SET revision = 1 WHERE path = new.path; END");
}

void unwatch_older_writer(struct sql *sql)
{
	sql_script(sql, "UPDATE input SET revision = 1 WHERE revision > 1 AND NOT " WATCHES_OLDER_WRITER ";"
			"DROP TRIGGER IF EXISTS older_writer_rewrites; DROP TRIGGER IF EXISTS older_writer_copies");
}
