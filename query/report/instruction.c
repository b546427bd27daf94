#include "query/report/instruction.h"

#include "query/cause/capstone.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789"

typedef void register_widener(const char *name, char *whole, size_t size);

/* eax, ax, al and ah are parts of rax; esi and sil of rsi; r8d, r8w and r8b of r8. */
static void widen_x86(const char *name, char prefix, char *whole, size_t size)
{
	if (name[0] == 'r' && is_digit(name[1])) {
		snprintf(whole, size, "r%.*s", (int)strspn(name + 1, "0123456789"), name + 1);
		return;
	}
	name += strlen(name) == 3 && strchr("er", name[0]);
	if (strlen(name) == 2 && strchr("abcd", name[0]) && strchr("lh", name[1]))
		snprintf(whole, size, "%c%cx", prefix, name[0]);
	else
		snprintf(whole, size, "%c%.*s", prefix, (int)strlen(name) - ends_with(name, "l"), name);
}

static void widen_x86_64(const char *name, char *whole, size_t size)
{
	widen_x86(name, 'r', whole, size);
}

static void widen_i386(const char *name, char *whole, size_t size)
{
	widen_x86(name, 'e', whole, size);
}

static void widen_aarch64(const char *name, char *whole, size_t size)
{
	const char *numbered = equal(name, "fp") ? "x29" : equal(name, "lr") ? "x30" : name;

	snprintf(whole, size, "%c%s", numbered[0] == 'w' ? 'x' : numbered[0], numbered + 1);
}

static void widen_arm(const char *name, char *whole, size_t size)
{
	static const char *const names[] = { [9] = "sb", "sl", "fp", "ip", "sp", "lr", "pc" };

	snprintf(whole, size, "%s", name);
	for (size_t number = 0; number < ARRAY_COUNT(names); number++)
		if (equal(or_empty(names[number]), name))
			snprintf(whole, size, "r%zu", number);
}

static void keep_name(const char *name, char *whole, size_t size)
{
	snprintf(whole, size, "%s", name);
}

static const struct instruction_set {
	const char *arch;
	cs_arch family;
	unsigned mode;
	register_widener *widen; /* gives each register and its parts one name */
} instruction_sets[] = {
	{ "x86_64", CS_ARCH_X86, CS_MODE_64, widen_x86_64 },
	{ "i386", CS_ARCH_X86, CS_MODE_32, widen_i386 },
	{ "aarch64", CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, widen_aarch64 },
	{ "arm", CS_ARCH_ARM, CS_MODE_ARM, widen_arm },
	{ "ppc64le", CS_ARCH_PPC, CS_MODE_64, keep_name },
	{ "ppc64", CS_ARCH_PPC, CS_MODE_64 | (unsigned)CS_MODE_BIG_ENDIAN, keep_name },
	{ "s390x", CS_ARCH_SYSZ, (unsigned)CS_MODE_BIG_ENDIAN, keep_name },
#if CS_API_MAJOR >= 5
	{ "riscv64", CS_ARCH_RISCV, CS_MODE_RISCV64 | CS_MODE_RISCVC, keep_name },
	{ "riscv32", CS_ARCH_RISCV, CS_MODE_RISCV32 | CS_MODE_RISCVC, keep_name },
#endif
};

struct disassembler {
	const struct capstone *library;
	const struct instruction_set *set;
	const struct crash *crash;
	uint64_t start; /* the address of the first byte */
	csh handle;
	cs_insn *latest;
};

static bool disassembler_init(struct disassembler *disassembler, const struct crash *crash)
{
	disassembler->crash = crash;
	array_each (set, instruction_sets)
		if (equal(set->arch, or_empty(crash->arch)))
			disassembler->set = set;

	const struct instruction_set *set = disassembler->set;

	if (!set ||
	    disassembler->library->cs_open(set->family, (cs_mode)(crash->code.is_thumb ? CS_MODE_THUMB : set->mode),
					   &disassembler->handle) != CS_ERR_OK)
		return false;
	/* As objdump and the kernel's decodecode print it. */
	if (set->family == CS_ARCH_X86)
		disassembler->library->cs_option(disassembler->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	disassembler->library->cs_option(disassembler->handle, CS_OPT_DETAIL, CS_OPT_ON);
	disassembler->latest = disassembler->library->cs_malloc(disassembler->handle);
	return disassembler->latest;
}

static void disassembler_deinit(struct disassembler *disassembler)
{
	if (disassembler->latest)
		disassembler->library->cs_free(disassembler->latest, 1);
	if (disassembler->handle)
		disassembler->library->cs_close(&disassembler->handle);
}

static bool decode_at(const struct disassembler *disassembler, size_t offset, struct instruction *instruction)
{
	const struct faulting_code *code = &disassembler->crash->code;
	const cs_insn *decoded = disassembler->latest;
	const uint8_t *next = code->bytes + offset;
	uint64_t address = disassembler->start + offset;
	size_t left = code->size - offset;

	if (!disassembler->library->cs_disasm_iter(disassembler->handle, &next, &left, &address, disassembler->latest))
		return false;
	*instruction =
		(struct instruction){ (int64_t)offset - (int64_t)code->fault, code->bytes + offset, decoded->size };
	snprintf(instruction->assembly, sizeof(instruction->assembly), "%s%s%s", decoded->mnemonic,
		 *decoded->op_str ? " " : "", decoded->op_str);
	return true;
}

/* Keeps the last few instructions from `offset` on, and returns whether they end just where the fault starts. */
static bool list_up_to_fault(const struct disassembler *disassembler, size_t offset, struct listing *listing)
{
	struct instruction *listed = listing->instructions;
	size_t fault = disassembler->crash->code.fault;
	struct instruction next;

	for (listing->count = 0; offset < fault && decode_at(disassembler, offset, &next); offset += next.size) {
		if (listing->count == INSTRUCTIONS_BEFORE)
			memmove(listed, listed + 1, --listing->count * sizeof(*listed));
		listed[listing->count++] = next;
	}
	return offset == fault;
}

static void use_register(const struct disassembler *disassembler, const char *name, struct listing *listing)
{
	char wanted[2 * MAX_REGISTER_NAME_LENGTH];
	char whole[2 * MAX_REGISTER_NAME_LENGTH];

	if (!*name || is_digit(*name))
		return;
	disassembler->set->widen(name, wanted, sizeof(wanted));
	vector_each (known, &disassembler->crash->registers) {
		size_t place = 0;

		if (!*known->name)
			continue;
		disassembler->set->widen(known->name, whole, sizeof(whole));
		if (!equal(whole, wanted))
			continue;
		while (place < listing->register_count && listing->registers[place] != known)
			place++;
		if (place == listing->register_count && place < MAX_USED_REGISTERS)
			listing->registers[listing->register_count++] = known;
		return;
	}
}

/* Those that the latest instruction names, then those that it reads without naming them, as a division does. */
static void list_registers(const struct disassembler *disassembler, struct listing *listing)
{
	const cs_insn *decoded = disassembler->latest;

	for (const char *next = decoded->op_str; *next; next += max_u64(strspn(next, NAME_CHARACTERS), 1)) {
		auto_free char *word = must_copy_part(next, strspn(next, NAME_CHARACTERS));

		use_register(disassembler, word, listing);
	}
	for (uint8_t i = 0; i < decoded->detail->regs_read_count; i++)
		use_register(disassembler,
			     or_empty(disassembler->library->cs_reg_name(disassembler->handle,
									 decoded->detail->regs_read[i])),
			     listing);
}

void list_faulting_code(const struct crash *crash, uint64_t address, struct listing *listing)
{
	CLEANUP(disassembler_deinit)
	struct disassembler disassembler = { .start = address ? address - crash->code.fault : 0 };
	const struct faulting_code *code = &crash->code;
	struct instruction next;

	*listing = (struct listing){ 0 };
	if (code->fault >= code->size)
		return;
	if (!(disassembler.library = load_capstone())) {
		listing->note = "capstone, which would disassemble them, is not installed";
		return;
	}
	if (!disassembler_init(&disassembler, crash)) {
		listing->note = crash->arch ? "the installed capstone does not know this architecture"
					    : "the architecture is not known";
		return;
	}
	if (!decode_at(&disassembler, code->fault, &next)) {
		listing->note = "the installed capstone knows no instruction that starts with these bytes";
		return;
	}
	list_registers(&disassembler, listing);
	/* The bytes may start in the middle of an instruction. The fault itself ends the search at the latest. */
	for (size_t start = 0; !list_up_to_fault(&disassembler, start, listing);)
		start++;

	size_t limit = listing->count + 1 + INSTRUCTIONS_AFTER;

	for (size_t offset = code->fault; listing->count < limit && decode_at(&disassembler, offset, &next);
	     offset += next.size)
		listing->instructions[listing->count++] = next;
}
