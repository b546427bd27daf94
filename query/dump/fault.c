#include "query/dump/fault.h"

/* As much as a kernel's `Code:` line has. */
#define CODE_BEFORE_FAULT 40
#define CODE_FROM_FAULT 24

static void add_register(struct crash *crash, const char *name, uint64_t value)
{
	struct register_value named = { .value = value };

	snprintf(named.name, sizeof(named.name), "%s", name);
	vector_push(&crash->registers, named);
}

void add_fault_registers(const struct architecture *architecture, const struct symq_registers *registers,
			 struct crash *crash)
{
	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (register_is_known(registers, number) && architecture->register_names[number])
			add_register(crash, architecture->register_names[number], registers->values[number]);
	add_register(crash, architecture->pc_name, registers->pc);
}

void add_faulting_code(const struct machine *machine, uint64_t pc, struct crash *crash)
{
	struct faulting_code *code = &crash->code;
	size_t before = CODE_BEFORE_FAULT;
	size_t size = before + CODE_FROM_FAULT;

	if (!memory_read(machine, pc - before, code->bytes, size)) {
		/* The next page or the one before may be missing. */
		before = min_u64(before, pc % SMALLEST_PAGE);
		size = before + min_u64(CODE_FROM_FAULT, SMALLEST_PAGE - pc % SMALLEST_PAGE);
		if (!memory_read(machine, pc - before, code->bytes, size))
			return;
	}
	code->size = size;
	code->fault = before;
	code->address = pc;
}
