/* A vmcore's file, through libkdumpfile: its VMCOREINFO, its memory and its notes of registers. */
#pragma once

#include "common/arch.h"
#include "common/text.h"
#include "query/vmcore/container.h"
#include "query/vmcore/libkdumpfile.h"
#include "query/vmcore/lists.h"

struct recent_page {
	uint64_t number;
	bool is_valid;
	uint8_t bytes[SMALLEST_PAGE];
};

struct dump_file {
	const struct libkdumpfile *library;
	kdump_ctx_t *context;
	struct container container;
	int copy; /* of a flattened dump; else -1 */
	char *vmcoreinfo;
	const struct architecture *architecture;
	struct architecture variant; /* with the byte order of this kernel */
	struct machine memory;
	bool has_large_blocks; /* the file's unit of memory is larger than the kernel's page */
	/* Of a file that is cut short: its last bytes, without the zeros at their end. */
	uint8_t tail[SMALLEST_PAGE];
	size_t tail_size;
	/* Most reads are of one word, and the library walks the page tables for each. */
	struct recent_page recent[13];
};

/* The structure may not be moved afterwards. Close it even after a failure. */
bool dump_file_open(int descriptor, struct dump_file *file);
void dump_file_close(struct dump_file *file);

/* Appends the content of an NT_PRSTATUS note, counted from 0. False after the last. */
bool dump_file_status_note(const struct dump_file *file, size_t number, text *note);
