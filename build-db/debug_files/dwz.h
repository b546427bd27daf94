/* The dwz file that holds what several debug files share. */
#pragma once

#include "build-db/read/source.h"

/* Takes only a file with the build ID that the link gives. Leaves `dwz` closed if the source needs none. */
bool open_dwz_file(const struct source *source, struct elf_file *dwz);
