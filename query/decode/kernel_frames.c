/* Locations in the kernel's own traces, of every architecture. docs/crash-logs.md lists the shapes. */
#include <ctype.h>
#include <inttypes.h>

#include "query/decode/dialects.h"

#define MIN_ADDRESS_DIGITS 8

/* What stands right before a location, once its address and segment are stepped over. */
static const struct {
	const char *words;
	enum role role;
	bool is_register; /* of a dump, whose trace may start with the same place */
} introductions[] = {
	{ "RIP:", ROLE_PC, true },       { "RIP", ROLE_PC, true },       { "EIP:", ROLE_PC, true },
	{ "EIP is at", ROLE_PC, true },  { "IP:", ROLE_PC, true },       { "pc :", ROLE_PC, true },
	{ "PC is at", ROLE_PC, true },   { "NIP", ROLE_PC, true },       { "epc :", ROLE_PC, true },
	{ "Krnl PSW :", ROLE_PC, true }, { "lr :", ROLE_RETURN, false }, { "LR is at", ROLE_RETURN, false },
	{ "LR", ROLE_RETURN, false },    { "LR =", ROLE_RETURN, false }, { "ra :", ROLE_RETURN, false },
	{ "from", ROLE_RETURN, false },
};

/* After one of these, the next frame is where an exception struck, and not after a call. */
static const char *const exception_entries[] = { "el1h_64_irq", "el1h_64_fiq", "el1h_64_sync", "el1h_64_error",
						 "el1_irq",     "el1_sync",    "__irq_svc",    "__dabt_svc",
						 "__pabt_svc",  "__und_svc" };

/* The kernel puts these on the stack as places to return to, though nothing before them calls. */
static const char *const landing_places[] = {
	"ret_fast_syscall",     "ret_from_fork",           "ret_from_fork_asm", "ret_from_kernel_thread",
	"ret_to_user",          "ret_from_syscall",        "return_to_handler", "__kretprobe_trampoline",
	"kretprobe_trampoline", "arch_rethook_trampoline", "ret_from_exception"
};

static bool is_among(struct span word, const char *const *names, size_t count)
{
	while (count--)
		if (strlen(names[count]) == word.length && memcmp(names[count], word.start, word.length) == 0)
			return true;
	return false;
}

static bool is_name_character(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$';
}

/* The part of a line before a location, which is read from its end. */
struct lead {
	const char *start, *end;
};

static void drop_blanks(struct lead *lead)
{
	while (lead->end > lead->start && is_blank(lead->end[-1]))
		lead->end--;
}

static bool drop(struct lead *lead, const char *suffix)
{
	size_t length = strlen(suffix);

	if ((size_t)(lead->end - lead->start) < length || memcmp(lead->end - length, suffix, length) != 0)
		return false;
	lead->end -= length;
	return true;
}

static struct span drop_name(struct lead *lead)
{
	const char *end = lead->end;

	while (lead->end > lead->start && is_name_character(lead->end[-1]))
		lead->end--;
	return (struct span){ lead->end, (size_t)(end - lead->end) };
}

static bool drop_hex(struct lead *lead, const char *open, size_t least_digits, const char *close, uint64_t *value)
{
	struct lead rest = *lead;

	drop_blanks(&rest);
	if (!drop(&rest, close))
		return false;

	struct span word = drop_name(&rest);

	if (word.length < least_digits || hex_length(word.start) != word.length || !scan_hex(&word.start, value) ||
	    !drop(&rest, open))
		return false;
	*lead = rest;
	return true;
}

/* Steps over `[<address>]`, a stack pointer, a PSW's mask and the marks of an unreliable frame. */
static void read_lead(struct lead *lead, struct location *location)
{
	bool in_parentheses = drop(lead, "(");
	uint64_t value;

	drop_blanks(lead);
	location->is_unreliable |= drop(lead, "?");
	while (drop_hex(lead, "[<", MIN_ADDRESS_DIGITS, ">]", &value) ||
	       drop_hex(lead, "[", MIN_ADDRESS_DIGITS, "]", &value) ||
	       (in_parentheses && drop_hex(lead, " ", MIN_ADDRESS_DIGITS, "", &value))) {
		location->address = location->has_address ? location->address : value;
		location->has_address = true;
	}
	location->is_unreliable |= drop(lead, "(");
	if (lead->end - lead->start >= 6 && lead->end[-6] == ' ')
		drop_hex(lead, " ", 4, ":", &value); /* x86's code segment */
	drop_blanks(lead);
}

static bool ends_with_words(struct lead lead, const char *words)
{
	return drop(&lead, words) && (lead.end == lead.start || !is_name_character(lead.end[-1]));
}

/* A frame has nothing before it but the log's own prefix. */
static bool is_line_start(struct lead lead)
{
	return lead.end == lead.start || strchr("]>|;", lead.end[-1]) || ends_with_words(lead, "kernel:") ||
	       drop(&lead, "]:");
}

static bool is_called_from_exception(struct lead lead)
{
	drop(&lead, "from");
	drop_blanks(&lead);
	drop(&lead, ")");
	return is_among(drop_name(&lead), exception_entries, ARRAY_COUNT(exception_entries));
}

static void assign_frame_role(struct trace_state *state, struct location *location)
{
	bool is_first_at_pc = equal(state->pc, location->text);

	location->role = is_first_at_pc ? state->pc_role : state->next_is_exact ? ROLE_PC : ROLE_RETURN;
	state->next_is_exact = location->name && is_among((struct span){ location->name, strlen(location->name) },
							  exception_entries, ARRAY_COUNT(exception_entries));
	*state->pc = 0;
}

/* Returns whether the place is one where a trace has locations, so that a bare number there is one too. */
static bool assign_role(struct lead lead, struct trace_state *state, struct location *location)
{
	array_each (introduction, introductions) {
		if (!ends_with_words(lead, introduction->words))
			continue;
		location->role = introduction->role;
		/* On s390x a WARN's trap has already been stepped over. */
		if (state->in_warning && starts_with(introduction->words, "Krnl"))
			location->role = ROLE_RETURN;
		if (equal(introduction->words, "from")) {
			location->role = is_called_from_exception(lead) ? ROLE_PC : ROLE_RETURN;
			/* It is a common word, as in "Kernel Offset: 0x1000 from 0xffff0000". */
			return !memchr(lead.start, ':', (size_t)(lead.end - lead.start)) &&
			       location->address >> 31 == 1;
		}
		if (introduction->is_register) {
			snprintf(state->pc, sizeof(state->pc), "%s", location->text);
			state->pc_role = location->role;
		}
		return true;
	}
	if (is_line_start(lead)) {
		assign_frame_role(state, location);
		return true;
	}
	if (memmem(lead.start, (size_t)(lead.end - lead.start), "WARNING: ", strlen("WARNING: ")))
		location->role = ROLE_WARNING;
	/* Elsewhere, as in "calling f+0x0/0x20", an offset of 0 is a pointer to the function. */
	else if (!location->offset ||
		 memmem(lead.start, (size_t)(lead.end - lead.start), "--- interrupt", strlen("--- interrupt")))
		location->role = ROLE_PC;
	else
		location->role = ROLE_RETURN;
	return false;
}

static void read_module(const char **cursor, struct location *location)
{
	const char *next = *cursor;
	struct span name;
	struct span build_id = { 0 };

	if (!scan_blanks(&next) || !scan_literal(&next, "["))
		return;
	for (name.start = next; isalnum((unsigned char)*next) || *next == '_' || *next == '-';)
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

static void read_trail(const char *trail, struct location *location)
{
	trail = skip_blanks(trail);
	location->is_unreliable |= starts_with(trail, "(unreliable)");
	if (starts_with(trail, "(P)"))
		location->role = ROLE_PC;
	if (!location->offset && location->name &&
	    is_among((struct span){ location->name, strlen(location->name) }, landing_places,
		     ARRAY_COUNT(landing_places)))
		location->role = ROLE_PC;
}

/* Returns where to go on reading. */
static const char *read_symbolic(const char *line, const char *plus, struct trace_state *state,
				 location_list *locations)
{
	struct location location = { .kind = KERNEL_SYMBOL };
	struct lead lead = { line, plus };
	struct span name = drop_name(&lead);
	const char *cursor = plus + 1;

	if (!name.length || !scan_hex(&cursor, &location.offset) || !scan_literal(&cursor, "/") ||
	    !starts_with(cursor, "0x") || !scan_hex(&cursor, &location.size))
		return plus + 1;
	read_module(&cursor, &location);
	location.name = copy_span(name);
	location.text = must_copy_part(name.start, (size_t)(cursor - name.start));
	read_lead(&lead, &location);
	assign_role(lead, state, &location);
	read_trail(cursor, &location);
	vector_push(locations, location);
	return cursor;
}

/* `0xaddress` or `[<address>]`, as the last thing on its line. */
static void read_bare(const char *line, struct trace_state *state, location_list *locations)
{
	struct lead lead = { line, line + strlen(line) };
	struct location location = { .kind = KERNEL_ADDRESS };

	drop_blanks(&lead);
	location.is_unreliable = drop(&lead, " (unreliable)");
	drop(&lead, " (P)");

	const char *trail = lead.end;

	drop(&lead, ")");

	struct lead before_word = lead;
	struct span word = drop_name(&before_word);
	const char *cursor = word.start;

	if (word.length > 2 && starts_with(word.start, "0x") && scan_hex(&cursor, &location.address) &&
	    cursor == lead.end) {
		lead = before_word;
		location.has_address = true;
	} else if (lead.end - lead.start < 2 || memcmp(lead.end - 2, ">]", 2) != 0) {
		return;
	}
	read_lead(&lead, &location);
	location.text = must_format("0x%" PRIx64, location.address);
	if (location.has_address && assign_role(lead, state, &location)) {
		read_trail(trail, &location);
		vector_push(locations, location);
	} else {
		free(location.text);
	}
}

void read_kernel_frames(const char *line, struct trace_state *state, location_list *locations)
{
	size_t before = locations->count;

	if (strstr(line, "WARNING: "))
		state->in_warning = true;
	else if (strstr(line, "---[ end "))
		*state = (struct trace_state){ 0 };
	for (const char *next = line; (next = strstr(next, "+0x"));)
		next = read_symbolic(line, next, state, locations);
	if (locations->count == before)
		read_bare(line, state, locations);
	/* What follows is the last branch taken, not a frame. */
	if (strstr(line, "Last Breaking-Event-Address"))
		state->next_is_exact = true;
}

void location_list_free(location_list *locations)
{
	vector_each (location, locations) {
		free(location->text);
		free(location->name);
		free(location->module);
		free(location->build_id);
	}
	vector_free(locations);
}
