#include "query/vmcore/kernel.h"

#include "query/lib/lookup.h"

/* Of several symbols with one name, the kernel's own code means the global one. */
static bool find_symbol(const struct symq_index *index, const char *name, struct symbol_info *found)
{
	struct name_search search;
	struct symbol_info symbol;
	enum symq_status status;
	size_t count = 0;

	if (!name_search_begin(index, name, &search))
		return false;
	while ((status = name_search_next(index, &search, &symbol)) == SYMQ_FOUND) {
		*found = symbol;
		if (symbol.flags & SYMBOL_GLOBAL)
			return true;
		count++;
	}
	return status != SYMQ_ERROR &&
	       (count == 1 || fail("the kernel's index has %s symbol `%s`", count ? "more than one" : "no", name));
}

bool kernel_symbol(const struct kernel *kernel, const char *name, uint64_t *address)
{
	struct symbol_info symbol;
	struct section_info section;

	if (!kernel->index)
		return fail("the kernel is not indexed");
	if (!find_symbol(kernel->index, name, &symbol) || !index_section(kernel->index, symbol.section, &section))
		return false;
	/* Before Linux 6.15, x86-64's per-CPU variables are offsets from 0, which do not slide. */
	*address =
		symbol.key - section.key + (section.flags & SECTION_NO_ADDRESS ? 0 : section.address + kernel->slide);
	*address &= address_mask(kernel->architecture);
	return true;
}

bool kernel_variable(const struct kernel *kernel, const char *name, unsigned size, uint64_t *value)
{
	uint64_t address;

	return kernel_symbol(kernel, name, &address) && memory_integer(kernel->memory, address, size, value);
}

bool kernel_per_cpu(const struct kernel *kernel, uint64_t address, uint64_t cpu, uint64_t *copy)
{
	uint64_t offsets;
	uint64_t offset = 0;

	/* A kernel without SMP has only the one copy. */
	if (kernel_symbol(kernel, "__per_cpu_offset", &offsets) &&
	    !memory_word(kernel->memory, offsets + cpu * word_size(kernel->memory), &offset))
		return false;
	*copy = (address + offset) & address_mask(kernel->architecture);
	return true;
}

const char *function_at(const struct kernel *kernel, uint64_t address)
{
	uint64_t link_address = (address - kernel->slide) & address_mask(kernel->architecture);
	struct symq_location location;

	return kernel->index && symq_lookup(kernel->index, link_address, &location) == SYMQ_FOUND ? location.symbol
												  : NULL;
}

bool is_in_function(const struct kernel *kernel, uint64_t address, const char *const *names)
{
	const char *function = function_at(kernel, address);

	for (; function && *names; names++)
		if (starts_with(function, *names) && strcspn(function, ".") == strlen(*names))
			return true;
	return false;
}

bool read_field(const struct kernel *kernel, uint64_t base, const char *field, uint64_t *value)
{
	return require_field(kernel, field) && memory_integer(kernel->memory, base + offset_of_field(kernel, field),
							      size_of_field(kernel, field), value);
}

bool read_field_text(const struct kernel *kernel, uint64_t base, const char *field, char *string, size_t capacity)
{
	return require_field(kernel, field) &&
	       memory_string(kernel->memory, base + offset_of_field(kernel, field), string,
			     min_u64(capacity - 1, size_of_field(kernel, field)) + 1);
}

bool read_list(const struct kernel *kernel, uint64_t head, const char *link, size_t limit, address_list *structures)
{
	size_t first = structures->count;
	bool is_whole = require_field(kernel, link) && memory_list(kernel->memory, head, limit, structures);

	for (size_t i = first; i < structures->count; i++)
		structures->items[i] -= offset_of_field(kernel, link);
	return is_whole;
}
