/* The code around a fault, in each form in which kernels print it. */
#pragma once

#include "query/crash/location.h"

/* A dump of code, which may run over several lines. Zero before its first. */
struct code_dump {
	struct faulting_code code;
	unsigned line_count;
	bool has_fault;
	bool is_listing; /* s390x's: a line for each instruction */
	bool has_hole;   /* after the fault, at a word that the kernel could not read */
};

/*
 * Adds a line: the first from after its `Code:`, or a later one. Returns false if the line is none of the dump's.
 * Words are stored in the byte order given. A listing's fault is the instruction before the PSW if that has trapped.
 */
bool read_code_line(const char *line, bool is_big_endian, bool has_trapped, struct code_dump *dump);
