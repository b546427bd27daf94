/* A vmcore's file in either form: its notes, and its memory by physical address. */
#pragma once

#include "common/arch.h"
#include "common/text.h"
#include "query/vmcore/dump_bytes.h"

#define CACHED_BLOCKS 127

/* The errors of a read go on from "is in a page that". */
#define FILTERED_OUT "was filtered out of the dump, or is not memory"
#define CUT_OFF "is not in the dump, which is cut short"

struct container {
	struct dump_bytes bytes;
	unsigned elf_machine; /* 0 if the file does not say */
	bool is_64_bit, is_big_endian, is_cut_short;
	text notes;         /* in ELF's form */
	text vmcoreinfo;    /* where the file has it apart from the notes */
	uint64_t phys_base; /* as makedumpfile means it; 0 if the file does not say */

	size_t block_size;
	bool (*read_block)(const struct container *container, uint64_t number, uint8_t *block);
	uint8_t *cache;
	uint64_t cached[CACHED_BLOCKS]; /* the number of the block in each slot, plus 1 */

	/* Of the ELF form. */
	extent_list segments; /* from physical addresses to offsets */
	extent_list mappings; /* from the virtual addresses that it states to physical ones */

	/* Of makedumpfile's own form, which QEMU writes too. */
	uint64_t bitmap, descriptors; /* their offsets */
	VECTOR(uint64_t) ranks;       /* how many bits are set before each part of the bitmap */
};

/* The descriptor stays the caller's. Close the container even after a failure. */
bool container_open(int descriptor, struct container *container);
void container_close(struct container *container);
/* The bytes from a physical address to the end of its block, which last until the next call. NULL on an error. */
const uint8_t *container_memory(struct container *container, uint64_t address);

/* elf_form.c and compressed_form.c */
bool open_elf_form(struct container *container);
bool open_compressed_form(struct container *container);
/* Appends as much of that part of the file as there is. */
bool read_notes_part(const struct container *container, uint64_t offset, uint64_t size, text *part);
