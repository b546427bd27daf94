#include "build-db/dwarf/form.h"

// NOLINTNEXTLINE(readability-function-size): a table
enum encoding encoding_of(uint64_t form, struct dwarf_sizes sizes)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return sizes.address;
	case DW_FORM_ref_addr:
		return sizes.reference;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return sizes.offset;
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		return ENCODING_ULEB128;
	case DW_FORM_sdata:
		return ENCODING_SLEB128;
	case DW_FORM_string:
		return ENCODING_STRING;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		return ENCODING_BLOCK;
	case DW_FORM_block1:
		return ENCODING_BLOCK_1;
	case DW_FORM_block2:
		return ENCODING_BLOCK_2;
	case DW_FORM_block4:
		return ENCODING_BLOCK_4;
	case DW_FORM_indirect:
	case FORM_ADDRX_OFFSET:
	case FORM_ADDRESS_EXPRESSION:
		return ENCODING_RARE;
	default:
		return ENCODING_UNKNOWN;
	}
}

/* Any other expression stays a block, which is no address. */
static void read_address_expression(struct cursor expression, struct dwarf_value *value)
{
	uint8_t first = cursor_byte(&expression);
	uint64_t index = cursor_uleb128(&expression);
	bool has_constant = cursor_byte(&expression) == DW_OP_const4u;

	value->number = index << 32 | cursor_unsigned(&expression, 4);
	if ((first == DW_OP_addrx || first == DW_OP_GNU_addr_index) && has_constant &&
	    cursor_byte(&expression) == DW_OP_plus && !cursor_left(&expression))
		value->form = FORM_ADDRX_OFFSET;
}

struct cursor read_form(struct cursor cursor, uint64_t form, struct dwarf_sizes sizes, struct dwarf_value *value)
{
	if (form == DW_FORM_indirect)
		form = cursor_uleb128(&cursor);
	*value = (struct dwarf_value){ .form = (uint16_t)form };
	if (form == FORM_ADDRX_OFFSET) {
		value->number = cursor_uleb128(&cursor) << 32;
		value->number |= cursor_unsigned(&cursor, 4);
	} else if (form == FORM_ADDRESS_EXPRESSION) {
		read_address_expression(cursor_part(&cursor, cursor_uleb128(&cursor)), value);
	} else {
		read_encoded(&cursor, encoding_of(form, sizes), value);
	}
	return cursor;
}
