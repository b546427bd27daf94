/* The modules that a kernel had loaded, from its own list. */
#pragma once

#include "common/bounds.h"
#include "query/vmcore/kernel.h"

#define MAX_MODULE_NAME_LENGTH 63

struct module_region {
	uint64_t start, size;
	uint64_t code_size; /* of the part that it starts with */
	bool is_init;
};

struct module_section {
	uint64_t address;
	char *name;
};

struct kernel_module {
	const struct machine *memory;
	struct vmcore *vmcore; /* for its placer */
	uint64_t address;      /* of its struct module */
	char name[MAX_MODULE_NAME_LENGTH + 1];
	char build_id[MAX_ID_LENGTH + 1];       /* in hex; empty if it has none */
	VECTOR(struct module_region) regions;   /* the memory that it still holds; its code starts the first */
	VECTOR(struct module_section) sections; /* those in that memory; none if their table or the build ID is lost */
};
typedef VECTOR(struct kernel_module) kernel_modules;

/* Appends a note if the list is broken, and for each module whose memory cannot be found. */
void read_modules(const struct kernel *kernel, kernel_modules *modules, string_list *notes);
/* module_list.c. `*head` is 0 if it has no name, and no module leads to it. */
bool find_module_list(const struct kernel *kernel, uint64_t *head);
/* For a module that has only its address. */
bool read_module_regions(const struct kernel *kernel, struct kernel_module *module);
void kernel_modules_free(kernel_modules *modules);
bool module_holds(const struct kernel_module *module, uint64_t address);
/* Whether the module's memory has a note with this build ID anywhere. */
bool module_has_note(const struct kernel_module *module, const char *build_id);
