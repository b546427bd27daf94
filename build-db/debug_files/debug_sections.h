/* The DWARF sections, inflated and relocated once for all threads. */
#pragma once

#include "build-db/dwarf/file.h"
#include "build-db/read/source.h"
#include "common/text.h"

struct debug_section {
	struct elf_section section; /* its handle is NULL if the file has none */
	const uint8_t *bytes;       /* in the file's mapping, or in `copy` */
	size_t size;
	text copy;
};

struct debug_sections {
	const struct elf_file *file;
	bool is_lean;
	struct debug_section sections[DEBUG_KIND_COUNT];
};

bool debug_sections_load(const struct elf_file *file, const struct read_request *request, struct debug_sections *debug);
bool debug_sections_relocate(struct debug_sections *debug, const struct source *source);
/* The same for the sections whose names end in `.dwo`. */
bool debug_sections_load_split(const struct elf_file *file, bool is_lean, struct debug_sections *debug);
/* Its units are yet to be listed. */
struct dwarf_file debug_sections_view(const struct debug_sections *debug);
void debug_sections_deinit(struct debug_sections *debug);
