/* Split DWARF: a unit's entries are in a `.dwo` file, in its `.o` file, or in a `.dwp` package of all units. */
#pragma once

#include "build-db/debug_files/debug_sections.h"
#include "build-db/dwarf/unit.h"

struct split_file {
	struct elf_file elf;
	struct debug_sections sections;
};

/* Where to look. Threads share it. */
struct split_search {
	char *folder; /* of the linked file; NULL for a package's member */
	struct split_file package;
	struct dwarf_file package_dwarf; /* empty if there is no package */
	char *package_error;
	bool is_lean;
};

/* `path` is the linked file's, or NULL. */
void split_search_init(struct split_search *search, const char *path, bool is_lean);
void split_search_deinit(struct split_search *search);

struct split_unit {
	struct split_file file; /* closed if the unit is in the package */
	struct dwarf_file dwarf;
	struct unit_cache cache;
	struct dwarf_unit *unit;
};

#define SPLIT_UNIT_CLOSED ((struct split_unit){ .file.elf = ELF_FILE_CLOSED })

static inline bool is_skeleton(const struct dwarf_unit *unit)
{
	return entry_has(&unit->root, AT_SPLIT_NAME);
}

bool open_split_unit(const struct split_search *search, const struct dwarf_unit *skeleton, struct split_unit *split);
void split_unit_close(struct split_unit *split);
