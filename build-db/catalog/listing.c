#include "build-db/catalog/listing.h"

/* A debug package's name is that of its runtime package with a suffix, so the least name is the runtime package's. */
void list_objects(struct store *store, bool only_kernels,
		  void (*visit)(void *context, const struct listed_object *object), void *context)
{
	sql_each (row, &store->sql,
		  "SELECT o.id, build_id, o.name, kind, arch, release,"
		  " (SELECT min(package) FROM source WHERE object = o.id) package, version, note, names, index_file,"
		  " index_bytes, symbols, (SELECT count(*) FROM member WHERE kernel = o.id), has_lines, names_only,"
		  " (SELECT group_concat(v, ?1) FROM (SELECT DISTINCT version v FROM source WHERE object = o.id"
		  " ORDER BY v COLLATE package_version))"
		  " FROM objects o LEFT JOIN (SELECT object, group_concat(name, ?1) names FROM name GROUP BY object) n"
		  " ON n.object = o.id WHERE kind = 'kernel' OR NOT ?2"
		  " ORDER BY kind != 'kernel', o.name = o.id, iif(o.name = o.id, package, o.name), release, o.id",
		  NAME_SEPARATOR, only_kernels)
		visit(context, &(struct listed_object){ .id = or_empty(sql_text(row, 0)),
							.build_id = sql_text(row, 1),
							.name = or_empty(sql_text(row, 2)),
							.kind = or_empty(sql_text(row, 3)),
							.arch = sql_text(row, 4),
							.release = sql_text(row, 5),
							.package = sql_text(row, 6),
							.version = sql_text(row, 7),
							.note = sql_text(row, 8),
							.names = sql_text(row, 9),
							.index_file = or_empty(sql_text(row, 10)),
							.index_bytes = sql_unsigned(row, 11),
							.symbols = sql_unsigned(row, 12),
							.modules = sql_unsigned(row, 13),
							.has_lines = sql_unsigned(row, 14),
							.names_only = sql_unsigned(row, 15),
							.versions = sql_text(row, 16) });
}

void list_failures(struct store *store, const char *path,
		   void (*visit)(void *context, const struct listed_failure *failure), void *context)
{
	sqlite3_stmt *row = path ? sql_query(&store->sql, "SELECT * FROM failures WHERE path = ?", path)
				 : sql_query(&store->sql, "SELECT * FROM failures ORDER BY path, member");

	while (sql_next(row))
		visit(context, &(struct listed_failure){ or_empty(sql_text(row, 0)), sql_text(row, 1),
							 or_empty(sql_text(row, 2)), sql_unsigned(row, 3) });
}
