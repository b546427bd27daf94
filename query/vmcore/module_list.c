/* Finds the head of the list of modules. A kernel without KALLSYMS_ALL has no name for it. */
#include "query/lib/lookup.h"
#include "query/vmcore/modules.h"

/* Of all that a list could link, only a module lies in memory that it describes itself. */
static bool heads_modules(const struct kernel *kernel, uint64_t head, uint64_t next)
{
	struct kernel_module module = { .address = next - offset_of_field(kernel, "module.list") };
	uint64_t back;
	bool is_module = memory_word(kernel->memory, next + word_size(kernel->memory), &back) && back == head &&
			 read_module_regions(kernel, &module) && module.regions.count &&
			 module.regions.items->start % SMALLEST_PAGE == 0 && module_holds(&module, next) &&
			 !module_holds(&module, head);

	vector_free(&module.regions);
	return is_module;
}

static bool search_section(const struct kernel *kernel, uint64_t start, uint64_t size, uint64_t *head)
{
	unsigned word = word_size(kernel->memory);
	uint8_t page[SMALLEST_PAGE];

	for (uint64_t offset = 0; offset < min_u64(size, MAX_KERNEL_SIZE); offset += sizeof(page)) {
		uint64_t address = (start + offset) & -sizeof(page);

		if (!memory_read(kernel->memory, address, page, sizeof(page)))
			continue;
		for (struct cursor words = memory_cursor(kernel->memory, page, sizeof(page)); cursor_left(&words);
		     address += word) {
			uint64_t next = cursor_unsigned(&words, word);

			/* Modules lie within a branch's reach of the kernel. */
			if (next - start >= size && (next > address ? next - address : address - next) <= UINT32_MAX &&
			    heads_modules(kernel, *head = address, next))
				return true;
		}
	}
	return false;
}

bool find_module_list(const struct kernel *kernel, uint64_t *head)
{
	struct section_info data;
	uint32_t number = 0;
	uint64_t marker;

	if (kernel_symbol(kernel, "modules", head))
		return true;
	if (kernel_symbol(kernel, "_end", &marker) ||
	    next_section_named(kernel->index, ".data", &number, &data) != SYMQ_FOUND)
		return fail("the kernel's index has no symbol `modules`");
	if (!search_section(kernel, data.address + kernel->slide, data.size, head))
		*head = 0;
	return true;
}
