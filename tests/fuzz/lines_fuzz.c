/* A line table. Each of its sequences must have rows, at rising addresses that lie within it. */
#include "build-db/dwarf/line_table.h"
#include "tests/fuzz/harness.h"

static void check_sequence(const struct line_table *table, const struct sequence *sequence)
{
	const struct line_row *rows = table->rows.items;

	must_hold(sequence->first_row < sequence->end_row && sequence->end_row <= table->rows.count);
	must_hold(rows[sequence->first_row].address == sequence->start);
	must_hold(rows[sequence->end_row - 1].address < sequence->end);
	for (size_t i = sequence->first_row + 1; i < sequence->end_row; i++)
		must_hold(rows[i - 1].address < rows[i].address);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char strings[] = "/folder\0file.c";
	static const struct abbreviation root = { .attributes = 1U << AT_LINE_TABLE };
	CLEANUP(line_table_deinit) struct line_table table = { 0 };

	for (int is_big_endian = 0; is_big_endian <= 1; is_big_endian++) {
		struct dwarf_file file = { .sections[DEBUG_LINE] = cursor_over(data, size, is_big_endian),
					   .sections[DEBUG_LINE_STR] = cursor_over(strings, sizeof(strings), false) };
		struct dwarf_unit unit = { .file = &file, .header.sizes = { 8, 4, 4 }, .root.abbreviation = &root };

		if (!read_line_table(&unit, &table))
			continue;
		vector_each (sequence, &table.sequences)
			check_sequence(&table, sequence);
		vector_each (source, &table.files)
			must_hold(strlen(or_empty(source->name)) < size + sizeof(strings));
	}
	return 0;
}
