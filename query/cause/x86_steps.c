#include "query/cause/capstone.h"
#include "query/cause/step.h"
#include "query/lib/unwind.h"

#define PARTS(whole, ...)                                                                                              \
	{                                                                                                              \
		X86_REG_##whole, __VA_ARGS__                                                                           \
	}
#define LETTERED(x) PARTS(R##x##X, X86_REG_E##x##X, X86_REG_##x##X, X86_REG_##x##L, X86_REG_##x##H)
#define NAMED(x) PARTS(R##x, X86_REG_E##x, X86_REG_##x, X86_REG_##x##L)
#define NUMBERED(n) PARTS(R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B)

/* By DWARF's number: the whole register, and then its parts. */
static const x86_reg registers[][5] = { LETTERED(A),  LETTERED(D),  LETTERED(C),  LETTERED(B),
					NAMED(SI),    NAMED(DI),    NAMED(BP),    NAMED(SP),
					NUMBERED(8),  NUMBERED(9),  NUMBERED(10), NUMBERED(11),
					NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15) };

static uint8_t number_of(unsigned name, bool must_be_whole)
{
	array_each (parts, registers)
		for (size_t i = 0; name != X86_REG_INVALID && i < (must_be_whole ? 1 : ARRAY_COUNT(*parts)); i++)
			if ((*parts)[i] == name)
				return (uint8_t)(parts - registers);
	return REGISTER_NONE;
}

static bool is_one_of(const char *mnemonic, const char *const *starts)
{
	while (*starts && !starts_with(mnemonic, *starts))
		starts++;
	return *starts;
}

/* Capstone's own flags for reads and writes are often wrong. */
static bool changes_first_operand(const char *mnemonic, unsigned operand_count)
{
	static const char *const readers[] = { "test",   "push",  "ucomis", "vucomis", "comis",
					       "vcomis", "ptest", "vptest", "call",    "jmp",
					       "div",    "idiv",  "fld",    "fild",    NULL };

	return !is_one_of(mnemonic, readers) && !equal(mnemonic, "cmp") && !equal(mnemonic, "bt") &&
	       !(operand_count == 1 && ends_with(mnemonic, "mul"));
}

/* False for an address in a segment of its own, or one of 32 bits. */
static bool take_address(const cs_insn *decoded, const x86_op_mem *memory, struct sum *sum)
{
	*sum = (struct sum){ number_of(memory->base, true), number_of(memory->index, true), 64,
			     memory->base == X86_REG_RIP,   (uint64_t)memory->scale,        (uint64_t)memory->disp };
	sum->displacement += sum->is_relative ? decoded->address + decoded->size : 0;
	return memory->segment != X86_REG_FS && memory->segment != X86_REG_GS &&
	       (sum->base != REGISTER_NONE || sum->is_relative || memory->base == X86_REG_INVALID) &&
	       (sum->index != REGISTER_NONE || memory->index == X86_REG_INVALID);
}

static void take_flow(const cs_insn *decoded, const char *mnemonic, struct step *step)
{
	const cs_x86_op *operand = decoded->detail->x86.operands;

	if (starts_with(mnemonic, "ret") || equal(mnemonic, "int3")) {
		step->kind = STEP_JUMP;
		return;
	}
	if (*mnemonic != 'j' && !equal(mnemonic, "call") && !starts_with(mnemonic, "loop"))
		return;
	step->kind = *mnemonic == 'c' ? STEP_CALL : equal(mnemonic, "jmp") ? STEP_JUMP : STEP_BRANCH;
	step->has_target = operand->type == X86_OP_IMM;
	step->target = (uint64_t)operand->imm;
	if (operand->type == X86_OP_REG)
		step->sum.base = number_of(operand->reg, true);
	step->written = step->kind == STEP_CALL ? ~architectures[ARCH_X86_64].callee_saved &
							  ~register_bit(architectures[ARCH_X86_64].stack_pointer)
			: *mnemonic == 'l' ? step->written
					   : 0;
}

/* What is moved, added or loaded into a whole register. */
static void take_result(const cs_insn *decoded, const char *mnemonic, bool has_address, struct step *step)
{
	const cs_x86_op *first = decoded->detail->x86.operands;
	const cs_x86_op *second = first + 1;
	uint8_t result = first->type == X86_OP_REG ? number_of(first->reg, true) : REGISTER_NONE;
	uint8_t source = second->type == X86_OP_REG ? number_of(second->reg, true) : REGISTER_NONE;

	if (decoded->detail->x86.op_count != 2 || result == REGISTER_NONE)
		return;
	step->results[0] = result;
	if (has_address && (equal(mnemonic, "mov") || equal(mnemonic, "lea"))) {
		step->kind = *mnemonic == 'm' ? STEP_LOAD : STEP_SUM;
	} else if (equal(mnemonic, "mov") && source != REGISTER_NONE) {
		step->kind = STEP_SUM;
		step->sum.base = source;
	} else if (equal(mnemonic, "add") && source != REGISTER_NONE) {
		step->kind = STEP_SUM;
		step->sum = (struct sum){ result, source, 64, .scale = 1 };
	} else if ((equal(mnemonic, "add") || equal(mnemonic, "sub")) && second->type == X86_OP_IMM) {
		step->kind = STEP_SUM;
		step->sum.base = result;
		step->sum.displacement = *mnemonic == 'a' ? (uint64_t)second->imm : -(uint64_t)second->imm;
		step->advanced = result;
		step->advance = step->sum.displacement;
	} else if (equal(mnemonic, "add") && has_address) {
		step->kind = STEP_ADD_LOADED;
	}
}

static struct step step_of(const cs_insn *decoded)
{
	static const char *const without_access[] = { "lea", "nop", "prefetch", NULL };
	const cs_detail *detail = decoded->detail;
	const char *blank = strrchr(decoded->mnemonic, ' ');
	const char *mnemonic = blank ? blank + 1 : decoded->mnemonic; /* past `lock` and other prefixes */
	struct step step = empty_step(decoded->address, decoded->size);
	bool has_address = false;

	for (unsigned i = 0; i < detail->regs_write_count; i++)
		step.written |= register_bit(number_of(detail->regs_write[i], false));
	/* It changes rax without naming it. */
	step.written |= starts_with(mnemonic, "cmpxchg") || equal(mnemonic, "syscall");
	for (unsigned i = 0; i < detail->x86.op_count; i++) {
		const cs_x86_op *operand = &detail->x86.operands[i];
		bool is_changed =
			i ? equal(mnemonic, "xchg") || equal(mnemonic, "xadd") || (i == 1 && equal(mnemonic, "mulx"))
			  : changes_first_operand(mnemonic, detail->x86.op_count);
		struct sum sum;

		if (operand->type == X86_OP_REG && is_changed)
			step.written |= register_bit(number_of(operand->reg, false));
		if (operand->type == X86_OP_MEM && !has_address &&
		    (has_address = take_address(decoded, &operand->mem, &sum))) {
			step.sum = sum;
			step.access_size = is_one_of(mnemonic, without_access) ? 0 : operand->size;
			step.is_store = is_changed;
		}
	}
	take_flow(decoded, mnemonic, &step);
	take_result(decoded, mnemonic, has_address, &step);
	return step;
}

void decode_x86_64_steps(const uint8_t *bytes, size_t size, uint64_t address, step_list *steps)
{
	const struct capstone *library = load_capstone();
	csh handle;

	if (!library || library->cs_open(CS_ARCH_X86, CS_MODE_64, &handle) != CS_ERR_OK)
		return;
	library->cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);

	cs_insn *decoded = library->cs_malloc(handle);

	while (decoded && library->cs_disasm_iter(handle, &bytes, &size, &address, decoded))
		vector_push(steps, step_of(decoded));
	if (decoded)
		library->cs_free(decoded, 1);
	library->cs_close(&handle);
}
