#include "query/lib/catalog_pages.h"

#include <pthread.h>
#include <sqlite3.h>

#include "common/bytes.h"
#include "common/hash.h"
#include "schema/catalog.h"

#define VFS_NAME "symq-checking"

/* Lies behind SQLite's own file structure, whose methods are then these. */
struct checked_file {
	sqlite3_io_methods methods;
	const sqlite3_io_methods *plain;
	bool is_edited;
};

static sqlite3_vfs *plain_vfs;
static sqlite3_vfs vfs;

bool catalog_is_sealed(const uint8_t *header)
{
	uint64_t counter = load_integer(header + SQLITE_CHANGE_COUNTER, 4, true);

	/* Damage to one of the two must not switch the checks off. */
	return counter == CATALOG_SEAL || counter != load_integer(header + SQLITE_COUNTER_COPY, 4, true);
}

bool catalog_is_in_wal_mode(sqlite3 *catalog)
{
	uint8_t header[SQLITE_HEADER_SIZE];
	sqlite3_file *file = NULL;

	sqlite3_file_control(catalog, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
	return file && file->pMethods && file->pMethods->xRead(file, header, sizeof(header), 0) == SQLITE_OK &&
	       header[SQLITE_WRITE_VERSION] == SQLITE_WAL_VERSION && header[SQLITE_READ_VERSION] == SQLITE_WAL_VERSION;
}

uint64_t catalog_page_checksum(const uint8_t *page, uint64_t number)
{
	return hash_bytes(page, CATALOG_CHECKSUM_OFFSET, number);
}

/* SQLite takes EIO for a corrupt database, but the next read may succeed. */
static int read_plain(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset)
{
	int status = ((struct checked_file *)file->pMethods)->plain->xRead(file, buffer, size, offset);

	return status == SQLITE_IOERR_CORRUPTFS ? SQLITE_IOERR_READ : status;
}

static int read_checked(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset)
{
	struct checked_file *checked = (struct checked_file *)file->pMethods;
	sqlite3_int64 within = offset % CATALOG_PAGE_SIZE;
	uint8_t page[CATALOG_PAGE_SIZE];
	int status;

	/* SQLite looks at the header first, and reads it again with its page. */
	if (checked->is_edited || offset + size <= SQLITE_HEADER_SIZE) {
		status = read_plain(file, buffer, size, offset);
		if (status == SQLITE_OK && !offset && size == SQLITE_HEADER_SIZE)
			checked->is_edited = !catalog_is_sealed(buffer);
		return status;
	}
	status = read_plain(file, page, sizeof(page), offset - within);
	if (status != SQLITE_OK)
		return status == SQLITE_IOERR_SHORT_READ ? SQLITE_CORRUPT : status;
	if (within + size > CATALOG_PAGE_SIZE ||
	    load_le64(page + CATALOG_CHECKSUM_OFFSET) != catalog_page_checksum(page, (uint64_t)offset / sizeof(page)))
		return SQLITE_CORRUPT;
	memcpy(buffer, page + within, (size_t)size);
	return SQLITE_OK;
}

static int open_checked(sqlite3_vfs *self, const char *name, sqlite3_file *file, int flags, int *granted)
{
	struct checked_file *checked = (struct checked_file *)((char *)file + self->szOsFile) - 1;
	int status = plain_vfs->xOpen(plain_vfs, name, file, flags, granted);

	if (status != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
		return status;
	*checked = (struct checked_file){ .methods = *file->pMethods, .plain = file->pMethods };
	/* Later versions may map the file, and so get round xRead. */
	checked->methods.iVersion = 1;
	checked->methods.xRead = read_checked;
	file->pMethods = &checked->methods;
	return SQLITE_OK;
}

static void register_vfs(void)
{
	plain_vfs = sqlite3_vfs_find(LOCKLESS_VFS);
	if (!plain_vfs)
		return;
	vfs = *plain_vfs;
	vfs.zName = VFS_NAME;
	vfs.szOsFile = (int)(align_up((uint64_t)vfs.szOsFile, sizeof(uint64_t)) + sizeof(struct checked_file));
	vfs.xOpen = open_checked;
	sqlite3_vfs_register(&vfs, false);
}

/* SQLite may outlive this library. */
__attribute__((destructor)) static void unregister_vfs(void)
{
	if (plain_vfs)
		sqlite3_vfs_unregister(&vfs);
}

const char *checking_vfs(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, register_vfs);
	return VFS_NAME;
}
