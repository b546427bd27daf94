/* Register dumps: a short name, a colon, and one or more full-width numbers. */
#include "query/parse/dialects.h"
#include "query/parse/lead.h"

#define MAX_REGISTER_NAME 8
#define S390X_REGISTER_COUNT 16
#define S390X_ROW_LENGTH (4 * 17 - 1) /* four values, with a blank between them */

/* These hold no kernel address, though on a kernel linked low they may look like one. */
static const char *const other_registers[] = { "PSW", "CR0",    "CR3",   "CR4",    "MSR",  "Code",
					       "psr", "pstate", "flags", "EFLAGS", "ACRS", NULL };

static bool scan_value(const char **cursor, uint64_t *value)
{
	const char *next = skip_blanks(*cursor);
	bool is_bracketed = scan_literal(&next, "[<");
	size_t digits = hex_length(next);

	if ((digits != 8 && digits != 16) || !scan_hex(&next, value) || (is_bracketed && !scan_literal(&next, ">]")) ||
	    (*next && !is_blank(*next)))
		return false;
	*cursor = next;
	return true;
}

/* Empty unless the lead ends in the name of a register that may hold a kernel address. */
static struct span register_name(struct lead lead)
{
	drop(&lead, " ");

	struct span name = drop_name(&lead);
	bool starts_memory_dump = name.length >= 4 && hex_length(name.start) == name.length;

	if (name.length > MAX_REGISTER_NAME || !is_letter(*name.start) || starts_memory_dump ||
	    is_among(name, other_registers) || ends_with_words(lead, "User "))
		name.length = 0;
	return name;
}

static void add_register(char *name, uint64_t value, location_list *locations)
{
	vector_push(locations, (struct location){ .kind = KERNEL_REGISTER, .name = name, .address = value });
}

/* ppc64 and s390x give several registers under one name. Returns the number of the next. */
static unsigned read_row(const char *cursor, unsigned number, location_list *locations)
{
	for (uint64_t value; scan_value(&cursor, &value); number++)
		add_register(must_format("r%u", number), value, locations);
	return number;
}

static void read_named(struct span name, const char *values, struct trace_state *state, location_list *locations)
{
	const char *cursor = name.start;
	uint64_t number;

	if (starts_with(cursor, "GPRS"))
		state->next_register = read_row(values, 0, locations);
	else if (scan_literal(&cursor, "GPR") && scan_decimal(&cursor, &number))
		read_row(values, (unsigned)number, locations);
	else if (scan_value(&values, &number))
		add_register(copy_span(name), number, locations);
}

void read_registers(const char *line, struct trace_state *state, location_list *locations)
{
	unsigned next = state->next_register;

	state->next_register = 0;
	if (next && strlen(line) >= S390X_ROW_LENGTH) {
		next = read_row(line + strlen(line) - S390X_ROW_LENGTH, next, locations);
		state->next_register = locations->count && next < S390X_REGISTER_COUNT ? next : 0;
	}
	for (const char *colon = line; (colon = strchr(colon, ':')); colon++) {
		struct span name = { 0 };

		if (hex_length(skip_blanks(colon + 1)) >= 8 || starts_with(colon, ": [<"))
			name = register_name((struct lead){ line, colon });
		if (name.length)
			read_named(name, colon + 1, state, locations);
	}
}
