#include "query/vmcore/per_cpu.h"

#include <inttypes.h>

#include "query/space/space.h"
#include "query/vmcore/vmcore.h"

/* The kernel's structure for a module is one of the module's own sections. */
static bool find_module_area(const struct kernel *kernel, const struct image *module, uint64_t *start)
{
	struct section_info section;

	vector_each (placement, &module->placements)
		if (placement->section && index_section(placement->target->index, placement->section, &section) &&
		    equal(section.name, ".gnu.linkonce.this_module"))
			return read_field(kernel, placement->start, "module.percpu", start);
	return fail("the dump does not show where the per-CPU variables of %s are", module->name);
}

bool find_cpu_copy(struct dump *dump, const struct image *module, uint64_t cpu, uint64_t *address)
{
	const struct kernel *kernel = &((struct vmcore *)dump)->kernel;
	uint64_t count = 1;
	uint64_t start = 0;
	uint64_t symbol;

	/* A kernel without SMP has neither variable. */
	if (kernel_symbol(kernel, "__per_cpu_offset", &symbol) && !kernel_variable(kernel, "nr_cpu_ids", 4, &count))
		return false;
	if (cpu >= count)
		return fail("the kernel has %" PRIu64 " CPU%s, and so no CPU %" PRId64, count, count == 1 ? "" : "s",
			    (int64_t)cpu);
	if (module && !find_module_area(kernel, module, &start))
		return false;
	return kernel_per_cpu(kernel, start + *address, cpu, address);
}
