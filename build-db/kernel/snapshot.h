/* A kernel or a module from the memory of a dump: see schema/snapshot.h. */
#pragma once

#include "build-db/read/read.h"
#include "common/cursor.h"

bool is_snapshot_file(const char *path);
/* Each fills an object that has only its pool. */
bool read_snapshot_file(const char *path, struct object *object, struct shortfall *shortfall);
bool read_snapshot(struct cursor bytes, struct object *object, struct shortfall *shortfall);
