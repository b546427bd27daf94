/* Runtime addresses of one boot, placed by copies of /proc/kallsyms and /proc/modules. */
#pragma once

#include "common/kallsyms.h"
#include "query/resolve/addresses.h"
#include "query/resolve/scope.h"

/* Where a kernel or one section of a module was. */
struct placement {
	uint64_t base; /* for a kernel, its slide */
	struct target *target;
	uint32_t section;
};
typedef VECTOR(struct placement) placement_list;

struct placed_module {
	const char *name;
	placement_list sections;
	target_list other_builds;
};

struct kallsyms_boot {
	struct kallsyms copy;
	placement_list kernels; /* those that fit the copy */
	struct scope scope;     /* of those */
	VECTOR(struct placed_module) modules;
};

/* Fails unless a kernel in `scope` fits the copy. */
bool kallsyms_boot_open(const char *path, struct scope *scope, struct kallsyms_boot *boot);
void kallsyms_boot_deinit(struct kallsyms_boot *boot);
bool answer_by_kallsyms(struct kallsyms_boot *boot, struct probe probe, struct answers *answers);

struct loaded_module {
	uint64_t base, size;
	char *name;
};

struct module_list {
	VECTOR(struct loaded_module) modules; /* by base */
};

bool module_list_read(const char *path, struct module_list *list);
void module_list_deinit(struct module_list *list);
/* Where it adds neither an answer nor a note, the address is in no module. */
bool answer_by_module_list(const struct module_list *list, struct scope *scope, struct probe probe,
			   struct answers *answers);
