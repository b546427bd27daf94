#include "common/arch.h"

#include <elf.h>

#define TEN(prefix)                                                                                                    \
	prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", prefix "7", prefix "8",    \
		prefix "9"

#define BITS(first, last) ((2ULL << (last)) - (1ULL << (first)))

#define PPC64                                                                                                          \
	.elf_machine = EM_PPC64, .address_size = 8, .instruction_alignment = 4,                                        \
	.breakpoints = { { 4, 0x7c000008, 0x03fff800 } },                                                              \
	.register_names = { TEN("r"), TEN("r1"), TEN("r2"), "r30", "r31", "lr" }, .pc_name = "nip",                    \
	.callee_saved = BITS(13, 31), .stack_pointer = 1, .frame_pointer = REGISTER_NONE,                              \
	.link_register = REGISTER_EXTRA, .extra_dwarf_number = 65

#define RISCV                                                                                                          \
	.elf_machine = EM_RISCV, .instruction_alignment = 2,                                                           \
	.breakpoints = { { 2, 0x9002 }, { 2, 0x0073 }, { 2, 0x0010 } },                                                \
	.register_names = { NULL, "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",                        \
			    "a1", "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",                        \
			    "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6" },                            \
	.pc_name = "pc", .callee_saved = BITS(3, 4) | BITS(8, 9) | BITS(18, 27), .stack_pointer = 2,                   \
	.frame_pointer = 8, .link_register = 1

const struct architecture architectures[ARCH_COUNT] = {
	{ .id = ARCH_X86_64,
	  .name = "x86_64",
	  .elf_machine = EM_X86_64,
	  .address_size = 8,
	  .instruction_alignment = 1,
	  .breakpoints = { { 1, 0xcc } },
	  .register_names = { "rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12",
			      "r13", "r14", "r15" },
	  .pc_name = "rip",
	  .callee_saved = BITS(3, 3) | BITS(6, 6) | BITS(12, 15),
	  .stack_pointer = 7,
	  .frame_pointer = 6,
	  .link_register = REGISTER_NONE },
	{ .id = ARCH_I386,
	  .name = "i386",
	  .elf_machine = EM_386,
	  .address_size = 4,
	  .instruction_alignment = 1,
	  .breakpoints = { { 1, 0xcc } },
	  .register_names = { "eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi" },
	  .pc_name = "eip",
	  .callee_saved = BITS(3, 3) | BITS(5, 7),
	  .stack_pointer = 4,
	  .frame_pointer = 5,
	  .link_register = REGISTER_NONE },
	{ .id = ARCH_AARCH64,
	  .name = "aarch64",
	  .elf_machine = EM_AARCH64,
	  .address_size = 8,
	  .has_either_byte_order = true,
	  .instruction_alignment = 4,
	  .breakpoints = { { 4, 0xd4200000, 0x001fffe0 } },
	  .register_names = { TEN("x"), TEN("x1"), TEN("x2"), "x30", "sp" },
	  .pc_name = "pc",
	  .callee_saved = BITS(19, 29) | BITS(REGISTER_EXTRA, REGISTER_EXTRA),
	  .stack_pointer = 31,
	  .frame_pointer = 29,
	  .link_register = 30,
	  .extra_dwarf_number = 46 },
	{ .id = ARCH_ARM,
	  .name = "arm",
	  .elf_machine = EM_ARM,
	  .address_size = 4,
	  .has_either_byte_order = true,
	  .instruction_alignment = 2,
	  .breakpoints = { { 4, 0x07f000f0, 0xf00fff0f }, { 2, 0xde00, 0xff }, { 2, 0xf7f0 } },
	  .register_names = { TEN("r"), "r10", "r11", "r12", "sp", "lr" },
	  .pc_name = "pc",
	  .callee_saved = BITS(4, 11),
	  .stack_pointer = 13,
	  .frame_pointer = 11,
	  .link_register = 14 },
	{ .id = ARCH_PPC64LE, .name = "ppc64le", PPC64 },
	{ .id = ARCH_PPC64, .name = "ppc64", .is_big_endian = true, PPC64 },
	{ .id = ARCH_S390X,
	  .name = "s390x",
	  .elf_machine = EM_S390,
	  .address_size = 8,
	  .is_big_endian = true,
	  .instruction_alignment = 2,
	  .breakpoints = { { 2, 0x0001 }, { 2, 0x0002 } },
	  .register_names = { TEN("r"), "r10", "r11", "r12", "r13", "r14", "r15" },
	  .pc_name = "pc",
	  .callee_saved = BITS(6, 13) | BITS(24, 31),
	  .stack_pointer = 15,
	  .frame_pointer = REGISTER_NONE,
	  .link_register = 14,
	  .cfa_offset = 160 },
	{ .id = ARCH_RISCV64, .name = "riscv64", .address_size = 8, RISCV },
	{ .id = ARCH_RISCV32, .name = "riscv32", .address_size = 4, RISCV },
};

const struct architecture *architecture_of_elf(unsigned machine, bool is_64_bit, bool is_big_endian)
{
	array_each (row, architectures)
		if (row->elf_machine == machine && (row->address_size == 8) == is_64_bit &&
		    (row->is_big_endian == is_big_endian || row->has_either_byte_order))
			return row;
	return NULL;
}

const struct architecture *architecture_named(const char *name)
{
	array_each (row, architectures)
		if (equal(row->name, or_empty(name)))
			return row;
	return NULL;
}

unsigned register_of_dwarf_number(const struct architecture *architecture, uint64_t number)
{
	/* s390x's leaf functions keep general registers in floating-point ones, which are 16 to 31. */
	if (number < REGISTER_EXTRA)
		return architecture->register_names[number] || architecture->id == ARCH_S390X ? (unsigned)number
											      : REGISTER_NONE;
	return number == architecture->extra_dwarf_number ? REGISTER_EXTRA : REGISTER_NONE;
}
