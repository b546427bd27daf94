/* A kernel's dump, as a format of query/dump/dump.h. */
#pragma once

#include "query/dump/dump.h"
#include "query/vmcore/dump_file.h"
#include "query/vmcore/modules.h"

struct vmcore {
	struct dump dump;
	struct resolver *resolver;
	struct dump_file file;
	struct kernel kernel;
	struct field_cache fields;
	kernel_modules modules;
	char *advice; /* what to index so that the kernel's structures can be read; NULL if they can */
};

extern const struct dump_format vmcore_format;

/* place_kernel.c: fills the address space, and `kernel`. False on an error in the database. */
bool place_kernel_and_modules(struct vmcore *vmcore);
/* place_modules.c */
bool place_modules(struct vmcore *vmcore);
/* stacks.c */
bool read_vmcore_crash(struct vmcore *vmcore, bool all_tasks, struct crash *crash);
