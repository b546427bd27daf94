/* A file's machine code, and what is learnt from its bytes. */
#pragma once

#include "build-db/read/source.h"
#include "common/cursor.h"

struct code_section {
	uint64_t key;
	struct cursor bytes;
	bool may_change; /* in memory, or from one copy of the file to another */
};
typedef VECTOR(struct code_section) code_sections;

/* In the order of their keys. False if the file lacks the bytes of some code, as a debug file does. */
bool list_code(const struct source *source, code_sections *sections);
/* Kernels, modules and vDSOs, whose code in memory is not the file's. */
bool is_patched_by_kernel(const struct source *source);
/* Whether the loader relocates the code itself. */
bool has_text_relocations(const struct source *source);

void read_call_sites(struct source *source);
/* After that. `functions` are the flattened ranges of the entries of `.eh_frame`, which stripping keeps. */
void read_function_facts(struct source *source, const interval_list *functions);
