/* Register dumps: a short name, a colon, and one or more full-width numbers. */
#pragma once

#include "query/crash/crash.h"

#define MAX_REGISTERS_IN_LINE 16

struct register_line {
	size_t count;
	struct logged_register {
		char name[MAX_REGISTER_NAME_LENGTH + 1]; /* as the log spells it */
		uint64_t value;
		bool may_point; /* at a symbol of the kernel */
	} items[MAX_REGISTERS_IN_LINE];
};

/* `next_number` is that of the register with which a dump goes on in the next line; 0 if none does. */
void read_registers(const char *line, unsigned *next_number, struct register_line *registers);
/* In lower case, and without a leading zero. */
struct register_value as_assembler_spells(const struct logged_register *logged);
