#pragma once

#include "build-db/read/source.h"
#include "common/text.h"

/* Applies the relocations of a module's section to a copy of it, so that it holds keys. */
bool relocate_section(const struct source *source, const struct elf_section *target, text *bytes);
