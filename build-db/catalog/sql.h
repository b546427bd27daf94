/*
 * Statements on a catalog that has been checked. An error is then one of the disk, and ends the program as
 * a kill would: with what was published intact.
 *
 * `types` has a letter for each argument: `s` for a string, which may be NULL, and `i` for an int64_t.
 */
#pragma once

#include <sqlite3.h>

#include "common/memory.h"

struct sql_statement {
	const char *query; /* a literal, known by its address */
	sqlite3_stmt *prepared;
};

struct sql {
	sqlite3 *handle;
	VECTOR(struct sql_statement) statements;
};

void sql_close(struct sql *sql);
void sql_script(struct sql *sql, const char *script);
/* A statement with its arguments bound, to be stepped with sql_next() before its next use. */
sqlite3_stmt *sql_query(struct sql *sql, const char *query, const char *types, ...);
bool sql_next(sqlite3_stmt *row);
/* Steps to the end. Returns the first column of the last row, or 0. */
int64_t sql_finish(sqlite3_stmt *row);

#define sql_run(...) sql_finish(sql_query(__VA_ARGS__))
#define sql_each(row, ...) for (sqlite3_stmt *row = sql_query(__VA_ARGS__); sql_next(row);)

/* NULL for SQL's NULL. Valid until the next step. */
static inline const char *sql_text(sqlite3_stmt *row, int column)
{
	return (const char *)sqlite3_column_text(row, column);
}

/* Copies the first column of every row. */
void sql_collect(sqlite3_stmt *row, string_list *strings);
