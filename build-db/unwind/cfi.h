/* Call frame information, as `.eh_frame` and `.debug_frame` hold it. */
#pragma once

#include "build-db/model/unwind.h"
#include "common/cursor.h"

struct cfi_section {
	struct cursor bytes;
	uint64_t address;          /* of its first byte */
	enum unwind_origin origin; /* FROM_EH_FRAME or FROM_DEBUG_FRAME */
	const struct architecture *architecture;
	const interval_list *code; /* entries that start elsewhere describe what the linker discarded */
	interval_list *functions;  /* gets the range of each entry; may be NULL */
};

/* Keeps all that can be read, and fails if that is not everything. */
bool read_cfi(const struct cfi_section *section, struct unwind_rules *rules);
/* An address in one of the DW_EH_PE encodings, from a cursor into the section. An unknown one overruns the cursor. */
uint64_t read_encoded_address(const struct cfi_section *section, struct cursor *cursor, unsigned encoding);

/* Far above what any compiler nests. */
#define MAX_REMEMBERED_STATES 64

/* One row of the table that the instructions describe. */
struct cfi_state {
	struct unwind_clause clauses[MAX_UNWIND_CLAUSES]; /* by target */
	uint64_t present;                                 /* a bit for each */
};

/* A common information entry. */
struct cie {
	uint64_t code_factor, data_factor, return_column;
	unsigned address_encoding;
	bool has_augmentation_data, is_signal_frame;
	struct cfi_state initial;
};

/* Runs a CIE's own instructions, which set `cie->initial`. */
bool run_cie_instructions(const struct cfi_section *section, struct cursor instructions, struct cie *cie);
/* Runs those of a frame description entry, and adds a rule for each row. */
bool run_fde_instructions(const struct cfi_section *section, const struct cie *cie, struct cursor instructions,
			  struct interval range, struct unwind_rules *rules);
