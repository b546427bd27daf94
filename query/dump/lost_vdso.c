#include "query/dump/lost_vdso.h"

static bool is_in_lost_vdso(struct address_cache *cache, uint64_t address)
{
	struct space_hit hit;

	return find_address(cache, address, &hit) && hit.mapping && hit.mapping->image->kind == IMAGE_MEMORY &&
	       equal(hit.mapping->image->name, LOST_VDSO);
}

enum step_result unwind_lost_trampoline(struct address_cache *cache, uint64_t callee, struct symq_registers *registers)
{
	const struct machine *machine = cache->walker->machine;
	const struct symq_registers trampoline = *registers;
	enum step_result result = STEP_DONE;
	int best = 0;

	if (!is_in_lost_vdso(cache, registers->pc) || is_in_lost_vdso(cache, callee))
		return STEP_NO_RULE;
	for (unsigned layout = 0; result != STEP_NO_RULE; layout++) {
		struct symq_registers stopped = trampoline;
		uint64_t word;

		if ((result = unwind_signal_frame(machine, layout, &stopped)) != STEP_DONE)
			continue;
		/* Either may be bad in a real frame: `pc` after a null call, and the stack after an overflow. */
		int score = is_code(cache, stopped.pc) +
			    memory_integer(machine, stopped.values[machine->architecture->stack_pointer], 1, &word);

		/* On a tie the later layout wins: its siginfo_t can look like registers to the earlier one. */
		if (score && score >= best) {
			best = score;
			*registers = stopped;
		}
	}
	return best ? STEP_DONE : STEP_NO_RULE;
}
