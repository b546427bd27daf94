/* Copies expressions, so that they need neither .debug_addr nor .debug_info any more. */
#include "build-db/variables/reader.h"

#define MAX_EXPRESSION_SIZE 4096

enum operands {
	OPERANDS_UNKNOWN,
	OPERANDS_NONE,
	OPERANDS_1,
	OPERANDS_2,
	OPERANDS_4,
	OPERANDS_8,
	OPERANDS_ADDRESS,
	OPERANDS_LEB128,
	OPERANDS_TWO_LEB128,
	OPERANDS_BLOCK,
	OPERANDS_BRANCH,
	OPERANDS_REWRITTEN,
};

static const uint8_t operands_of[256] = {
	[DW_OP_addr] = OPERANDS_ADDRESS,
	[DW_OP_deref] = OPERANDS_NONE,
	[DW_OP_const1u... DW_OP_const1s] = OPERANDS_1,
	[DW_OP_const2u... DW_OP_const2s] = OPERANDS_2,
	[DW_OP_const4u... DW_OP_const4s] = OPERANDS_4,
	[DW_OP_const8u... DW_OP_const8s] = OPERANDS_8,
	[DW_OP_constu... DW_OP_consts] = OPERANDS_LEB128,
	[DW_OP_dup... DW_OP_over] = OPERANDS_NONE,
	[DW_OP_pick] = OPERANDS_1,
	[DW_OP_swap... DW_OP_plus] = OPERANDS_NONE,
	[DW_OP_plus_uconst] = OPERANDS_LEB128,
	[DW_OP_shl... DW_OP_xor] = OPERANDS_NONE,
	[DW_OP_bra] = OPERANDS_BRANCH,
	[DW_OP_eq... DW_OP_ne] = OPERANDS_NONE,
	[DW_OP_skip] = OPERANDS_BRANCH,
	[DW_OP_lit0... DW_OP_reg31] = OPERANDS_NONE,
	[DW_OP_breg0... DW_OP_fbreg] = OPERANDS_LEB128,
	[DW_OP_bregx] = OPERANDS_TWO_LEB128,
	[DW_OP_piece] = OPERANDS_LEB128,
	[DW_OP_deref_size] = OPERANDS_1,
	[DW_OP_nop] = OPERANDS_NONE,
	[DW_OP_form_tls_address... DW_OP_call_frame_cfa] = OPERANDS_NONE,
	[DW_OP_bit_piece] = OPERANDS_TWO_LEB128,
	[DW_OP_implicit_value] = OPERANDS_BLOCK,
	[DW_OP_stack_value] = OPERANDS_NONE,
	[DW_OP_implicit_pointer... DW_OP_deref_type] = OPERANDS_REWRITTEN,
	[DW_OP_convert... DW_OP_reinterpret] = OPERANDS_REWRITTEN,
	[DW_OP_GNU_push_tls_address] = OPERANDS_REWRITTEN,
	[DW_OP_GNU_uninit] = OPERANDS_NONE,
	[DW_OP_GNU_implicit_pointer... DW_OP_GNU_convert] = OPERANDS_REWRITTEN,
	[DW_OP_GNU_reinterpret... DW_OP_GNU_const_index] = OPERANDS_REWRITTEN,
};

/* DWARF 5 took these over under new numbers. */
static const uint8_t standard_opcodes[256] = {
	[DW_OP_GNU_push_tls_address] = DW_OP_form_tls_address,
	[DW_OP_GNU_implicit_pointer] = DW_OP_implicit_pointer,
	[DW_OP_GNU_entry_value] = DW_OP_entry_value,
	[DW_OP_GNU_const_type] = DW_OP_const_type,
	[DW_OP_GNU_regval_type] = DW_OP_regval_type,
	[DW_OP_GNU_deref_type] = DW_OP_deref_type,
	[DW_OP_GNU_convert] = DW_OP_convert,
	[DW_OP_GNU_reinterpret] = DW_OP_reinterpret,
	[DW_OP_GNU_addr_index] = DW_OP_addrx,
	[DW_OP_GNU_const_index] = DW_OP_constx,
};

static ALWAYS_INLINE void skip_operands(const struct dwarf_unit *unit, struct cursor *code, enum operands operands)
{
	if (operands == OPERANDS_NONE)
		return;
	if (operands == OPERANDS_LEB128 || operands == OPERANDS_TWO_LEB128) {
		cursor_uleb128(code);
		if (operands == OPERANDS_TWO_LEB128)
			cursor_uleb128(code);
	} else if (operands == OPERANDS_UNKNOWN) {
		cursor_overrun(code);
	} else {
		cursor_bytes(code, operands == OPERANDS_ADDRESS  ? unit->header.sizes.address
				   : operands == OPERANDS_BLOCK  ? cursor_uleb128(code)
				   : operands == OPERANDS_BRANCH ? 2
								 : 1U << (operands - OPERANDS_1));
	}
}

/* 0 stands for the generic type, as it does in DWARF. */
static bool put_base_type(struct variable_reader *reader, const struct dwarf_unit *unit, uint64_t offset, text *bytes)
{
	struct dwarf_value reference = { .number = offset, .form = DW_FORM_ref_udata };
	struct dwarf_entry entry;
	enum operand_kind kind = OPERAND_OTHER;

	if (!offset) {
		put_char(bytes, 0);
		return true;
	}
	if (!read_entry_at(reader->cache, place_of(unit, &reference), &unit, &entry))
		return false;

	uint64_t encoding = entry_number(&entry, AT_ENCODING, 0);
	uint64_t size = entry_number(&entry, AT_BYTE_SIZE, 0);
	const char *name = or_empty(entry_string(unit, &entry, AT_NAME));
	/* clang says the width of a type that it makes up only in its name, as in `DW_ATE_unsigned_1`. */
	bool is_whole_bytes = entry_number(&entry, AT_BIT_SIZE, 8 * size) == 8 * size &&
			      (!starts_with(name, "DW_ATE_") || strtoul(strrchr(name, '_') + 1, NULL, 10) == 8 * size);

	if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
		kind = OPERAND_SIGNED;
	else if (encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char || encoding == DW_ATE_boolean)
		kind = OPERAND_UNSIGNED;
	else if (encoding == DW_ATE_float)
		kind = OPERAND_FLOAT;
	put_uleb128(bytes, size << OPERAND_KIND_BITS | (is_whole_bytes && size ? kind : OPERAND_OTHER));
	return true;
}

static bool put_indexed(const struct dwarf_unit *unit, struct cursor *code, bool is_address, text *bytes)
{
	unsigned size = unit->header.sizes.address;
	uint64_t value = read_address(unit, code, true);

	put_char(bytes, (char)(is_address ? DW_OP_addr : size == 8 ? DW_OP_const8u : DW_OP_const4u));
	store_integer((uint8_t *)text_room(bytes, size), size, code->is_big_endian, value);
	bytes->count += size;
	return true;
}

void put_parameter_reference(text *bytes, uint64_t entry_offset)
{
	put_char(bytes, (char)DW_OP_GNU_parameter_ref);
	put_uleb128(bytes, (uint32_t)entry_offset);
}

/* Compilers put only a register there, or one that is dereferenced. */
static bool put_entry_value(struct variable_reader *reader, const struct dwarf_unit *unit, struct cursor *code,
			    text *bytes)
{
	struct cursor inner = cursor_part(code, cursor_uleb128(code));
	struct cursor rest = inner;
	uint8_t first = cursor_byte(&rest);

	/* A typed register: its type becomes a conversion of the value. */
	if (first == DW_OP_regval_type || first == DW_OP_GNU_regval_type) {
		uint64_t number = cursor_uleb128(&rest);

		put_bytes(bytes, (uint8_t[]){ 1, (uint8_t)(DW_OP_reg0 + number), DW_OP_convert }, 3);
		return number < 32 && put_base_type(reader, unit, cursor_uleb128(&rest), bytes) &&
		       !cursor_left(&rest) &&
		       (bytes->items[bytes->count - 1] & ((1 << OPERAND_KIND_BITS) - 1)) <= OPERAND_SIGNED;
	}
	put_uleb128(bytes, cursor_left(&inner));
	if (!cursor_left(&inner))
		return false;
	put_bytes(bytes, inner.next, cursor_left(&inner));
	return true;
}

static bool rewrite_operation(struct variable_reader *reader, const struct dwarf_unit *unit, uint8_t opcode,
			      struct cursor *code, text *bytes)
{
	if (opcode == DW_OP_addrx || opcode == DW_OP_constx)
		return put_indexed(unit, code, opcode == DW_OP_addrx, bytes);
	if (opcode == DW_OP_GNU_parameter_ref) {
		put_parameter_reference(bytes, unit->header.offset + cursor_unsigned(code, 4));
		return true;
	}
	put_char(bytes, (char)opcode);
	switch (opcode) {
	case DW_OP_form_tls_address:
		return true;
	case DW_OP_implicit_pointer:
		cursor_bytes(code, unit->header.sizes.reference);
		cursor_sleb128(code);
		return true;
	case DW_OP_entry_value:
		return put_entry_value(reader, unit, code, bytes);
	case DW_OP_regval_type:
		put_uleb128(bytes, cursor_uleb128(code));
		break;
	case DW_OP_deref_type:
		put_char(bytes, (char)cursor_byte(code));
		break;
	default:
		break;
	}
	if (!put_base_type(reader, unit, cursor_uleb128(code), bytes))
		return false;
	if (opcode == DW_OP_const_type) {
		const uint8_t *start = code->next;

		if (!cursor_bytes(code, cursor_byte(code)) || code->has_overrun)
			return false;
		put_bytes(bytes, start, (size_t)(code->next - start));
	}
	return true;
}

/* `moved` has, for the offset of each operation and of the end, its new offset plus one. */
static bool mend_branches(struct cursor code, const uint16_t *moved, text *bytes)
{
	size_t size = cursor_left(&code);

	for (size_t offset = 0; offset < size; offset++) {
		if (!moved[offset] || operands_of[code.next[offset]] != OPERANDS_BRANCH)
			continue;

		struct cursor operand = cursor_at(code, offset + 1);
		size_t target = offset + 3 + (size_t)cursor_signed(&operand, 2);

		if (target > size || !moved[target])
			return false;
		store_integer((uint8_t *)bytes->items + moved[offset], 2, code.is_big_endian,
			      (uint64_t)(moved[target] - moved[offset] - 3));
	}
	return true;
}

static bool rewrite(struct variable_reader *reader, const struct dwarf_unit *unit, struct cursor whole, text *bytes)
{
	uint16_t moved[MAX_EXPRESSION_SIZE + 1];
	bool has_branch = false;

	if (cursor_left(&whole) > MAX_EXPRESSION_SIZE)
		return false;
	memset(moved, 0, (cursor_left(&whole) + 1) * sizeof(*moved));
	for (struct cursor code = whole; cursor_left(&code);) {
		const uint8_t *start = code.next;
		uint8_t opcode = cursor_byte(&code);

		moved[start - whole.next] = (uint16_t)(bytes->count + 1);
		has_branch |= operands_of[opcode] == OPERANDS_BRANCH;
		if (operands_of[opcode] != OPERANDS_REWRITTEN) {
			skip_operands(unit, &code, operands_of[opcode]);
			put_bytes(bytes, start, (size_t)(code.next - start));
		} else if (!rewrite_operation(reader, unit, standard_opcodes[opcode] ?: opcode, &code, bytes)) {
			return false;
		}
		if (code.has_overrun || bytes->count > INT16_MAX)
			return false;
	}
	moved[cursor_left(&whole)] = (uint16_t)(bytes->count + 1);
	return !has_branch || mend_branches(whole, moved, bytes);
}

void put_expression(struct variable_reader *reader, const struct dwarf_unit *unit, struct cursor expression,
		    text *bytes)
{
	const void *start = expression.next;
	size_t size = cursor_left(&expression);
	struct cursor code = expression;

	while (cursor_left(&code) && operands_of[*code.next] != OPERANDS_REWRITTEN)
		skip_operands(unit, &code, operands_of[cursor_byte(&code)]);
	if (cursor_left(&code)) {
		reader->expression.count = 0;
		size = rewrite(reader, unit, expression, &reader->expression) ? reader->expression.count : 0;
		start = reader->expression.items;
	} else if (code.has_overrun || size > MAX_EXPRESSION_SIZE) {
		size = 0;
	}
	put_uleb128(bytes, size);
	if (size)
		put_bytes(bytes, start, size);
}
