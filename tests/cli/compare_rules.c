/*
 * compare_rules INDEX STRIDE FILE [DEBUG_FILE]: steps from every STRIDE-th byte of code with libsymq and by libdw's
 * rule, on made-up registers and memory, and prints each difference. It uses only libsymq's public functions.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "query/lib/symq.h"

#define EXTRA 32
#define MAX_TABLES 2

static const struct abi {
	const char *name;
	unsigned general_count;
	int stack_pointer, link_register, extra_number, pc_number;
	uint64_t callee_saved, cfa_offset;
} abis[] = {
	{ "x86_64", 16, 7, -1, -1, 16, 0xf0c8 },
	{ "i386", 8, 4, -1, -1, 8, 0xf8 },
	{ "aarch64", 32, 31, 30, 46, -1, 0x1bff80000 },
	{ "arm", 15, 13, 14, -1, -1, 0x2ff0 },
	{ "ppc64le", 32, 1, 65, 65, -1, 0xffffe002 },
	{ "ppc64", 32, 1, 65, 65, -1, 0xffffe002 },
	{ "s390x", 32, 15, 14, -1, -1, 0xff00bfc0, 160 },
	{ "riscv64", 32, 2, 1, -1, -1, 0x0ffc031c },
}, *abi;

static GElf_Ehdr header;
static uint64_t mask;
static struct symq_registers before;

static uint8_t byte_at(uint64_t address)
{
	address *= 0x9e3779b97f4a7c15;
	return (uint8_t)((address ^ address >> 29) * 0xbf58476d1ce4e5b9 >> 56);
}

static int read_memory(void *context, uint64_t address, void *buffer, size_t size)
{
	/* Made-up code could look like a signal trampoline. */
	if (address == ((const struct symq_registers *)context)->pc)
		return 1;
	for (size_t i = 0; i < size; i++)
		((uint8_t *)buffer)[i] = byte_at(address + i);
	return 0;
}

static uint64_t word_at(uint64_t address)
{
	unsigned size = mask >> 32 ? 8 : 4;
	uint64_t word = 0;

	for (unsigned i = 0; i < size; i++)
		word = word << 8 |
		       byte_at((address & mask) + (header.e_ident[EI_DATA] == ELFDATA2MSB ? i : size - 1 - i));
	return word;
}

static uint64_t register_value(uint64_t number)
{
	if ((int)number == abi->pc_number)
		return before.pc;
	return before.values[number < EXTRA ? number : EXTRA];
}

static uint64_t combine(unsigned atom, uint64_t left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_and:
		return left & right;
	case DW_OP_shl:
		return left << right;
	case DW_OP_ge:
		return (int64_t)left >= (int64_t)right;
	default:
		printf("this program cannot evaluate operation 0x%x\n", atom);
		exit(2);
	}
}

/* libdw gives every kind of rule as operations. */
static uint64_t evaluate(const Dwarf_Op *operations, size_t count, uint64_t cfa, bool is_address)
{
	uint64_t stack[64] = { 0 };
	uint64_t *top = stack + 8;

	for (const Dwarf_Op *op = operations; op < operations + count; op++) {
		switch (op->atom) {
		case DW_OP_call_frame_cfa:
			*++top = cfa;
			break;
		case DW_OP_stack_value:
			is_address = false;
			break;
		case DW_OP_regx:
			return register_value(op->number);
		case DW_OP_bregx:
			*++top = register_value(op->number) + op->number2;
			break;
		case DW_OP_breg0 ... DW_OP_breg31:
			*++top = register_value(op->atom - DW_OP_breg0) + op->number;
			break;
		case DW_OP_lit0 ... DW_OP_lit31:
			*++top = op->atom - DW_OP_lit0;
			break;
		case DW_OP_const1u ... DW_OP_consts:
			*++top = op->number;
			break;
		case DW_OP_plus_uconst:
			*top += op->number;
			break;
		case DW_OP_deref:
			*top = word_at(*top);
			break;
		case DW_OP_drop:
			top--;
			break;
		default:
			top--;
			*top = combine(op->atom, top[0], top[1]);
		}
	}
	return is_address ? word_at(*top) : *top & mask;
}

/* False unless the rule says where the register is. libdw fills in its ABI's defaults, which say nothing. */
static bool recover(Dwarf_Frame *frame, int number, uint64_t cfa, uint64_t *value, bool *is_undefined)
{
	Dwarf_Op room[3];
	Dwarf_Op *operations = NULL;
	size_t count = 0;

	dwarf_frame_register(frame, number, room, &operations, &count);
	*is_undefined = !count && operations;
	*value = count ? evaluate(operations, count, cfa, true) : register_value((uint64_t)number);
	return count;
}

static const char *compare_registers(Dwarf_Frame *frame, int return_column, uint64_t cfa,
				     const struct symq_registers *after)
{
	for (unsigned slot = abi->stack_pointer == 2; slot <= EXTRA; slot++) {
		int number = slot == EXTRA ? abi->extra_number : (int)slot;
		bool is_known = after->known >> slot & 1;
		bool is_undefined;
		uint64_t value;

		if (number < 0 || number == return_column || (slot < EXTRA && slot >= abi->general_count))
			continue;
		bool is_said = recover(frame, number, cfa, &value, &is_undefined);

		if (number == abi->stack_pointer && (!is_said || (value == cfa && abi->cfa_offset)))
			value = cfa - abi->cfa_offset;
		/* Code that returns through another register, as s390x's __fentry__ does, keeps the link register. */
		bool is_lost = !is_said && !(abi->callee_saved >> slot & 1) && number != abi->link_register;

		if (is_known ? is_lost || after->values[slot] != value : !is_lost && !is_undefined)
			return "a register differs";
	}
	return NULL;
}

static const char *compare(Dwarf_Frame *frame, enum symq_status status, const struct symq_registers *after)
{
	bool is_signal;
	bool is_undefined;
	int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	Dwarf_Op *operations;
	size_t count;
	uint64_t pc;

	if (dwarf_frame_cfa(frame, &operations, &count) != 0 || !count)
		return status == SYMQ_FOUND ? "libdw has no CFA" : NULL;
	uint64_t cfa = evaluate(operations, count, 0, false);

	recover(frame, return_column, cfa, &pc, &is_undefined);
	if (status == SYMQ_ABSENT)
		return is_undefined ? NULL : "it is not the outermost frame";
	if (status != SYMQ_FOUND)
		return symq_error();
	if (after->pc != (header.e_machine == EM_ARM ? pc & ~1ULL : pc) || (is_undefined && abi->link_register < 0))
		return "the return address differs";
	if (is_signal == (after->flags & SYMQ_PC_IS_RETURN))
		return "only one of the two sees a signal frame";
	return compare_registers(frame, return_column, cfa, after);
}

static Elf *open_elf(const char *path)
{
	return elf_begin(open(path, O_RDONLY | O_CLOEXEC), ELF_C_READ_MMAP, NULL);
}

static struct {
	uint64_t compared, wrong;
} counts;

static void compare_at(const struct symq_index *index, Dwarf_CFI *const *tables, uint64_t address)
{
	struct symq_machine machine = { abi->name, read_memory, &before };
	struct symq_location location;
	Dwarf_Frame *frame = NULL;

	before = (struct symq_registers){ .pc = address, .known = (1ULL << SYMQ_REGISTER_COUNT) - 1 };
	for (unsigned i = 0; i < SYMQ_REGISTER_COUNT; i++)
		before.values[i] = word_at(address * 512 + 8ULL * i);
	struct symq_registers after = before;

	symq_lookup(index, address, &location);
	enum symq_status status = symq_unwind_step(&machine, index, &location, &after);

	for (unsigned i = 0; i < MAX_TABLES && !frame; i++)
		if (tables[i])
			dwarf_cfi_addrframe(tables[i], address, &frame);
	/* libdw does not read .ARM.exidx, and no table describes a stub. */
	bool has_own_rule = header.e_machine == EM_ARM || (location.symbol && strstr(location.symbol, "@plt"));
	const char *difference = frame                                ? compare(frame, status, &after)
				 : status == SYMQ_GAP || has_own_rule ? NULL
								      : "libdw has no rule";

	counts.compared += frame != NULL;
	if (difference && counts.wrong++ < 10)
		printf("0x%" PRIx64 " %s: %s\n", address, location.symbol ?: "", difference);
	free(frame);
}

int main(int argc, char **argv)
{
	elf_version(EV_CURRENT);

	struct symq_index *index = argc > 3 ? symq_index_open(argv[1]) : NULL;
	Elf *elf = index ? open_elf(argv[3]) : NULL;
	Elf *debug = index ? open_elf(argv[argc - 1]) : NULL;
	Dwarf *dwarf = debug ? dwarf_begin_elf(debug, DWARF_C_READ, NULL) : NULL;
	GElf_Shdr section;

	for (size_t i = 0; index && i < sizeof(abis) / sizeof(*abis); i++)
		if (strcmp(abis[i].name, symq_index_property(index, SYMQ_ARCH)) == 0)
			abi = &abis[i];
	if (!abi || !gelf_getehdr(elf, &header))
		return 2;
	Dwarf_CFI *tables[MAX_TABLES] = { dwarf_getcfi_elf(elf), dwarf_getcfi(dwarf) };

	mask = header.e_ident[EI_CLASS] == ELFCLASS64 ? UINT64_MAX : UINT32_MAX;
	for (Elf_Scn *handle = NULL; (handle = elf_nextscn(elf, handle)) && gelf_getshdr(handle, &section);)
		for (uint64_t at = 0; section.sh_flags & SHF_EXECINSTR && at < section.sh_size;
		     at += strtoul(argv[2], NULL, 0))
			compare_at(index, tables, section.sh_addr + at);
	printf("%" PRIu64 " addresses compared, %" PRIu64 " differ\n", counts.compared, counts.wrong);
	dwarf_cfi_end(tables[0]);
	dwarf_end(dwarf);
	elf_end(debug);
	elf_end(elf);
	symq_index_close(index);
	return counts.wrong || !counts.compared;
}
