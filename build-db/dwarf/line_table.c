#include "build-db/dwarf/line_table.h"

#include "common/error.h"

struct line_program {
	struct cursor opcodes;
	struct cursor operand_counts; /* of the standard opcodes, from 1 */
	struct dwarf_sizes sizes;
	uint8_t instruction_size, operations_per_instruction, line_range, first_special;
	int8_t line_base;
};

static void add_file(struct line_table *table, const char *name, uint64_t folder)
{
	vector_push(&table->files,
		    (struct source_file){ name, folder < table->folders.count ? table->folders.items[folder] : NULL });
}

/* Returns the cursor after the file's folder, time and size. */
static struct cursor add_old_file(struct line_table *table, const char *name, struct cursor cursor)
{
	add_file(table, name, cursor_uleb128(&cursor));
	cursor_uleb128(&cursor);
	cursor_uleb128(&cursor);
	return cursor;
}

/* Up to DWARF 4, both lists count from 1. */
static void read_old_lists(const struct dwarf_unit *unit, struct cursor *header, struct line_table *table)
{
	vector_push(&table->folders, entry_string(unit, &unit->root, AT_FOLDER));
	for (const char *name; *(name = cursor_string(header));)
		vector_push(&table->folders, name);
	add_file(table, NULL, 0);
	for (const char *name; *(name = cursor_string(header));)
		*header = add_old_file(table, name, *header);
}

static void read_list(const struct dwarf_unit *unit, struct dwarf_sizes sizes, struct cursor *header, bool is_of_files,
		      struct line_table *table)
{
	struct {
		uint64_t content, form;
	} fields[UINT8_MAX];
	unsigned field_count = cursor_byte(header);

	for (unsigned i = 0; i < field_count; i++) {
		fields[i].content = cursor_uleb128(header);
		fields[i].form = cursor_uleb128(header);
	}
	uint64_t count = cursor_uleb128(header);

	if (count > cursor_left(header))
		cursor_overrun(header);
	for (; count && !header->has_overrun; count--) {
		const char *name = NULL;
		uint64_t folder = 0;

		for (unsigned i = 0; i < field_count; i++) {
			struct dwarf_value value;

			*header = read_form(*header, fields[i].form, sizes, &value);
			if (fields[i].content == DW_LNCT_path)
				name = string_of(unit, &value);
			else if (fields[i].content == DW_LNCT_directory_index)
				folder = value.number;
		}
		if (is_of_files)
			add_file(table, name, folder);
		else
			vector_push(&table->folders, name);
	}
}

static bool read_header(const struct dwarf_unit *unit, struct line_program *program, struct line_table *table)
{
	*program = (struct line_program){ .sizes = unit->header.sizes };
	table->folders.count = table->files.count = table->sequences.count = table->rows.count = 0;
	if (!entry_has(&unit->root, AT_LINE_TABLE))
		return true;

	struct cursor section = cursor_at(unit->file->sections[DEBUG_LINE], unit->root.values[AT_LINE_TABLE].number);
	struct cursor content = next_with_length(&section, &program->sizes.offset);
	unsigned version = (unsigned)cursor_unsigned(&content, 2);

	if (!content.has_overrun && (version < 2 || version > 5))
		return fail("line table: version %u is unknown", version);
	if (version >= 5)
		cursor_bytes(&content, 2); /* the sizes of an address and a segment, which the opcodes repeat */

	struct cursor header = cursor_part(&content, cursor_unsigned(&content, program->sizes.offset));

	program->opcodes = content;
	program->instruction_size = cursor_byte(&header);
	program->operations_per_instruction = version >= 4 ? cursor_byte(&header) : 1;
	cursor_byte(&header); /* whether a row is a statement, which makes no difference here */
	program->line_base = (int8_t)cursor_byte(&header);
	program->line_range = cursor_byte(&header);
	program->first_special = cursor_byte(&header);
	program->operand_counts = cursor_part(&header, program->first_special - 1ULL);
	if (version >= 5) {
		read_list(unit, program->sizes, &header, false, table);
		read_list(unit, program->sizes, &header, true, table);
	} else {
		read_old_lists(unit, &header, table);
	}
	return (!header.has_overrun && program->line_range && program->operations_per_instruction) ||
	       fail("line table: its header is damaged");
}

struct line_state {
	struct line_row row;
	uint64_t operation;       /* within a VLIW instruction */
	struct sequence sequence; /* the one being read */
};

static ALWAYS_INLINE void advance(const struct line_program *program, struct line_state *state, uint64_t operations)
{
	if (unlikely(program->operations_per_instruction > 1)) {
		operations += state->operation;
		state->operation = operations % program->operations_per_instruction;
		operations /= program->operations_per_instruction;
	}
	state->row.address += operations * program->instruction_size;
}

/* Rows at or past the end describe no code. */
static struct sequence end_sequence(struct line_table *table, struct sequence sequence, uint64_t end)
{
	while (table->rows.count > sequence.first_row && vector_last(&table->rows)->address >= end)
		table->rows.count--;
	if (table->rows.count > sequence.first_row) {
		sequence.start = table->rows.items[sequence.first_row].address;
		sequence.end = end;
		sequence.end_row = table->rows.count;
		vector_push(&table->sequences, sequence);
	}
	return (struct sequence){ .first_row = table->rows.count };
}

/*
 * Of the rows at one address, the last describes the instruction. An address that falls is one of discarded code,
 * which has been set to 0 again or has wrapped around; the sequence keeps its first address, by which it is judged.
 */
static ALWAYS_INLINE void add_row(struct line_table *table, struct line_state *state)
{
	if (unlikely(table->rows.count == state->sequence.first_row))
		state->sequence.opening = state->row;
	else if (unlikely(state->row.address < vector_last(&table->rows)->address))
		return;
	else
		table->rows.count -= state->row.address == vector_last(&table->rows)->address;
	vector_push(&table->rows, state->row);
}

static ALWAYS_INLINE void run_extended(struct cursor operands, struct line_state *state, struct line_table *table)
{
	switch (cursor_byte(&operands)) {
	case DW_LNE_end_sequence:
		*state = (struct line_state){ .row = { .file = 1, .line = 1 },
					      .sequence = end_sequence(table, state->sequence, state->row.address) };
		break;
	case DW_LNE_set_address:
		state->row.address = cursor_unsigned(&operands, (unsigned)min_u64(cursor_left(&operands), 8));
		state->operation = 0;
		/* Some compilers put functions that the linker may reorder into one sequence. */
		if (table->rows.count > state->sequence.first_row &&
		    state->row.address < vector_last(&table->rows)->address)
			state->sequence = end_sequence(table, state->sequence, vector_last(&table->rows)->address + 1);
		break;
	case DW_LNE_define_file: {
		const char *name = cursor_string(&operands);

		add_old_file(table, name, operands);
		break;
	}
	default:
		break;
	}
}

static bool run_program(struct line_program program, struct line_table *table)
{
	struct line_state state = { .row = { .file = 1, .line = 1 } };
	struct cursor opcodes = program.opcodes;
	struct {
		uint8_t operations;
		uint32_t lines;
	} specials[UINT8_MAX + 1] = { 0 };

	for (int i = 0; i + program.first_special <= UINT8_MAX; i++) {
		specials[i + program.first_special].operations = (uint8_t)(i / program.line_range);
		specials[i + program.first_special].lines = (uint32_t)(program.line_base + i % program.line_range);
	}
	while (cursor_left(&opcodes)) {
		uint8_t opcode = cursor_byte(&opcodes);
		uint64_t operand_count;

		if (opcode >= program.first_special) {
			advance(&program, &state, specials[opcode].operations);
			state.row.line += specials[opcode].lines;
			add_row(table, &state);
			continue;
		}
		switch (opcode) {
		case 0:
			run_extended(cursor_part(&opcodes, cursor_uleb128(&opcodes)), &state, table);
			break;
		case DW_LNS_copy:
			add_row(table, &state);
			break;
		case DW_LNS_advance_pc:
			advance(&program, &state, cursor_uleb128(&opcodes));
			break;
		case DW_LNS_advance_line:
			state.row.line += (uint32_t)cursor_sleb128(&opcodes);
			break;
		case DW_LNS_set_file:
			state.row.file = (uint32_t)cursor_uleb128(&opcodes);
			break;
		case DW_LNS_set_column:
			state.row.column = (uint32_t)cursor_uleb128(&opcodes);
			break;
		case DW_LNS_negate_stmt:
			break;
		case DW_LNS_const_add_pc:
			advance(&program, &state, specials[UINT8_MAX].operations);
			break;
		case DW_LNS_fixed_advance_pc:
			state.row.address += cursor_unsigned(&opcodes, 2);
			state.operation = 0;
			break;
		default:
			for (table_item(program.operand_counts, opcode - 1U, 1, &operand_count); operand_count;
			     operand_count--)
				cursor_uleb128(&opcodes);
		}
	}
	end_sequence(table, state.sequence, state.row.address);
	return !opcodes.has_overrun || fail("line table: it is cut short");
}

bool read_line_table(const struct dwarf_unit *unit, struct line_table *table)
{
	struct line_program program;

	return read_header(unit, &program, table) && (!cursor_left(&program.opcodes) || run_program(program, table));
}

bool read_source_files(const struct dwarf_unit *unit, struct line_table *table)
{
	struct line_program program;

	return read_header(unit, &program, table);
}

void line_table_deinit(struct line_table *table)
{
	vector_free(&table->folders);
	vector_free(&table->files);
	vector_free(&table->sequences);
	vector_free(&table->rows);
}
