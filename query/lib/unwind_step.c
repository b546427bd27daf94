/* The public form of the step. */
#include <inttypes.h>

#include "query/lib/lookup.h"
#include "query/lib/unwind.h"

_Static_assert(SYMQ_REGISTER_COUNT == REGISTER_COUNT, "symq_registers holds every register of common/arch.h");

static bool read_by_caller(void *context, uint64_t address, void *buffer, size_t size)
{
	const struct symq_machine *machine = context;

	return machine->read(machine->context, address, buffer, size) == 0 ||
	       fail("the memory at 0x%" PRIx64 " cannot be read", address);
}

static enum step_result step(const struct machine *machine, const struct symq_index *index,
			     const struct symq_location *location, struct symq_registers *registers)
{
	bool is_placed = index && location && location_section(location);
	enum step_result result = STEP_NO_RULE;
	uint64_t key;

	if (!index || !index_is_kernel_code(index))
		result = unwind_signal_trampoline(machine, NULL, registers);
	if (result != STEP_NO_RULE)
		return result;
	if (!is_placed) {
		error_set(0, "the frame lies in no index");
		return STEP_NO_RULE;
	}
	if (index_component_state(index, CHUNK_UNWIND_MAP) == COMPONENT_PREDATED) {
		error_set(0, "%s was indexed before symq kept unwind rules; add its sources again",
			  index_text(index, OBJECT_NAME));
		return STEP_NO_RULE;
	}
	return location_key(index, location, &key) ? unwind_by_index(machine, index, key, registers) : STEP_DAMAGED;
}

enum symq_status symq_unwind_step(const struct symq_machine *machine, const struct symq_index *index,
				  const struct symq_location *location, struct symq_registers *registers)
{
	struct machine own = { architecture_named(machine->arch), read_by_caller, (void *)machine,
			       machine->signature_mask };

	if (!own.architecture) {
		error_set(0, "the architecture '%s' cannot be unwound", or_empty(machine->arch));
		return SYMQ_ERROR;
	}
	if (index && !equal(index_text(index, OBJECT_ARCH), machine->arch)) {
		error_set(0, "%s is not for %s", index_text(index, OBJECT_NAME), machine->arch);
		return SYMQ_ERROR;
	}
	switch (step(&own, index, location, registers)) {
	case STEP_DONE:
		return SYMQ_FOUND;
	case STEP_OUTERMOST:
		return SYMQ_ABSENT;
	case STEP_NO_RULE:
		return SYMQ_GAP;
	default:
		return SYMQ_ERROR;
	}
}
