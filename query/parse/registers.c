#include "query/parse/registers.h"

#include "query/parse/lead.h"

#define MAX_REGISTER_NAME 8
#define SEGMENT_DIGITS 4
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

static struct logged_register *add_register(struct register_line *registers, uint64_t value)
{
	registers->count += registers->count < MAX_REGISTERS_IN_LINE;
	registers->items[registers->count - 1] =
		(struct logged_register){ .value = value, .may_point = value >= SMALLEST_PAGE };
	return &registers->items[registers->count - 1];
}

/* ppc64 and s390x give several registers under one name. Returns the number of the next. */
static unsigned read_row(const char *cursor, unsigned number, struct register_line *registers)
{
	for (uint64_t value; scan_value(&cursor, &value); number++)
		snprintf(add_register(registers, value)->name, MAX_REGISTER_NAME_LENGTH + 1, "r%u", number);
	return number;
}

static void read_named(struct span name, const char *values, unsigned *next_number, struct register_line *registers)
{
	const char *cursor = name.start;
	bool has_segment = starts_with(values, " 00") && hex_length(values + 1) == SEGMENT_DIGITS;
	uint64_t number;

	values += has_segment && values[1 + SEGMENT_DIGITS] == ':' ? 2 + SEGMENT_DIGITS : 0;
	if (starts_with(cursor, "GPRS")) {
		*next_number = read_row(values, 0, registers);
	} else if (scan_literal(&cursor, "GPR") && scan_decimal(&cursor, &number)) {
		read_row(values, (unsigned)number, registers);
	} else if (scan_value(&values, &number)) {
		struct logged_register *added = add_register(registers, number);

		memcpy(added->name, name.start, name.length);
		added->may_point &= !has_segment;
	}
}

void read_registers(const char *line, unsigned *next_number, struct register_line *registers)
{
	unsigned next = *next_number;

	registers->count = 0;
	*next_number = 0;
	if (next && strlen(line) >= S390X_ROW_LENGTH) {
		next = read_row(line + strlen(line) - S390X_ROW_LENGTH, next, registers);
		*next_number = registers->count && next < S390X_REGISTER_COUNT ? next : 0;
	}
	for (const char *colon = line; (colon = strchr(colon, ':')); colon++) {
		const char *value = skip_blanks(colon + 1);
		size_t digits = hex_length(value);
		struct span name = { 0 };

		if (digits >= 8 || (digits == SEGMENT_DIGITS && value[digits] == ':') || starts_with(colon, ": [<"))
			name = register_name((struct lead){ line, colon });
		if (name.length)
			read_named(name, colon + 1, next_number, registers);
	}
}

struct register_value as_assembler_spells(const struct logged_register *logged)
{
	struct register_value value = { .value = logged->value };
	char *out = value.name;

	for (const char *next = logged->name; *next; next++)
		if (*next != '0' || next != logged->name + 1 || !next[1])
			*out++ = (char)(is_letter(*next) ? *next | ('a' - 'A') : *next);
	return value;
}
