/* A kernel's tasks, and what each of its processors was doing. */
#pragma once

#include "query/lib/unwind.h"
#include "query/vmcore/dump_file.h"
#include "query/vmcore/kernel.h"

struct processor {
	uint64_t number;
	uint64_t task; /* its task_struct; 0 if unknown */
	struct symq_registers registers;
	bool has_registers;
	bool saved_its_own; /* it saved them for kdump, at the crash; else a hypervisor took them later */
};
typedef VECTOR(struct processor) processor_list;

/* Those that were running. Without the kernel's layouts it has only what the dump's notes say. */
void read_processors(const struct kernel *kernel, const struct dump_file *file, processor_list *processors);

/* Appends every thread but the idle ones. Fails if a list is broken, and has then appended those that it reached. */
bool list_tasks(const struct kernel *kernel, address_list *tasks);
