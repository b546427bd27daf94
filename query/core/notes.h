/* What a core's notes say of its process. */
#pragma once

#include "common/text.h"
#include "query/core/core_file.h"
#include "query/dump/status_note.h"

#define PROCESS_NAME_SIZE 16
#define PROCESS_ARGUMENTS_SIZE 80

struct fatal_signal {
	int number; /* 0 if there was none */
	bool has_details;
	int code;
	uint32_t sender;
	uint64_t address;
};

struct process {
	VECTOR(struct status_note) threads; /* the first got the signal */
	uint64_t thread_count;              /* with those that are past the limit or damaged */
	struct fatal_signal signal;
	uint32_t id;
	char name[PROCESS_NAME_SIZE + 1];
	char arguments[PROCESS_ARGUMENTS_SIZE + 1]; /* the start of the command line, with blanks between its words */
	text files;                                 /* the content of NT_FILE; empty if there is none */
	uint64_t signature_mask;                    /* 0 if the core does not say */
	bool has_auxiliary_vector, has_kernel_notes, has_damaged_notes;
	/* From the auxiliary vector; 0 if absent. */
	uint64_t program_headers, entry, interpreter, vdso, program_path;
};

/* A siginfo, as a note or a signal frame holds it. */
struct fatal_signal parse_signal_info(const struct architecture *architecture, struct cursor info);
/* Reads what it can. */
void read_notes(const struct core_file *file, struct process *process);
void process_deinit(struct process *process);
