/* symdb list */
#include <fnmatch.h>

#include "build-db/commands/commands.h"
#include "query/lib/catalog.h"

#define FLUSH_SIZE (64U << 10)

/* Each statement's first columns are what a glob may match, and its column names are the JSON keys. */
struct listing {
	const char *statement;
	int matched_columns;
	void (*put_line)(text *output, sqlite3_stmt *row);
};

enum object_field {
	FIELD_ID,
	FIELD_NAME,
	FIELD_RELEASE,
	FIELD_OTHER_NAMES,
	FIELD_ARCH,
	FIELD_VERSION,
	FIELD_HAS_LINES,
	FIELD_MODULES
};

#define OBJECTS_WHERE(condition)                                                                                       \
	"SELECT o.id, o.name, release, n.names, arch, version, has_lines,"                                             \
	" iif(kind = 'kernel', (SELECT count(*) FROM member WHERE kernel = o.id), NULL) modules, build_id, kind,"      \
	" ?1 || '/' || index_file 'index', index_bytes, symbols, names_only, note,"                                    \
	" (SELECT max(package) FROM source WHERE object = o.id) package"                                               \
	" FROM objects o LEFT JOIN (SELECT object, group_concat(name, char(1)) names FROM name GROUP BY object) n"     \
	" ON n.object = o.id WHERE " condition " ORDER BY kind != 'kernel', o.name, release, o.id"

static void put_column(text *output, const char *value, size_t width)
{
	size_t start = output->count;

	put_printable(output, or_empty(value));
	put_repeated(output, ' ', 2 + width - min_u64(width, output->count - start));
}

static void put_object(text *output, sqlite3_stmt *row)
{
	put_column(output, sql_text(row, FIELD_ID), 40);
	put_column(output, sql_text(row, FIELD_ARCH), 7);
	put_column(output, sqlite3_column_int(row, FIELD_HAS_LINES) ? "lines" : "names", 0);
	put_printable(output, or_empty(sql_text(row, FIELD_NAME)));
	for (const int *field = (const int[]){ FIELD_RELEASE, FIELD_VERSION, 0 }; *field; field++)
		if (sql_text(row, *field)) {
			put_char(output, ' ');
			put_printable(output, sql_text(row, *field));
		}
	if (sql_text(row, FIELD_MODULES))
		put_format(output, " (%s module%s)", sql_text(row, FIELD_MODULES),
			   sqlite3_column_int(row, FIELD_MODULES) == 1 ? "" : "s");
}

static void put_failure(text *output, sqlite3_stmt *row)
{
	for (int column = 0; column < 3; column++)
		if (sql_text(row, column)) {
			put(output, column ? ": " : "");
			put_printable(output, sql_text(row, column));
		}
}

static void put_json_names(text *output, const char *names)
{
	auto_free char *copy = must_copy(or_empty(names));
	char *rest = copy;

	put_char(output, '[');
	for (const char *name; names && (name = strsep(&rest, "\1"));) {
		put_json_string(output, name);
		put(output, rest ? "," : "");
	}
	put_char(output, ']');
}

static void put_json_row(text *output, sqlite3_stmt *row)
{
	put_char(output, '{');
	for (int column = 0; column < sqlite3_column_count(row); column++) {
		const char *key = sqlite3_column_name(row, column);

		if (equal(key, "names")) {
			put_json_key(output, key);
			put_json_names(output, sql_text(row, column));
		} else if (equal(key, "has_lines") || equal(key, "names_only")) {
			put_json_bool(output, key, sqlite3_column_int(row, column));
		} else if (sqlite3_column_type(row, column) == SQLITE_INTEGER) {
			put_json_number(output, key, (uint64_t)sqlite3_column_int64(row, column));
		} else {
			put_json_field(output, key, sql_text(row, column));
		}
	}
	put_char(output, '}');
}

static bool matches(const char *glob, sqlite3_stmt *row, int column_count)
{
	for (int column = 0; column < column_count; column++) {
		auto_free char *copy = must_copy(or_empty(sql_text(row, column)));
		char *rest = copy;

		for (const char *name; (name = strsep(&rest, "\1"));)
			if (*name && fnmatch(glob, name, 0) == 0)
				return true;
	}
	return false;
}

int list_command(const struct invocation *invocation)
{
	static const struct listing objects = { OBJECTS_WHERE("1"), FIELD_OTHER_NAMES + 1, put_object };
	static const struct listing kernels = { OBJECTS_WHERE("kind = 'kernel'"), FIELD_OTHER_NAMES + 1, put_object };
	static const struct listing failures = { "SELECT * FROM failures WHERE ?1 NOT NULL ORDER BY path, member", 2,
						 put_failure };
	const struct listing *listing = invocation->failures ? &failures : invocation->kernels ? &kernels : &objects;
	auto_free char *folder = realpath(invocation->folder, NULL);
	auto_store struct store store = { 0 };
	auto_text text output = { 0 };

	if (!store_open(invocation->folder, STORE_READ, &store))
		return cannot_run();
	sql_each (row, &store.sql, listing->statement, "s", folder) {
		if (invocation->argument_count && !matches(invocation->arguments[0], row, listing->matched_columns))
			continue;
		(invocation->add.json ? put_json_row : listing->put_line)(&output, row);
		put_char(&output, '\n');
		if (output.count > FLUSH_SIZE)
			text_flush(&output);
	}
	text_flush(&output);
	return EXIT_DONE;
}
