/*
 * The DWARF sections that lines need, inflated and relocated once. Each thread then opens its own libdw
 * handle on these same bytes.
 */
#pragma once

#include <elfutils/libdw.h>

#include "build-db/read/source.h"
#include "common/text.h"

enum debug_section_kind {
	DEBUG_INFO,
	DEBUG_STR,
	DEBUG_LINE,
	DEBUG_ABBREV,
	DEBUG_LINE_STR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_ADDR,
	DEBUG_STR_OFFSETS,
	DEBUG_KIND_COUNT
};

struct debug_section {
	struct elf_section section; /* its handle is NULL if the file has none */
	const uint8_t *bytes;       /* in the file's mapping, or in `copy` */
	size_t size;
	text copy;
};

struct debug_sections {
	const struct elf_file *file;
	struct debug_section sections[DEBUG_KIND_COUNT];
};

bool debug_sections_load(const struct elf_file *file, unsigned threads, struct debug_sections *debug);
bool debug_sections_relocate(struct debug_sections *debug, const struct source *source);
/* Moves the line sequences of discarded code out of the way of live code, with which libdw would mix them. */
void debug_sections_move_dead_lines(struct debug_sections *debug, bool zero_is_code);
/* Lets the kernel take back the pages read so far, which would otherwise count as our memory. */
void debug_sections_release_pages(const struct debug_sections *debug);
void debug_sections_deinit(struct debug_sections *debug);

struct dwarf_handle {
	Elf *elf;
	Dwarf *dwarf;
};

bool dwarf_handle_open(const struct debug_sections *debug, struct dwarf_handle *handle);
void dwarf_handle_close(struct dwarf_handle *handle);
