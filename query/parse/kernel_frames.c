/* Locations in the kernel's own traces, of every architecture. docs/crash-logs.md lists the shapes. */
#include <inttypes.h>

#include "query/parse/dialects.h"
#include "query/parse/lead.h"

#define ADDRESS_DIGITS 8
#define SEGMENT_DIGITS 4

/* What a line gives a location as. */
enum setting {
	AS_FRAME,
	AS_CALLER, /* arm's `callee from caller` */
	AS_PC,
	AS_PSW, /* s390x's program counter, which has stepped over a trap */
	AS_LINK_REGISTER,
	AS_WARNING,
	AS_PROSE, /* in any other sentence */
};

/* What stands right before a location, once its address and segment are stepped over. */
static const struct {
	const char *words;
	enum setting setting;
} introductions[] = {
	{ "RIP:", AS_PC },
	{ "RIP", AS_PC },
	{ "EIP:", AS_PC },
	{ "EIP is at", AS_PC },
	{ "IP:", AS_PC },
	{ "pc :", AS_PC },
	{ "PC is at", AS_PC },
	{ "NIP", AS_PC },
	{ "epc :", AS_PC },
	{ "Krnl PSW :", AS_PSW },
	{ "lr :", AS_LINK_REGISTER },
	{ "LR is at", AS_LINK_REGISTER },
	{ "LR", AS_LINK_REGISTER },
	{ "LR =", AS_LINK_REGISTER },
	{ "ra :", AS_LINK_REGISTER },
	{ "from", AS_CALLER },
};

/* After one of these, the next frame is where an exception struck, and not after a call. */
static const char *const exception_entries[] = { "el1h_64_irq",   "el1h_64_fiq", "el1h_64_sync",
						 "el1h_64_error", "el1_irq",     "el1_sync",
						 "__irq_svc",     "__dabt_svc",  "__pabt_svc",
						 "__und_svc",     NULL };

/* The kernel puts these on the stack as places to return to, though nothing before them calls. */
static const char *const landing_places[] = {
	"ret_fast_syscall",     "ret_from_exception",      "ret_from_fork",
	"ret_from_fork_asm",    "ret_from_kernel_thread",  "ret_from_syscall",
	"ret_to_user",          "return_to_handler",       "__kretprobe_trampoline",
	"kretprobe_trampoline", "arch_rethook_trampoline", NULL
};

/* A location with what its line has around it. */
struct sighting {
	struct location location;
	struct lead lead;
	struct span name;
	const char *trail;
};

/* Steps over `[<address>]`, a stack pointer, a PSW's mask, a code segment and the marks of an unreliable frame. */
static void read_lead(struct lead *lead, struct location *location)
{
	bool in_parentheses = drop(lead, "(");
	uint64_t value;

	drop_blanks(lead);
	location->is_unreliable |= drop(lead, "?");
	while (drop_hex(lead, "[<", ADDRESS_DIGITS, ">]", &value) || drop_hex(lead, "[", ADDRESS_DIGITS, "]", &value) ||
	       (in_parentheses && drop_hex(lead, " ", ADDRESS_DIGITS, "", &value))) {
		location->address = location->has_address ? location->address : value;
		location->has_address = true;
	}
	location->is_unreliable |= drop(lead, "(");
	drop_hex(lead, " ", SEGMENT_DIGITS, ":", &value);
	drop_blanks(lead);
}

/* A log's prefix ends in a bracket, a number, some mark or syslog's tag, and the kernel's own text in a word. */
static bool ends_in_prefix(struct lead lead)
{
	if (ends_with_words(lead, "kernel:"))
		return true;
	if (drop(&lead, "="))
		return false;
	/* `pc :` has one blank, and the `warn  :` of `dmesg -x` two. */
	if (!drop(&lead, " :"))
		drop(&lead, ":");

	struct span word = drop_name(&lead);

	return !word.length || is_digit(*word.start);
}

static enum setting find_setting(const struct sighting *seen)
{
	if (lead_contains(seen->lead, "WARNING: "))
		return AS_WARNING;
	/* Old arm kernels give the callee an offset too. */
	if (starts_with(seen->trail, ") from "))
		return AS_PROSE;
	if (ends_in_prefix(seen->lead))
		return AS_FRAME;
	array_each (introduction, introductions)
		if (ends_with_words(seen->lead, introduction->words))
			return introduction->setting;
	return AS_PROSE;
}

static enum role role_of_frame(const struct sighting *seen, struct trace_state *state)
{
	enum role role = state->next_is_exact || starts_with(seen->trail, " (P") ? ROLE_PC : ROLE_RETURN;

	/* On arm64 and s390x, a trace starts with the place of the register dump before it. */
	if (equal(state->pc, seen->location.text))
		role = state->pc_role;
	*state->pc = 0;
	state->next_is_exact = is_among(seen->name, exception_entries);
	return role;
}

static enum role role_of_caller(struct lead lead)
{
	drop(&lead, " from");
	drop(&lead, ")");
	return is_among(drop_name(&lead), exception_entries) ? ROLE_PC : ROLE_RETURN;
}

static enum role role_of_pc(const struct sighting *seen, bool is_past_trap, struct trace_state *state)
{
	snprintf(state->pc, sizeof(state->pc), "%s", seen->location.text);
	state->has_trapped = false;
	return state->pc_role = is_past_trap ? ROLE_RETURN : ROLE_PC;
}

static enum role role_in_prose(const struct sighting *seen)
{
	if (lead_contains(seen->lead, "--- interrupt: ") || lead_contains(seen->lead, "--- Exception: "))
		return ROLE_PC;
	/* An offset of 0, as in "calling f+0x0/0x20", is a pointer to the function. */
	return seen->location.offset ? ROLE_RETURN : ROLE_PC;
}

static enum role find_role(const struct sighting *seen, enum setting setting, struct trace_state *state)
{
	switch (setting) {
	case AS_FRAME:
		return role_of_frame(seen, state);
	case AS_CALLER:
		return role_of_caller(seen->lead);
	case AS_PC:
	case AS_PSW:
		return role_of_pc(seen, setting == AS_PSW && state->has_trapped, state);
	case AS_LINK_REGISTER:
		return ROLE_RETURN;
	case AS_WARNING:
		return ROLE_WARNING;
	default:
		return role_in_prose(seen);
	}
}

static void add_location(struct sighting *seen, enum setting setting, struct trace_state *state,
			 location_list *locations)
{
	struct location *location = &seen->location;

	location->role = find_role(seen, setting, state);
	if (location->role == ROLE_RETURN && !location->offset && is_among(seen->name, landing_places))
		location->role = ROLE_LANDING;
	location->is_unreliable |= starts_with(skip_blanks(seen->trail), "(unreliable)");
	vector_push(locations, *location);
}

/* ` [name]` or ` [name build-id]` */
static void read_module(const char **cursor, struct location *location)
{
	const char *next = *cursor;
	struct span name;
	struct span build_id = { 0 };

	if (!scan_blanks(&next) || !scan_literal(&next, "["))
		return;
	for (name.start = next; is_letter(*next) || is_digit(*next) || *next == '_' || *next == '-';)
		next++;
	name.length = (size_t)(next - name.start);
	if (scan_blanks(&next)) {
		build_id = (struct span){ next, hex_length(next) };
		next += build_id.length;
	}
	if (!name.length || !scan_literal(&next, "]"))
		return;
	location->module = copy_span(name);
	location->build_id = copy_span(build_id);
	*cursor = next;
}

/* `name+0xOFF/0xSIZE [module]`, whose `+` ends the lead. */
static bool read_symbolic(struct lead lead, struct sighting *seen)
{
	struct location *location = &seen->location;

	*seen = (struct sighting){ .location = { .kind = KERNEL_SYMBOL, .has_size = true },
				   .lead = lead,
				   .trail = lead.end + 1 };
	seen->name = drop_name(&seen->lead);
	if (!seen->name.length || !scan_hex(&seen->trail, &location->offset) || !scan_literal(&seen->trail, "/") ||
	    !starts_with(seen->trail, "0x") || !scan_hex(&seen->trail, &location->size))
		return false;
	read_module(&seen->trail, location);
	location->name = copy_span(seen->name);
	location->text = must_copy_part(seen->name.start, (size_t)(seen->trail - seen->name.start));
	read_lead(&seen->lead, location);
	return true;
}

/* `0xADDRESS` or `[<ADDRESS>]`, as the last thing on its line. */
static bool read_bare(const char *line, struct sighting *seen, bool *is_bracketed)
{
	struct lead *lead = &seen->lead;

	*seen = (struct sighting){ .location.kind = KERNEL_ADDRESS, .lead = { line, line + strlen(line) } };
	if (!drop(lead, " (unreliable)"))
		drop(lead, " (P)");
	seen->trail = lead->end;
	drop(lead, ")");

	struct span word = drop_name(lead);
	const char *cursor = word.start;

	seen->location.has_address = starts_with(cursor, "0x") && scan_hex(&cursor, &seen->location.address) &&
				     cursor == word.start + word.length;
	if (word.length && !seen->location.has_address)
		return false;
	*is_bracketed = lead_contains(*lead, ">]");
	read_lead(lead, &seen->location);
	return seen->location.has_address && (word.length || *is_bracketed);
}

/* Many lines end in a number. It takes the shape or the company of a frame to make it one. */
static bool is_bare_location(const struct sighting *seen, enum setting setting, bool is_in_trace)
{
	char last = last_of(seen->lead);

	if (setting == AS_FRAME)
		return !last || last == ']' || (is_in_trace && !strchr(",-+/", last));
	if (setting == AS_WARNING)
		return lead_contains(seen->lead, " PID: ");
	return setting == AS_CALLER ? is_in_trace : setting != AS_PROSE;
}

static void follow_report(const char *line, struct trace_state *state)
{
	if (strstr(line, "WARNING: ") || strstr(line, "kernel BUG at "))
		state->has_trapped = true;
	else if (strstr(line, "---[ end "))
		*state = (struct trace_state){ 0 };
	/* On s390x, what follows this is the last branch taken. */
	else if (ends_with(line, "Breaking-Event-Address:"))
		state->next_is_exact = true;
}

void read_kernel_frames(const char *line, struct trace_state *state, location_list *locations)
{
	const char *unread = line;
	struct sighting seen;
	bool is_bracketed;

	/* A lead starts after the location before it, so that a line of many is not read many times. */
	for (const char *plus = line; (plus = strstr(plus, "+0x")); plus++)
		if (plus >= unread && read_symbolic((struct lead){ unread, plus }, &seen)) {
			add_location(&seen, find_setting(&seen), state, locations);
			unread = seen.trail;
		}
	if (unread == line && read_bare(line, &seen, &is_bracketed) &&
	    is_bare_location(&seen, find_setting(&seen), is_bracketed || state->in_trace)) {
		seen.location.text = must_format("0x%" PRIx64, seen.location.address);
		add_location(&seen, find_setting(&seen), state, locations);
	}
	/* As after `Call Trace:`, `Backtrace:` and `<TASK>`. */
	state->in_trace = locations->count || ends_with(line, "race:") || ends_with(line, ">");
	follow_report(line, state);
}
