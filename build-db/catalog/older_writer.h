/*
 * Taking turns with version 1.0 on one database. That version drops the chunks that it does not know when it rewrites
 * an index. An input whose index it may have rewritten is marked as read by revision 1, so the next `add` reads it.
 */
#pragma once

#include "build-db/catalog/sql.h"

/* A condition in SQL. A catalog that version 1.0 made has no triggers, and may have copied its inputs' revisions. */
#define WATCHES_OLDER_WRITER "EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'older_writer_rewrites')"

/* Adds the triggers that do the marking. Only a published catalog has them, so our own writes never fire them. */
void watch_older_writer(struct sql *sql);
/* Drops them. If there were none, every input is marked. */
void unwatch_older_writer(struct sql *sql);
