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
	char **expanded_arguments; /* NULL if none was an @FILE */
};

/* Replaces each argument @FILE with the words in that file. */
void dropin_expand_arguments(struct dropin *dropin, int *argc, char ***argv);
void dropin_deinit(struct dropin *dropin);
/* These two return the exit status. */
int dropin_print(struct dropin *dropin, const char *string);
int dropin_fail(void);

/* The file's object, with its index open. NULL on an error. */
struct target *dropin_open(struct dropin *dropin, const char *path);

/* Answers each argument, or without any each line of stdin. Stops at an error. Returns the exit status. */
int serve_requests(struct dropin *dropin, char **arguments, int count, bool (*serve)(void *context, char *request),
		   void *context);

/* A module's sections all start at 0. Both tools take the first code section that is large enough. */
bool look_up_number(struct target *target, uint64_t number, struct answer *answer);
/* Gives a symbol without lines one frame that has no file. */
bool read_frames_or_symbol(const struct answer *answer, struct frames *frames);
void put_file(struct dropin *dropin, const char *path);
