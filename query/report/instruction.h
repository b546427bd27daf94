/* The instruction that faulted, with a few around it and the registers that it uses. */
#pragma once

#include "query/crash/crash.h"

#define INSTRUCTIONS_BEFORE 3
#define INSTRUCTIONS_AFTER 2
#define MAX_USED_REGISTERS 8

struct instruction {
	int64_t distance; /* from the faulting one */
	const uint8_t *bytes;
	size_t size;
	char assembly[200];
};

/* It points into its crash. */
struct listing {
	struct instruction instructions[INSTRUCTIONS_BEFORE + 1 + INSTRUCTIONS_AFTER];
	size_t count;
	const struct register_value *registers[MAX_USED_REGISTERS];
	size_t register_count;
	const char *note; /* why the crash's code gave no instructions; else NULL */
};

/*
 * The listing is empty, without a note, for a crash that has no code. The targets of branches are shown as if the fault
 * were at `address`, or where that is 0, as if the code's first byte were at 0.
 */
void list_faulting_code(const struct crash *crash, uint64_t address, struct listing *listing);
