/* A vmcore's file as its kernel saw it: VMCOREINFO, the notes of registers, and memory by virtual address. */
#pragma once

#include "query/lib/machine.h"
#include "query/vmcore/paging.h"

struct dump_file {
	struct container container;
	struct paging *paging;
	char *vmcoreinfo;
	VECTOR(struct cursor) status_notes; /* the contents of the NT_PRSTATUS notes */
	const struct architecture *architecture;
	struct architecture variant; /* with the byte order of this kernel */
	struct machine memory;
	/* Most reads are of one word, and near the one before. */
	struct recent_page {
		uint64_t number; /* plus 1 */
		uint64_t physical;
	} recent[61];
};

/* The structure may not be moved afterwards. Close it even after a failure. */
bool dump_file_open(int descriptor, struct dump_file *file);
void dump_file_close(struct dump_file *file);
