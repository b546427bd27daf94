/* floor_sqlite CATALOG: the floor of a command that reads one row of the catalog. */
#include <err.h>
#include <sqlite3.h>
#include <stddef.h>

int main(int argc, char **argv)
{
	sqlite3 *catalog;

	if (argc != 2)
		errx(2, "usage: floor_sqlite CATALOG");
	if (sqlite3_open_v2(argv[1], &catalog, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK ||
	    sqlite3_exec(catalog, "SELECT id FROM objects LIMIT 1", NULL, NULL, NULL) != SQLITE_OK)
		errx(1, "%s: %s", argv[1], sqlite3_errmsg(catalog));
	return 0;
}
