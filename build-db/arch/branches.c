/* Decoding one instruction just far enough to know its length and where control goes next. */
#include "build-db/arch/calls.h"

/*
 * What follows each of x86's one-byte opcodes: `m` an operand, `b` a byte, `z` a word or doubleword, `B` and `Z` an
 * operand and one of those, `v` an integer as wide as the register, `a` an address. `p` is a prefix, and `e` leads to
 * another table. `j`, `J` and `c` are jumps and the call, `t` and `f` depend on the operand, and `x` leaves or is odd.
 */
static const char x86_forms[] = "mmmmbz..mmmmbz.e"
				"mmmmbz..mmmmbz.."
				"mmmmbzp.mmmmbzp."
				"mmmmbzp.mmmmbzp."
				"................"
				"................"
				"..emppppzZbB...."
				"jjjjjjjjjjjjjjjj"
				"BZBBmmmmmmmmmmmm"
				"..........x....."
				"aaaa....bz......"
				"bbbbbbbbvvvvvvvv"
				"BBxxeeBZx.xx.b.x"
				"mmmmbbx.mmmmmmmm"
				"jjjjbbbbcJxj...."
				"p.pp..tt......mf";

/* For the opcodes after 0x0f, and those after a VEX or EVEX prefix. */
static char read_x86_escape(struct cursor *code, unsigned escape)
{
	unsigned table = escape == 0xc4 ? cursor_byte(code) & 31 : escape == 0x62 ? cursor_byte(code) & 7 : 1;

	cursor_bytes(code, escape == 0x0f ? 0 : escape == 0x62 ? 2 : 1);

	unsigned opcode = cursor_byte(code);

	if (escape == 0x0f && (opcode == 0x38 || opcode == 0x3a)) {
		table = opcode == 0x38 ? 2 : 3;
		cursor_byte(code);
	}
	if (table != 1)
		return table == 3 ? 'B' : 'm';
	switch (opcode) {
	case 0x05 ... 0x0b:
	case 0x30 ... 0x37:
	case 0x77:
	case 0xa0 ... 0xa2:
	case 0xa8 ... 0xaa:
	case 0xc8 ... 0xcf:
		return '.';
	case 0x70 ... 0x73:
	case 0xa4:
	case 0xac:
	case 0xba:
	case 0xc2:
	case 0xc4 ... 0xc6:
		return 'B';
	case 0x80 ... 0x8f:
		return 'J';
	default:
		return 'm';
	}
}

/* Returns the three bits of the ModRM byte that some opcodes take as their own. */
static unsigned skip_x86_operand(struct cursor *code)
{
	struct cursor ahead = *code;
	unsigned modrm = cursor_byte(&ahead);

	cursor_bytes(code, x86_operand_size(modrm, cursor_byte(&ahead)));
	return modrm >> 3 & 7;
}

static struct branch decode_x86(struct cursor code, uint64_t address, unsigned address_size)
{
	const uint8_t *start = code.next;
	struct branch branch = { BRANCH_NONE };
	unsigned word = 4;
	bool is_wide = false;
	unsigned opcode;

	for (; x86_forms[opcode = cursor_byte(&code)] == 'p' || (address_size == 8 && opcode >> 4 == 4);) {
		word = opcode == 0x66 ? 2 : word;
		is_wide = opcode >> 3 == 9;
	}
	word = is_wide ? 4 : word;

	int form = x86_forms[opcode] == 'e' ? read_x86_escape(&code, opcode) : x86_forms[opcode];
	bool has_operand = form == 'm' || form == 'B' || form == 'Z' || form == 't' || form == 'f';
	unsigned extension = has_operand ? skip_x86_operand(&code) : 0;

	if (form == 't' && extension < 2)
		form = opcode & 1 ? 'z' : 'b';
	if (form == 'b' || form == 'B') {
		cursor_byte(&code);
	} else if (form == 'z' || form == 'Z' || form == 'v' || form == 'a') {
		cursor_bytes(&code, form == 'a' ? address_size : form == 'v' && is_wide ? 8 : word);
	} else if (form == 'j' || form == 'J' || form == 'c') {
		branch.kind = form == 'c' ? BRANCH_CALL : BRANCH_JUMP;
		branch.target = (uint64_t)cursor_signed(&code, form == 'j' ? 1 : 4);
	}
	if (code.has_overrun || form == 'x' || (form == 'f' && extension >> 1 == 2))
		return (struct branch){ BRANCH_ANYWHERE };
	branch.size = (unsigned)(code.next - start);
	branch.target += address + branch.size;
	return branch;
}

struct branch decode_x86_64_branch(struct cursor code, uint64_t address)
{
	return decode_x86(code, address, 8);
}

struct branch decode_i386_branch(struct cursor code, uint64_t address)
{
	return decode_x86(code, address, 4);
}

struct branch decode_aarch64_branch(struct cursor code, uint64_t address)
{
	code.is_big_endian = false;

	uint64_t word = cursor_unsigned(&code, 4);

	if (code.has_overrun || ((word & 0xfe000000) == 0xd6000000 && (word >> 21 & 7) != 1)) /* ret, br */
		return (struct branch){ BRANCH_ANYWHERE };
	if ((word & 0x7c000000) == 0x14000000) /* bl, b */
		return (struct branch){ word >> 31 ? BRANCH_CALL : BRANCH_JUMP, 4,
					address + 4 * sign_extend(word, 26) };
	if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) /* b.cond, cbz, cbnz */
		return (struct branch){ BRANCH_JUMP, 4, address + 4 * sign_extend(word >> 5, 19) };
	if ((word & 0x7e000000) == 0x36000000) /* tbz, tbnz */
		return (struct branch){ BRANCH_JUMP, 4, address + 4 * sign_extend(word >> 5, 14) };
	return (struct branch){ BRANCH_NONE, 4 };
}
