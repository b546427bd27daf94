/* The dwz file that holds what several debug files share. */
#pragma once

#include "build-db/read/source.h"

/* Leaves `dwz` closed if the source needs none. libdw would take any file at the linked path; this checks its build ID.
 */
bool open_dwz_file(const struct source *source, struct elf_file *dwz);
