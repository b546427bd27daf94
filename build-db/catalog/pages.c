#include "build-db/catalog/pages.h"

#include <fcntl.h>

#include "common/bytes.h"
#include "common/error.h"
#include "common/text.h"
#include "query/lib/catalog_pages.h"
#include "schema/catalog.h"

#define WRITE_SIZE (256U << 10)

/* The file that SQLite has open, which a rename cannot change. */
struct page_reader {
	sqlite3_file *file;
	sqlite3_int64 size, offset;
	int status;
	size_t page_size; /* only the last page of an edited catalog can be short */
	uint8_t page[CATALOG_PAGE_SIZE];
};

static void start_reading(sqlite3 *catalog, struct page_reader *reader)
{
	*reader = (struct page_reader){ 0 };
	sqlite3_file_control(catalog, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&reader->file);
	reader->status = reader->file->pMethods->xFileSize(reader->file, &reader->size);
}

static bool next_page(struct page_reader *reader)
{
	reader->offset += (sqlite3_int64)reader->page_size;
	if (reader->status != SQLITE_OK || reader->offset >= reader->size)
		return false;
	reader->page_size = min_u64(CATALOG_PAGE_SIZE, (uint64_t)(reader->size - reader->offset));
	reader->status =
		reader->file->pMethods->xRead(reader->file, reader->page, (int)reader->page_size, reader->offset);
	return reader->status == SQLITE_OK;
}

int read_catalog_seal(sqlite3 *catalog, bool *is_edited)
{
	struct page_reader reader;

	start_reading(catalog, &reader);
	*is_edited = next_page(&reader) && !catalog_is_sealed(reader.page);
	return reader.status;
}

int check_catalog_pages(sqlite3 *catalog)
{
	struct page_reader reader;

	start_reading(catalog, &reader);
	while (next_page(&reader))
		continue;
	return reader.status;
}

static void seal_page(uint8_t *page, uint64_t number)
{
	if (!number) {
		store_integer(page + SQLITE_CHANGE_COUNTER, 4, true, CATALOG_SEAL);
		store_integer(page + SQLITE_COUNTER_COPY, 4, true, CATALOG_SEAL);
	}
	store_integer(page + CATALOG_CHECKSUM_OFFSET, CATALOG_CHECKSUM_SIZE, false,
		      catalog_page_checksum(page, number));
}

bool copy_catalog_pages(sqlite3 *catalog, const char *path, bool seal)
{
	auto_close int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
	auto_text text pending = { 0 };
	struct page_reader reader;
	bool written = descriptor >= 0;

	start_reading(catalog, &reader);
	while (written && next_page(&reader)) {
		if (seal)
			seal_page(reader.page, (uint64_t)reader.offset / CATALOG_PAGE_SIZE);
		put_bytes(&pending, reader.page, reader.page_size);
		if (pending.count == WRITE_SIZE) {
			written = write_fully(descriptor, pending.items, pending.count);
			pending.count = 0;
		}
	}
	if (reader.status != SQLITE_OK)
		return fail("cannot read %s: %s", sqlite3_db_filename(catalog, "main"), sqlite3_errstr(reader.status));
	return (written && write_fully(descriptor, pending.items, pending.count) &&
		(!seal || fsync(descriptor) == 0)) ||
	       fail_errno("cannot write %s", path);
}
