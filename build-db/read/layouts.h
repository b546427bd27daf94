/* A kernel's structure offsets, from its DWARF. */
#pragma once

#include "build-db/read/source.h"

/* Fills the object's layouts with those that it finds. */
void read_layouts(struct source *source);
