/* What each of a kernel's processors was doing. */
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
/* The address of its run queue. */
bool find_run_queue(const struct kernel *kernel, uint64_t cpu, uint64_t *queue);
