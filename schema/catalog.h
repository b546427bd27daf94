/* What the writer and the readers of catalog.sql agree on. */
#pragma once

#include <stdint.h>

#define CATALOG_FILE "catalog.sqlite"
#define OBJECTS_FOLDER "objects"
#define CATALOG_APPLICATION_ID 0x53594d51 /* "SYMQ" */
#define CATALOG_VERSION 1

/* SQLite's integers are signed. This keeps the order of addresses, and is its own inverse. */
#define FLIP_ADDRESS(address) ((uint64_t)(address) ^ 1ULL << 63)
