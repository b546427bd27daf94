#include "query/core/sites.h"

bool find_site(struct sites *sites, uint64_t address, struct space_hit *hit)
{
	struct site *site = &sites->cache[address % CACHED_SITES];

	if (!site->is_filled || site->address != address) {
		site->address = address;
		site->is_filled = space_find(sites->walker->space, address, &site->hit) != SYMQ_ERROR;
	}
	*hit = site->hit;
	return site->is_filled;
}

const char *symbol_starting_at(struct sites *sites, uint64_t address)
{
	struct space_hit hit;

	return find_site(sites, address, &hit) && has_one_build(&hit) && !hit.location.offset ? hit.location.symbol
											      : NULL;
}

bool is_code(struct sites *sites, uint64_t address)
{
	const struct walker *walker = sites->walker;
	struct space_hit hit;
	/* The step from there meets the error again, and reports it. */
	bool is_in_image = !find_site(sites, address, &hit) || hit.mapping;

	return walker->is_code ? walker->is_code(walker->machine.context, address, is_in_image) : is_in_image;
}

bool lies_in_code(struct sites *sites, const struct symq_registers *registers)
{
	return is_code(sites, frame_address(registers)) || is_code(sites, registers->pc);
}

enum verdict follows_call(struct sites *sites, const struct symq_registers *caller)
{
	const struct walker *walker = sites->walker;
	struct symq_registers interrupted = *caller;
	enum verdict verdict = VERDICT_UNKNOWN;
	struct space_hit hit;

	if (!lies_in_code(sites, caller))
		return VERDICT_CONTRADICTS;
	if (find_site(sites, frame_address(caller), &hit) && has_one_build(&hit)) {
		const struct symq_index *index = hit.placement->target->index;

		verdict = check_call_site(index, hit.key + 1);
		if (verdict == VERDICT_FITS || index_is_signal_frame(index, hit.key) == SYMQ_FOUND)
			return VERDICT_FITS;
	}
	if (!walker->is_kernel && unwind_signal_trampoline(&walker->machine, symbol_starting_at(sites, caller->pc),
							   &interrupted) != STEP_NO_RULE)
		return VERDICT_FITS;
	return verdict;
}

static bool is_in_lost_vdso(struct sites *sites, uint64_t address)
{
	struct space_hit hit;

	return find_site(sites, address, &hit) && hit.mapping && hit.mapping->image->kind == IMAGE_MEMORY &&
	       equal(hit.mapping->image->name, LOST_VDSO);
}

enum step_result unwind_lost_trampoline(struct sites *sites, uint64_t callee, struct symq_registers *registers)
{
	const struct machine *machine = &sites->walker->machine;
	const struct symq_registers trampoline = *registers;
	enum step_result result = STEP_DONE;
	int best = 0;

	if (!is_in_lost_vdso(sites, registers->pc) || is_in_lost_vdso(sites, callee))
		return STEP_NO_RULE;
	for (unsigned layout = 0; result != STEP_NO_RULE; layout++) {
		struct symq_registers stopped = trampoline;
		uint64_t word;

		if ((result = unwind_signal_frame(machine, layout, &stopped)) != STEP_DONE)
			continue;
		/* A null call spoils only the first, and a stack overflow only the second. */
		int score = is_code(sites, stopped.pc) +
			    machine_read(machine, stopped.values[machine->architecture->stack_pointer], 1, &word);

		/* The later layout is the one with a siginfo_t, in which the other would find a faulting address and a
		 * stack. */
		if (score && score >= best) {
			best = score;
			*registers = stopped;
		}
	}
	return best ? STEP_DONE : STEP_NO_RULE;
}
