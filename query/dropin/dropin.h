/* Front ends that speak other tools' protocols. docs/drop-ins.md lists where they differ from those tools. */
#pragma once

#include "query/output/details.h"

int addr2line_main(int argc, char **argv);
int llvm_symbolizer_main(int argc, char **argv);

/* What the two share. */

struct dropin {
	struct targets targets;
	text output;
	bool with_functions, with_inlines, with_addresses, is_pretty, with_base_names, demangle;
};

/* Answers each argument, or without any each line of stdin. Stops at an error. Returns the exit status. */
int serve_requests(struct dropin *dropin, char **arguments, int count, bool (*serve)(void *context, char *request),
		   void *context);

/*
 * In a module, whose
 * sections all start at 0, a number is an offset in its first code section, as those tools have it.
 */
bool look_up_number(struct target *target, uint64_t number, struct answer *answer);
/* Gives a symbol without lines one frame that has no file. */
bool read_frames_or_symbol(const struct answer *answer, struct frames *frames);
void put_function(struct dropin *dropin, const char *name);
void put_file(struct dropin *dropin, const char *path);
