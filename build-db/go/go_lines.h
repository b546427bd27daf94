#pragma once

#include "build-db/go/go_table.h"

/*
 * Gives an object that has its sections, but no lines, those of the table; and its functions as symbols, if asked.
 * After a failure, the object keeps what was read.
 */
bool add_go_functions(const struct go_table *table, bool wants_symbols, struct object *object);
