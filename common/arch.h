/* The table of architectures, for the writer and the reader. Rules that only indexing needs are in build-db/arch. */
#pragma once

#include "common/util.h"

enum architecture_id {
	ARCH_X86_64,
	ARCH_I386,
	ARCH_AARCH64,
	ARCH_ARM,
	ARCH_PPC64LE,
	ARCH_PPC64,
	ARCH_S390X,
	ARCH_RISCV64,
	ARCH_RISCV32,
	ARCH_COUNT
};

/* Registers are numbered as DWARF numbers them, up to 31. Unwinding needs at most one that DWARF numbers higher. */
enum {
	REGISTER_EXTRA = 32, /* ppc64's link register; aarch64's vector length */
	REGISTER_COUNT,
	REGISTER_NONE = 0xff
};

/* An instruction that a debugger or a uprobe writes over code. */
struct breakpoint {
	uint32_t size, bits, ignored_bits;
};

struct architecture {
	const char *name;
	enum architecture_id id;
	unsigned elf_machine;
	unsigned address_size;
	bool is_big_endian;
	bool has_either_byte_order; /* the name also covers the rare files of the other order */
	unsigned instruction_alignment;
	struct breakpoint breakpoints[3];

	const char *register_names[REGISTER_COUNT]; /* NULL for one that is no general register */
	const char *pc_name;
	uint64_t callee_saved; /* a bit for each register that a call preserves */
	uint8_t stack_pointer;
	uint8_t frame_pointer;      /* REGISTER_NONE where frames are chained through the stack pointer */
	uint8_t link_register;      /* REGISTER_NONE where a call pushes its return address */
	uint8_t extra_dwarf_number; /* of REGISTER_EXTRA; 0 if there is none */
	uint8_t cfa_offset;         /* how far the canonical frame address lies above the stack pointer at a call */
};

extern const struct architecture architectures[ARCH_COUNT];

/* Both give NULL for an architecture that the table lacks. `name` may be NULL. */
const struct architecture *architecture_of_elf(unsigned machine, bool is_64_bit, bool is_big_endian);
const struct architecture *architecture_named(const char *name);

/* REGISTER_NONE for a register that unwinding does not follow. */
unsigned register_of_dwarf_number(const struct architecture *architecture, uint64_t number);

static inline uint64_t address_mask(const struct architecture *architecture)
{
	return architecture->address_size == 8 ? UINT64_MAX : UINT32_MAX;
}
