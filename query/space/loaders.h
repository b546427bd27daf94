/* The ways to fill an address space, a file each. Errors name the copy's path. */
#pragma once

#include "query/space/space.h"

/* slide.c: every linked object in scope, or only each kernel, lies this far above its link addresses. */
bool space_load_slide(struct symq_space *space, uint64_t slide, bool only_kernels);

/* kallsyms.c: fails unless a kernel in scope fits the copy. */
bool space_load_kallsyms(struct symq_space *space, const char *path);
/* The copy's last entry at or before the address, or NULL. */
const struct kallsyms_entry *kallsyms_entry_before(const struct symq_space *space, uint64_t address);

/* modules.c. A list is read once, because each boot in a log needs it again. */
struct listed_module {
	uint64_t base, size;
	char *name;
};
typedef VECTOR(struct listed_module) module_list;

bool module_list_read(const char *path, module_list *list);
void module_list_free(module_list *list);
bool space_load_modules(struct symq_space *space, const module_list *list);
/* Places a build's code from the image's `bias`, or refuses the build if it does not fit in its `size`. */
build_placer place_module_code;

/* maps.c */
bool space_load_maps(struct symq_space *space, const char *path);
/*
 * Adds one mapping of a process. It joins the image of the mapping before, if that is of the same file. The caller may
 * then give the image its bias, which is otherwise worked out. `path` is empty for anonymous memory.
 */
struct image *space_map_file(struct symq_space *space, struct mapping mapping, const char *path, const char *build_id);

/* The address of the page at which the object starts. */
bool lowest_load_address(const struct symq_index *index, uint64_t *address);
/* The first page of an executable segment that fills `length` bytes of pages. */
enum symq_status find_code_mapping(const struct symq_index *index, uint64_t length, uint64_t *address);
