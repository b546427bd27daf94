#pragma once

#include "build-db/model/object.h"

/*
 * Numbers scopes and functions by their first use, which makes the bytes reproducible and a leaf's numbers
 * close, and drops the unused.
 */
void renumber_lines(struct lines *lines);
/* Makes each line number relative to its function's lowest. Returns those bases, by function from 0. */
uint32_t *make_lines_relative(struct lines *lines);
