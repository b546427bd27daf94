/* What the writer and the readers of catalog.sql agree on. docs/catalog.md describes it. */
#pragma once

#include <stdint.h>

#define CATALOG_FILE "catalog.sqlite"
#define OBJECTS_FOLDER "objects"
#define CATALOG_APPLICATION_ID 0x53594d51 /* "SYMQ" */
/*
 * An older symdb refuses a newer catalog. So a new INDEX_VERSION raises this too, and so does any change that it would
 * undo. Readers take every format up to this one.
 */
#define CATALOG_VERSION 2

/* A catalog is never shared while it is written, so nobody needs SQLite's locks. */
#define LOCKLESS_VFS "unix-none"

/* The checksum takes the bytes that SQLite is told to reserve at the end of each page. */
#define CATALOG_PAGE_SIZE 4096
#define CATALOG_CHECKSUM_SIZE 8
#define CATALOG_CHECKSUM_OFFSET (CATALOG_PAGE_SIZE - CATALOG_CHECKSUM_SIZE)

/* Both counters in SQLite's header are published with this value. Any write by SQLite raises both. */
#define CATALOG_SEAL CATALOG_APPLICATION_ID
enum {
	SQLITE_WRITE_VERSION = 18,
	SQLITE_READ_VERSION = 19,
	SQLITE_CHANGE_COUNTER = 24,
	SQLITE_COUNTER_COPY = 92,
	SQLITE_HEADER_SIZE = 100
};
/* The value of both versions in WAL mode. */
#define SQLITE_WAL_VERSION 2

/* SQLite's integers are signed. This keeps the order of addresses, and is its own inverse. */
#define FLIP_ADDRESS(address) ((uint64_t)(address) ^ 1ULL << 63)
