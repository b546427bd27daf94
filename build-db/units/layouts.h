/* A kernel's structure offsets, from its DWARF. */
#pragma once

#include "build-db/dwarf/unit.h"
#include "query/lib/layouts.h"

/* Searching every unit would take longer than the rest of indexing. A few have all the structures between them. */
bool unit_has_layouts(const struct dwarf_unit *unit);
/* Adds the fields that the unit defines. `*layouts` is allocated with the first. */
void read_layouts(struct unit_cache *cache, const struct dwarf_unit *unit, struct layouts **layouts);
