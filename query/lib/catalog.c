/* Searches of the catalog. */
#include "query/lib/catalog.h"

#include "common/scan.h"
#include "schema/catalog.h"

enum entry_column {
	TEXT_COLUMN_COUNT = 6,
	ENTRY_KIND = TEXT_COLUMN_COUNT,
	ENTRY_FLAGS,
	ENTRY_HEX_NAME_LENGTH,
	ENTRY_LOW,
	ENTRY_HIGH
};

#define SELECT "SELECT id, file, o.name, arch, release, version, kind, flags, hex_name_length, low, high FROM "
#define NAMED(name) "(SELECT object FROM name WHERE name IN (" name ", replace(" name ", '-', '_')) AND NOT is_package)"

/* ?1 is the key's text, ?2 its name, ?3 its number and ?4 its limit. */
static const char *const statements[] = {
	[WITH_ID] = SELECT "object o WHERE id = ?1",
	[WITH_ID_PREFIX] = SELECT "object o WHERE id >= lower(?1) AND id < lower(?1) || 'g'"
				  " AND (id = lower(?1) OR NOT EXISTS (SELECT 1 FROM object WHERE id = lower(?1)))",
	/* A package's name stands for its objects, unless an object has that name itself. */
	[WITH_NAME] = SELECT "name n JOIN object o ON id = object WHERE n.name = ?1 AND "
			     "is_package = (SELECT min(is_package) FROM name WHERE name = ?1)",
	[READ_FROM_PATH] =
		SELECT "object o WHERE id IN (SELECT object FROM source WHERE path = ?1 AND member = '' AND current)",
	[KERNELS_OF_RELEASE] = SELECT "object o WHERE kind = 'kernel' AND release IS ?1",
	[MODULES_OF_RELEASE] =
		SELECT "object o WHERE kind = 'module' AND release = ?1 AND (?2 IS NULL OR id IN " NAMED("?2") ")",
	[MODULES_OF_KERNEL] = SELECT "member JOIN object o ON id = module WHERE kernel = ?1",
	/* By the primary key, where one kernel's members lie together. Other orders read a page for each kernel. */
	[MODULE_OF_KERNEL] = SELECT "member INDEXED BY sqlite_autoindex_member_1 CROSS JOIN object o ON id = module"
				    " WHERE kernel = ?1 AND module IN " NAMED("?2"),
	[HOLDING_ADDRESS] = SELECT "object o INDEXED BY object_by_end WHERE high >= ?3 AND low <= ?3 LIMIT ?4",
	[WITH_HEX_NAME] = SELECT "object o WHERE hex_name_length > 0 AND hex_name_length >= ?3",
	[WITH_ID_AND_VERSION] = SELECT "object o WHERE id = ?1 AND EXISTS (SELECT 1 FROM source s WHERE object = id"
				       " AND substr(s.version, instr(s.version, ':') + 1) = ?2)",
	[ALL_KERNELS] = SELECT "object o WHERE kind = 'kernel'",
	[ALL_LINKED] = SELECT "object o WHERE high NOT NULL",
	[ALL_OBJECTS] = SELECT "object o",
	[NOT_IN_FILTER] = SELECT "unfiltered CROSS JOIN object o USING (id)",
};

static void drop_entries_from(struct catalog_entries *entries, size_t first)
{
	while (entries->count > first)
		free(entries->items[--entries->count].id);
}

void catalog_entries_free(struct catalog_entries *entries)
{
	drop_entries_from(entries, 0);
	free(entries->items);
	*entries = (struct catalog_entries){ 0 };
}

static const char *text_at(sqlite3_stmt *row, int column)
{
	return or_empty((const char *)sqlite3_column_text(row, column));
}

/* An entry's strings share one allocation, which starts with its id. */
static bool copy_strings(sqlite3_stmt *row, struct catalog_entry *entry)
{
	char **fields[TEXT_COLUMN_COUNT] = { &entry->id,   &entry->file,    &entry->name,
					     &entry->arch, &entry->release, &entry->version };
	size_t size = 0;

	for (int column = 0; column < TEXT_COLUMN_COUNT; column++)
		size += strlen(text_at(row, column)) + 1;

	char *next = malloc(size);

	for (int column = 0; next && column < TEXT_COLUMN_COUNT; column++)
		next = stpcpy(*fields[column] = next, text_at(row, column)) + 1;
	return next;
}

static bool append_entry(sqlite3_stmt *row, struct catalog_entries *entries)
{
	bool has_addresses = sqlite3_column_type(row, ENTRY_HIGH) != SQLITE_NULL;
	struct catalog_entry entry = { .flags = (uint32_t)sqlite3_column_int(row, ENTRY_FLAGS),
				       .hex_name_length = (uint32_t)sqlite3_column_int(row, ENTRY_HEX_NAME_LENGTH),
				       .low = has_addresses ? FLIP_ADDRESS(sqlite3_column_int64(row, ENTRY_LOW)) : 1,
				       .high = has_addresses ? FLIP_ADDRESS(sqlite3_column_int64(row, ENTRY_HIGH))
							     : 0 };

	while (entry.kind + 1 < KIND_COUNT && !equal(object_kind_name(entry.kind), text_at(row, ENTRY_KIND)))
		entry.kind++;
	if (entries->count == entries->capacity) {
		struct catalog_entry *items = reallocarray(entries->items, 2 * entries->capacity + 4, sizeof(*items));

		if (!items)
			return false;
		entries->items = items;
		entries->capacity = 2 * entries->capacity + 4;
	}
	if (!copy_strings(row, &entry))
		return false;
	entries->items[entries->count++] = entry;
	return true;
}

static int compare_entries(const void *left, const void *right)
{
	const struct catalog_entry *a = left;
	const struct catalog_entry *b = right;

	ORDER_BY(a->kind != KIND_KERNEL, b->kind != KIND_KERNEL);
	return strcmp(a->name, b->name) ?: strverscmp(a->release, b->release) ?: strcmp(a->id, b->id);
}

/* Two kernels may share a module, which is then found twice. */
void catalog_order_entries(struct catalog_entries *entries)
{
	size_t kept = 1;

	if (entries->count < 2)
		return;
	qsort(entries->items, entries->count, sizeof(*entries->items), compare_entries);
	for (size_t i = 1; i < entries->count; i++)
		if (equal(entries->items[i].id, entries->items[kept - 1].id))
			free(entries->items[i].id);
		else
			entries->items[kept++] = entries->items[i];
	entries->count = kept;
}

bool catalog_prepare(const struct symq_database *database, enum catalog_search search, sqlite3_stmt **statement)
{
	int status = sqlite3_prepare_v2(database->catalog, statements[search], -1, statement, NULL);

	return status == SQLITE_OK || catalog_failed(database, status);
}

bool catalog_append_rows(const struct symq_database *database, sqlite3_stmt *statement, struct catalog_entries *entries)
{
	int status;

	while ((status = sqlite3_step(statement)) == SQLITE_ROW && append_entry(statement, entries))
		continue;

	bool done = status == SQLITE_DONE || catalog_failed(database, status == SQLITE_ROW ? SQLITE_NOMEM : status);

	sqlite3_reset(statement);
	return done;
}

bool catalog_search(const struct symq_database *database, enum catalog_search search, struct catalog_key key,
		    struct catalog_entries *entries)
{
	auto_statement sqlite3_stmt *statement = NULL;

	if (!catalog_prepare(database, search, &statement))
		return false;
	/* A statement refuses the parameters that it has no use for, which does no harm. */
	sqlite3_bind_text(statement, 1, key.text, -1, SQLITE_STATIC);
	sqlite3_bind_text(statement, 2, key.name, -1, SQLITE_STATIC);
	sqlite3_bind_int64(statement, 3, (int64_t)(search == HOLDING_ADDRESS ? FLIP_ADDRESS(key.number) : key.number));
	sqlite3_bind_int64(statement, 4, key.limit ? (int64_t)key.limit : -1);

	bool done = catalog_append_rows(database, statement, entries);

	catalog_order_entries(entries);
	return done;
}

bool catalog_has_unnamed(const struct symq_database *database)
{
	auto_statement sqlite3_stmt *row = NULL;

	sqlite3_prepare_v2(database->catalog, "SELECT 1 FROM object WHERE name = id", -1, &row, NULL);
	return row && sqlite3_step(row) == SQLITE_ROW;
}

static void visit_rows(const struct symq_database *database, const char *query, const char *id, text_visitor *visit,
		       void *context)
{
	auto_statement sqlite3_stmt *row = NULL;

	if (sqlite3_prepare_v2(database->catalog, query, -1, &row, NULL) != SQLITE_OK ||
	    sqlite3_bind_text(row, 1, id, -1, SQLITE_STATIC) != SQLITE_OK)
		return;
	for (bool is_first = true; sqlite3_step(row) == SQLITE_ROW; is_first = false)
		visit(context, text_at(row, 0), is_first);
}

void catalog_each_source_path(const struct symq_database *database, const char *id, text_visitor *visit, void *context)
{
	visit_rows(database, "SELECT DISTINCT path FROM source WHERE object = ? ORDER BY current DESC, path LIMIT 4",
		   id, visit, context);
}

void catalog_each_version(const struct symq_database *database, const char *id, text_visitor *visit, void *context)
{
	visit_rows(database, "SELECT DISTINCT version FROM source WHERE object = ? AND version NOT NULL", id, visit,
		   context);
}

static bool find_by_id(const struct symq_database *database, const char *prefix, struct catalog_entries *entries)
{
	size_t before = entries->count;

	if (strlen(prefix) < MIN_ID_PREFIX || !is_hex_word(prefix))
		return true;
	if (!catalog_search(database, WITH_ID_PREFIX, (struct catalog_key){ .text = prefix }, entries))
		return false;
	return entries->count <= before + 1 ||
	       fail("%zu build IDs start with %s; give more of the one that you mean", entries->count - before, prefix);
}

bool catalog_find_objects(const struct symq_database *database, const char *object, struct catalog_entries *entries)
{
	size_t before = entries->count;

	return catalog_search(database, WITH_NAME, (struct catalog_key){ .text = object }, entries) &&
	       (entries->count > before || find_by_id(database, object, entries));
}

bool catalog_find_kernels(const struct symq_database *database, const char *kernel, struct catalog_entries *entries)
{
	size_t before = entries->count;

	if (!catalog_search(database, KERNELS_OF_RELEASE, (struct catalog_key){ .text = kernel }, entries) ||
	    (entries->count == before && !find_by_id(database, kernel, entries)))
		return false;
	if (entries->count > before && entries->items[before].kind != KIND_KERNEL)
		drop_entries_from(entries, before);
	return true;
}

static bool find_modules_named(const struct symq_database *database, const struct catalog_entries *kernels,
			       const char *release, const char *name, struct catalog_entries *entries)
{
	/* Modules may be indexed without their vmlinux. */
	if (!kernels->count)
		return catalog_search(database, MODULES_OF_RELEASE, (struct catalog_key){ release, name }, entries);
	for (size_t i = 0; i < kernels->count; i++)
		if (!catalog_search(database, name ? MODULE_OF_KERNEL : MODULES_OF_KERNEL,
				    (struct catalog_key){ kernels->items[i].id, name }, entries))
			return false;
	return true;
}

static bool append_by_id(const struct symq_database *database, const char *id, struct catalog_entries *entries)
{
	return catalog_search(database, WITH_ID, (struct catalog_key){ .text = id }, entries);
}

bool catalog_find_modules(const struct symq_database *database, const char *kernel, const char *object,
			  struct catalog_entries *entries)
{
	auto_entries struct catalog_entries kernels = { 0 };
	auto_entries struct catalog_entries named = { 0 };
	auto_entries struct catalog_entries by_id = { 0 };

	if (!catalog_find_kernels(database, kernel, &kernels))
		return false;
	if (!object)
		return find_modules_named(database, &kernels, kernel, NULL, entries);
	if (!find_modules_named(database, &kernels, kernel, object, &named) ||
	    (!named.count && !find_by_id(database, object, &by_id)) ||
	    (by_id.count && !find_modules_named(database, &kernels, kernel, by_id.items->name, &named)))
		return false;
	for (size_t i = 0; i < named.count; i++)
		if ((!by_id.count || equal(named.items[i].id, by_id.items->id)) &&
		    !append_by_id(database, named.items[i].id, entries))
			return false;
	return true;
}
