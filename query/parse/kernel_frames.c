#include "query/parse/kernel_frames.h"

#include "query/crash/function_roles.h"

/* Steps over the `callee [module] from` or the `[<address>] (callee) from` that ends a lead. */
static struct span drop_callee(struct lead *lead)
{
	drop(lead, " from");
	drop(lead, ")");
	if (last_of(*lead) == ']') {
		struct lead rest = *lead;

		rest.end = memrchr(rest.start, '[', (size_t)(rest.end - rest.start)) ?: rest.start;
		drop_blanks(&rest);
		*lead = is_name_character(last_of(rest)) ? rest : *lead;
	}
	return drop_name(lead);
}

static bool follows_callee(struct lead lead)
{
	drop_callee(&lead);
	drop_blanks(&lead);
	return is_only_prefix(lead);
}

void note_callee(const struct kernel_place *place, struct trace_state *state)
{
	struct lead lead = place->lead;

	state->next_is_exact = function_roles(drop_callee(&lead), true) & INTERRUPTS_CALLER;
	*state->pc = 0;
}

/* A device's name ends a lead as a prefix does, in `pci 0000:00:00.0: quirk+0x0/0x20 took 27127 usecs`. */
static bool is_in_sentence(const struct kernel_place *place, const struct trace_state *state)
{
	const char *end = skip_blanks(place->trail);

	/* Another message may have been printed into a frame's line. */
	if (state->in_trace && place->location.offset)
		return false;
	if (*place->trail == '(' && place->trail[1] != ')')
		return true;
	while (is_letter(*end))
		end++;
	return end > skip_blanks(place->trail) && (*end == ' ' || !*end);
}

/* Many lines end in a number. It is a frame only if it has a frame's shape, or stands among frames. */
static bool is_bare_location(const struct kernel_place *place, const struct dialect *dialect, bool is_in_trace)
{
	char last = last_of(place->lead);

	if (dialect == &plain_frame)
		return !last || last == ']' || (is_in_trace && !strchr(",-+/", last));
	return dialect->flags & IS_CALLER ? is_in_trace : !(dialect->flags & NEEDS_NAME);
}

const struct dialect *dialect_of_place(const struct candidates *candidates, const struct kernel_place *place,
				       const struct trace_state *state)
{
	struct lead lead = place->lead;
	struct match match;
	const struct dialect *dialect = find_dialect(candidates, PLACE_ROWS, lead.start, lead.end, &match);

	/* Old arm kernels give the callee an offset too. */
	if (starts_with(place->trail, ") from ") || (dialect && dialect->flags & IS_CALLER && !follows_callee(lead)))
		dialect = &plain_mention;
	else if (!dialect)
		dialect = is_only_prefix(lead) && last_of(lead) != '<' && !is_in_sentence(place, state)
				  ? &plain_frame
				  : &plain_mention;
	if (place->location.kind == KERNEL_ADDRESS &&
	    !is_bare_location(place, dialect, place->is_bracketed || state->in_trace))
		return NULL;
	return dialect;
}

static enum role role_of_frame(const struct location *location, enum role usual, const char *trail,
			       struct trace_state *state)
{
	enum role role =
		(state->next_is_exact && !location->is_unreliable) || starts_with(trail, " (P") ? ROLE_PC : usual;

	/* On arm64, s390x and others, a trace starts with the place of the register dump before it. */
	if (equal(state->pc, location->text))
		role = state->pc_role;
	*state->pc = 0;
	if (!location->is_unreliable)
		state->has_met_slow_warning =
			location->name && *location->name == 'w' && starts_with(location->name, "warn_slowpath_");
	state->next_is_exact = !location->is_unreliable && has_kernel_role(location->name, INTERRUPTS_CALLER);
	return role;
}

void assign_role(struct location *location, const struct dialect *dialect, const char *trail, struct trace_state *state)
{
	location->role = dialect->flags & AFTER_TRAP && state->has_trapped ? ROLE_RETURN : dialect->role;
	if (dialect->meaning == FRAME)
		location->role = role_of_frame(location, location->role, trail, state);
	/* An offset of 0, as in "calling f+0x0/0x20", is a pointer to the function. */
	else if (dialect == &plain_mention && !location->offset)
		location->role = ROLE_PC;
	/* Only kernels in which a WARN was still a call print these parentheses. */
	else if (location->role == ROLE_WARNING && starts_with(trail, "()"))
		location->role = ROLE_RETURN;
	if (dialect->meaning == STOP)
		state->next_is_exact = false;
	if (dialect->flags & IS_REPEATED) {
		snprintf(state->pc, sizeof(state->pc), "%s", location->text);
		state->pc_role = location->role;
		state->has_trapped = false;
	}
	if (location->role != ROLE_PC && location->kind == KERNEL_SYMBOL && !location->offset &&
	    has_kernel_role(location->name, IS_RETURNED_TO))
		location->role = ROLE_LANDING;
}
