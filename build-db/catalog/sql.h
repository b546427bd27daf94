/*
 * Statements on a catalog that has been checked. An error is then one of the disk, and ends the program as
 * a kill would: with what was published intact. Only this folder uses them.
 *
 * Each argument is bound by its C type: a string, which may be NULL, or an integer. Any other does not compile.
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

struct sql_value {
	enum {
		SQL_END,
		SQL_TEXT,
		SQL_INTEGER
	} type;
	const char *text;
	int64_t integer;
};

static inline struct sql_value sql_text_value(const char *string)
{
	return (struct sql_value){ .type = SQL_TEXT, .text = string };
}

static inline struct sql_value sql_signed_value(int64_t integer)
{
	return (struct sql_value){ .type = SQL_INTEGER, .integer = integer };
}

/* The bits are kept, so sql_unsigned() gives the value back. */
static inline struct sql_value sql_unsigned_value(uint64_t integer)
{
	return sql_signed_value((int64_t)integer);
}

/* clang-format off */
#define SQL_VALUE(value) _Generic((value), \
	char *: sql_text_value, const char *: sql_text_value, \
	bool: sql_signed_value, int: sql_signed_value, long: sql_signed_value, long long: sql_signed_value, \
	unsigned: sql_unsigned_value, unsigned long: sql_unsigned_value, unsigned long long: sql_unsigned_value)(value),
/* clang-format on */

/* SQL_VALUE() of each of up to 14 arguments. */
#define SQL_VALUES_14(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_13(__VA_ARGS__))
#define SQL_VALUES_13(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_12(__VA_ARGS__))
#define SQL_VALUES_12(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_11(__VA_ARGS__))
#define SQL_VALUES_11(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_10(__VA_ARGS__))
#define SQL_VALUES_10(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_9(__VA_ARGS__))
#define SQL_VALUES_9(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_8(__VA_ARGS__))
#define SQL_VALUES_8(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_7(__VA_ARGS__))
#define SQL_VALUES_7(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_6(__VA_ARGS__))
#define SQL_VALUES_6(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_5(__VA_ARGS__))
#define SQL_VALUES_5(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_4(__VA_ARGS__))
#define SQL_VALUES_4(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_3(__VA_ARGS__))
#define SQL_VALUES_3(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_2(__VA_ARGS__))
#define SQL_VALUES_2(first, ...) SQL_VALUE(first) __VA_OPT__(SQL_VALUES_1(__VA_ARGS__))
#define SQL_VALUES_1(last) SQL_VALUE(last)

void sql_close(struct sql *sql);
void sql_script(struct sql *sql, const char *script);
/* A statement that the caller binds itself. */
sqlite3_stmt *sql_prepare(struct sql *sql, const char *query);
sqlite3_stmt *sql_bind(sqlite3_stmt *statement, const struct sql_value *values);
bool sql_next(sqlite3_stmt *row);
/* Steps to the end. Returns the first column of the last row, or 0. */
int64_t sql_finish(sqlite3_stmt *row);

/* A statement with its arguments bound, to be stepped to its end with sql_next(). */
#define sql_query(sql, query, ...)                                                                                     \
	sql_bind(sql_prepare(sql, query),                                                                              \
		 (const struct sql_value[]){ __VA_OPT__(SQL_VALUES_14(__VA_ARGS__)){ SQL_END } })
#define sql_run(...) sql_finish(sql_query(__VA_ARGS__))
#define sql_each(row, ...) for (sqlite3_stmt *row = sql_query(__VA_ARGS__); sql_next(row);)

/* NULL for SQL's NULL. Valid until the next step. */
static inline const char *sql_text(sqlite3_stmt *row, int column)
{
	return (const char *)sqlite3_column_text(row, column);
}

static inline uint64_t sql_unsigned(sqlite3_stmt *row, int column)
{
	return (uint64_t)sqlite3_column_int64(row, column);
}

/* Copies the first column of every row. */
void sql_collect(sqlite3_stmt *row, string_list *strings);
