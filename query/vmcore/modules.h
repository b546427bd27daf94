/* The modules that a kernel had loaded, from its own list. */
#pragma once

#include "common/bounds.h"
#include "query/vmcore/kernel.h"

#define MAX_MODULE_NAME_LENGTH 63

struct module_region {
	uint64_t start, size;
};

struct module_section {
	uint64_t address;
	char *name;
};

struct kernel_module {
	const struct machine *memory;
	char name[MAX_MODULE_NAME_LENGTH + 1];
	char build_id[MAX_ID_LENGTH + 1];       /* in hex; empty if it has none */
	VECTOR(struct module_region) regions;   /* the memory that it still holds; its code starts the first */
	VECTOR(struct module_section) sections; /* those in that memory; none if their table or the build ID is lost */
};
typedef VECTOR(struct kernel_module) kernel_modules;

/* Appends a note if the list is broken, and for each module whose memory cannot be found. */
void read_modules(const struct kernel *kernel, kernel_modules *modules, string_list *notes);
void kernel_modules_free(kernel_modules *modules);
bool module_holds(const struct kernel_module *module, uint64_t address);
/* Whether the module's memory has a note with this build ID anywhere. */
bool module_has_note(const struct kernel_module *module, const char *build_id);
