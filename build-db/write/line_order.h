#pragma once

#include "build-db/model/object.h"

/*
 * Numbers scopes and functions by their first use, which makes the bytes reproducible and a leaf's numbers
 * close, and drops the unused.
 */
void renumber_lines(struct lines *lines);
/* Makes each line number relative to its function's lowest. Returns those bases, by function from 0. */
uint32_t *make_lines_relative(struct lines *lines);
/* Tells each place of the symbol map which function its code starts in, so that a reader can fetch it early. */
void add_function_hints(const struct lines *lines, map_rows *places);
