/* Where a variable is, over the code of its scope. */
#include "build-db/variables/reader.h"
#include "common/error.h"

static bool is_same_expression(struct cursor a, struct cursor b)
{
	return cursor_left(&a) == cursor_left(&b) && memcmp(a.next, b.next, cursor_left(&a)) == 0;
}

/* Cuts the entries to the scope, and joins those that only go on with the one before. */
static void tidy_entries(location_entries *entries, const struct variable_scope *scope)
{
	size_t kept = 0;

	vector_each (entry, entries) {
		struct located *previous = kept ? &entries->items[kept - 1] : NULL;

		entry->start = max_u64(entry->start, scope->low);
		entry->end = min_u64(entry->end, scope->high);
		if (entry->start >= entry->end || !cursor_left(&entry->expression))
			continue;
		if (previous && previous->end == entry->start &&
		    is_same_expression(previous->expression, entry->expression))
			previous->end = entry->end;
		else
			entries->items[kept++] = *entry;
	}
	entries->count = kept;
}

bool put_places(struct variable_reader *reader, const struct dwarf_unit *unit, const struct dwarf_value *location,
		const struct variable_scope *scope, unsigned bits, unsigned low_bits)
{
	location_entries *entries = &reader->entries;
	text *bytes = &reader->found.scopes;
	uint64_t end = scope->start;

	entries->count = 0;
	if (location && is_block(location))
		vector_push(entries, (struct located){ scope->low, scope->high, block_of(unit, location) });
	else if (location && !read_location_list(unit, reader->is_split, location, entries))
		return fail("a location list is damaged");
	tidy_entries(entries, scope);
	if (entries->count == 1 && entries->items->start == scope->low && entries->items->end == scope->high) {
		put_uleb128(bytes, low_bits);
		put_expression(reader, unit, entries->items->expression, bytes);
		return true;
	}
	put_uleb128(bytes, (entries->count + 1) << bits | low_bits);
	vector_each (entry, entries) {
		put_sleb128(bytes, (int64_t)(entry->start - end));
		put_uleb128(bytes, entry->end - entry->start);
		put_expression(reader, unit, entry->expression, bytes);
		end = entry->end;
	}
	return true;
}

void put_constant(text *bytes, const struct dwarf_unit *unit, const struct dwarf_value *constant)
{
	const char *string = string_of(unit, constant);
	uint8_t head[12] = { DW_OP_implicit_value };

	if (string || is_block(constant)) {
		size_t size = string ? strlen(string) + 1 : constant->size;
		size_t head_size = (size_t)(store_uleb128(head + 1, size) - head);

		put_uleb128(bytes, head_size + size);
		put_bytes(bytes, head, head_size);
		if (size)
			put_bytes(bytes, string ?: (const char *)constant->bytes, size);
		return;
	}

	size_t start = bytes->count;
	bool is_signed = constant->form == DW_FORM_sdata || constant->form == DW_FORM_implicit_const;
	bool is_number = is_signed || constant->form == DW_FORM_udata || constant->form == DW_FORM_data1 ||
			 (constant->form >= DW_FORM_data2 && constant->form <= DW_FORM_data8);

	put_char(bytes, 0);
	if (!is_number)
		return;
	/* Beyond 32 bits it needs a type, since an expression's own numbers are only as wide as an address. */
	if (unit->header.sizes.address < 8 && constant->number > INT32_MAX) {
		put_bytes(bytes, (uint8_t[]){ DW_OP_const_type, 8 << OPERAND_KIND_BITS | is_signed, 8 }, 3);
		store_integer(head, 8, unit->children.is_big_endian, constant->number);
		put_bytes(bytes, head, 8);
	} else if (is_signed && (int64_t)constant->number < 0) {
		put_char(bytes, DW_OP_consts);
		put_sleb128(bytes, (int64_t)constant->number);
	} else {
		put_char(bytes, DW_OP_constu);
		put_uleb128(bytes, constant->number);
	}
	put_char(bytes, (char)DW_OP_stack_value);
	bytes->items[start] = (char)(bytes->count - start - 1);
}

bool is_fixed_place(const struct dwarf_unit *unit, struct cursor expression, struct unit_global *global)
{
	uint8_t first = cursor_byte(&expression);
	bool is_address = first == DW_OP_addr || first == DW_OP_addrx || first == DW_OP_GNU_addr_index;

	if (first == DW_OP_const4u || first == DW_OP_const8u)
		global->address = cursor_unsigned(&expression, first == DW_OP_const4u ? 4 : 8);
	else if (is_address || first == DW_OP_constx || first == DW_OP_GNU_const_index)
		global->address = read_address(unit, &expression, first != DW_OP_addr);
	else
		return false;

	uint8_t second = cursor_left(&expression) ? cursor_byte(&expression) : DW_OP_nop;
	bool is_thread_local = second == DW_OP_form_tls_address || second == DW_OP_GNU_push_tls_address;

	/* clang merges variables, so that one register reaches them all. */
	if (second == DW_OP_plus_uconst)
		global->address += cursor_uleb128(&expression);
	global->flags = is_thread_local ? GLOBAL_THREAD_LOCAL : GLOBAL_PLAIN;
	return !cursor_left(&expression) && !expression.has_overrun &&
	       (is_thread_local || (is_address && (second == DW_OP_nop || second == DW_OP_plus_uconst)));
}
