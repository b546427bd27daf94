#include "build-db/catalog/sql.h"

#include <assert.h>

#include "common/text.h"

static void check(sqlite3 *handle, bool succeeded)
{
	if (succeeded)
		return;
	say("cannot use %s: %s", sqlite3_db_filename(handle, "main"), sqlite3_errmsg(handle));
	_exit(2);
}

void sql_close(struct sql *sql)
{
	vector_each (statement, &sql->statements)
		sqlite3_finalize(statement->prepared);
	vector_free(&sql->statements);
	sqlite3_close(sql->handle);
	sql->handle = NULL;
}

void sql_script(struct sql *sql, const char *script)
{
	check(sql->handle, sqlite3_exec(sql->handle, script, NULL, NULL, NULL) == SQLITE_OK);
}

sqlite3_stmt *sql_prepare(struct sql *sql, const char *query)
{
	sqlite3_stmt *prepared;

	vector_each (statement, &sql->statements)
		if (statement->query == query) {
			sqlite3_reset(statement->prepared);
			return statement->prepared;
		}
	check(sql->handle, sqlite3_prepare_v2(sql->handle, query, -1, &prepared, NULL) == SQLITE_OK);
	vector_push(&sql->statements, (struct sql_statement){ query, prepared });
	return prepared;
}

sqlite3_stmt *sql_bind(sqlite3_stmt *statement, const struct sql_value *values)
{
	int count = 0;

	for (; values->type != SQL_END; values++) {
		int status = values->type == SQL_TEXT
				     ? sqlite3_bind_text(statement, ++count, values->text, -1, SQLITE_TRANSIENT)
				     : sqlite3_bind_int64(statement, ++count, values->integer);

		check(sqlite3_db_handle(statement), status == SQLITE_OK);
	}
	assert(count == sqlite3_bind_parameter_count(statement));
	return statement;
}

bool sql_next(sqlite3_stmt *row)
{
	int status = sqlite3_step(row);

	check(sqlite3_db_handle(row), status == SQLITE_ROW || status == SQLITE_DONE);
	return status == SQLITE_ROW;
}

int64_t sql_finish(sqlite3_stmt *row)
{
	int64_t value = 0;

	while (sql_next(row))
		value = sqlite3_column_int64(row, 0);
	return value;
}

void sql_collect(sqlite3_stmt *row, string_list *strings)
{
	while (sql_next(row))
		vector_push(strings, must_copy(or_empty(sql_text(row, 0))));
}
