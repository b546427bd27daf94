/* Register dumps: a short name, a colon, and one or more full-width numbers. */
#include <ctype.h>

#include "query/decode/dialects.h"

#define MAX_REGISTER_NAME 8

/* These hold no kernel address, though on a kernel linked low they may look like one. */
static const char *const other_registers[] = { "PSW", "CR0",    "CR3",   "CR4",    "MSR", "Code",
					       "psr", "pstate", "flags", "EFLAGS", "ACRS" };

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

static struct span name_before(const char *line, const char *colon)
{
	const char *end = colon - (colon > line && colon[-1] == ' ');
	const char *start = end;

	while (start > line && isalnum((unsigned char)start[-1]))
		start--;

	struct span name = { start, (size_t)(end - start) };

	array_each (other, other_registers)
		if (strlen(*other) == name.length && starts_with(start, *other))
			name.length = 0;
	/* A memory dump's lines start with part of an address. */
	if (name.length > MAX_REGISTER_NAME || !isalpha((unsigned char)*start) ||
	    (name.length >= 4 && hex_length(start) == name.length))
		name.length = 0;
	return name;
}

/* ppc64 and s390x give several registers under one name. */
static const char *read_values(const char *cursor, struct span name, struct trace_state *state,
			       location_list *locations)
{
	const char *digits = name.start + strlen("GPR");
	bool is_block = starts_with(name.start, "GPR");
	uint64_t number = state->next_register;
	uint64_t value;

	if (is_block)
		scan_decimal(&digits, &number);
	while (scan_value(&cursor, &value)) {
		vector_push(locations, (struct location){ .kind = KERNEL_REGISTER,
							  .name = is_block ? must_format("r%u", (unsigned)number++)
									   : copy_span(name),
							  .address = value });
		if (!is_block)
			break;
	}
	state->next_register = starts_with(name.start, "GPRS") && number < 16 ? (unsigned)number : 0;
	return cursor;
}

void read_registers(const char *line, struct trace_state *state, location_list *locations)
{
	const size_t row_length = 4 * 17 - 1;
	size_t length = strlen(line);

	while (length && is_blank(line[length - 1]))
		length--;
	if (state->next_register && length >= row_length) {
		unsigned first = state->next_register;

		read_values(line + length - row_length, (struct span){ "GPRS", 4 }, state, locations);
		if (state->next_register != first)
			return;
	}
	state->next_register = 0;
	if (strstr(line, "User GPRS"))
		return;
	for (const char *colon = line; (colon = strchr(colon, ':'));) {
		struct span name = name_before(line, colon);

		colon = name.length ? read_values(colon + 1, name, state, locations) : colon + 1;
	}
}
