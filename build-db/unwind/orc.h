/* ORC, the unwind tables of x86-64 kernels and modules. */
#pragma once

#include "build-db/model/unwind.h"
#include "build-db/read/source.h"
#include "common/cursor.h"

/* An entry is the stack pointer's offset, the frame pointer's, and 16 bits of flags. */
#define ORC_ENTRY_SIZE 6

struct orc_entry {
	uint64_t key; /* it holds up to the next entry's */
	int16_t sp_offset, bp_offset;
	uint16_t flags;
};
typedef VECTOR(struct orc_entry) orc_table;

/* Turns entries, in any order, into rules. Sorts the table. */
void add_orc_rules(orc_table *table, struct unwind_rules *rules);
/* Adds nothing from tables in a format that is not known. */
void read_orc(const struct source *source, struct unwind_rules *rules);
/* The same for tables as they lie in memory, the addresses at the key `place`. False if it adds nothing. */
bool read_loaded_orc(struct cursor addresses, uint64_t place, struct cursor entries, struct unwind_rules *rules);
