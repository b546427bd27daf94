/* A copy of /proc/kallsyms, or a System.map. */
#pragma once

#include "common/vector.h"

struct kallsyms_entry {
	uint64_t address;
	char *name;
	const char *module; /* NULL in vmlinux; equal names share a pointer */
	uint32_t position;  /* in the file */
	char type;          /* as nm prints it */
};

struct kallsyms {
	VECTOR(struct kallsyms_entry) entries; /* by address, then position */
	string_list modules;
	unsigned address_digits;
};

/* Refuses a zeroed copy and Debian's stub. The error does not name the file. */
bool kallsyms_read(const char *path, struct kallsyms *copy);
void kallsyms_deinit(struct kallsyms *copy);

static inline bool kallsyms_is_text(const struct kallsyms_entry *entry)
{
	return entry->type == 't' || entry->type == 'T' || entry->type == 'W' || entry->type == 'w';
}
