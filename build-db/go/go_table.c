#include "build-db/go/go_table.h"

#include "common/bounds.h"

/* Which of a function's extra programs, and of its extra data, describe inlining. */
#define INLINED_PROGRAM 2
#define INLINING_TREE 3

#define FLAG_TOP_FRAME 1
#define TREES_TO_TRY 64

struct cursor go_bytes_at(const go_memory *memory, uint64_t address)
{
	vector_each (span, memory)
		if (address - span->address < cursor_left(&span->bytes))
			return cursor_at(span->bytes, address - span->address);
	return (struct cursor){ .has_overrun = true };
}

static uint64_t unsigned_at(struct cursor cursor, uint64_t offset, unsigned size)
{
	cursor_bytes(&cursor, offset);
	return cursor_unsigned(&cursor, size);
}

/* NULL if there is none, or it is too long. */
static const char *string_at(struct cursor cursor, uint64_t offset)
{
	cursor_bytes(&cursor, offset);
	cursor = cursor_part(&cursor, min_u64(cursor_left(&cursor), MAX_NAME_LENGTH + 1));

	const char *string = cursor_string(&cursor);

	return *string ? string : NULL;
}

static unsigned entry_field_size(const struct go_table *table)
{
	return table->version >= GO_1_18 ? 4 : table->pointer_size;
}

/* Before Go 1.16, every offset is from the table's start, and the list of files follows the entries. */
static void find_old_parts(struct go_table *table, struct cursor whole, struct cursor rest)
{
	table->names = table->files = table->programs = table->functions = whole;
	table->entries = rest;
	table->unit_files =
		cursor_at(whole, unsigned_at(rest, (2 * table->function_count + 1) * table->pointer_size, 4));
}

static void find_parts(struct go_table *table, struct cursor whole, struct cursor *header)
{
	cursor_bytes(header, table->pointer_size); /* the number of files */
	if (table->version >= GO_1_18)
		table->text_start = cursor_unsigned(header, table->pointer_size);
	table->names_offset = cursor_unsigned(header, table->pointer_size);
	table->names = cursor_at(whole, table->names_offset);
	table->unit_files = cursor_at(whole, cursor_unsigned(header, table->pointer_size));
	table->files = cursor_at(whole, cursor_unsigned(header, table->pointer_size));
	table->programs = cursor_at(whole, cursor_unsigned(header, table->pointer_size));
	table->entries = table->functions = cursor_at(whole, cursor_unsigned(header, table->pointer_size));
}

bool go_table_init(struct go_table *table, struct cursor bytes)
{
	static const uint32_t magics[] = {
		[GO_1_2] = 0xfffffffb, [GO_1_16] = 0xfffffffa, [GO_1_18] = 0xfffffff0, [GO_1_20] = 0xfffffff1
	};
	struct cursor header = bytes;
	uint64_t magic = cursor_unsigned(&header, 4);
	unsigned version = 0;

	while (version < ARRAY_COUNT(magics) && magics[version] != magic)
		version++;
	if (version == ARRAY_COUNT(magics) || cursor_unsigned(&header, 2))
		return false;
	*table = (struct go_table){ .version = version, .instruction_size = cursor_byte(&header) };
	table->pointer_size = cursor_byte(&header);
	if (!table->instruction_size || (table->pointer_size != 4 && table->pointer_size != 8))
		return false;
	table->function_count = cursor_unsigned(&header, table->pointer_size);
	if (version == GO_1_2)
		find_old_parts(table, bytes, header);
	else
		find_parts(table, bytes, &header);
	return !header.has_overrun && table->function_count &&
	       table->function_count <= cursor_left(&table->entries) / 2 / entry_field_size(table);
}

uint64_t go_function_start(const struct go_table *table, uint64_t number)
{
	unsigned size = entry_field_size(table);

	return table->text_start + unsigned_at(table->entries, 2 * number * size, size);
}

/* `rest` is after the function's extra programs. */
static struct cursor find_tree(const struct go_table *table, struct cursor rest)
{
	uint64_t position = (uint64_t)(rest.next - table->functions.next);

	if (table->version >= GO_1_18)
		return table->trees_start ? go_bytes_at(table->memory,
							table->trees_start + unsigned_at(rest, 4ULL * INLINING_TREE, 4))
					  : (struct cursor){ .has_overrun = true };
	cursor_bytes(&rest, align_up(position, table->pointer_size) - position);
	return go_bytes_at(table->memory,
			   unsigned_at(rest, (uint64_t)INLINING_TREE * table->pointer_size, table->pointer_size));
}

bool go_read_function(const struct go_table *table, uint64_t number, struct go_function *function)
{
	unsigned size = entry_field_size(table);
	struct cursor record = cursor_at(table->functions, unsigned_at(table->entries, (2 * number + 1) * size, size));

	*function = (struct go_function){ .start = go_function_start(table, number),
					  .end = go_function_start(table, number + 1),
					  .tree.has_overrun = true };
	cursor_bytes(&record, size); /* its start again */
	function->name = string_at(table->names, cursor_unsigned(&record, 4));
	cursor_bytes(&record, 8); /* arguments and deferred calls */
	function->frame_sizes = (uint32_t)cursor_unsigned(&record, 4);
	function->files = (uint32_t)cursor_unsigned(&record, 4);
	function->lines = (uint32_t)cursor_unsigned(&record, 4);

	uint64_t program_count = cursor_unsigned(&record, 4);

	/* The tree's layout changed several times before 1.16, and the table does not say which it has. */
	if (table->version >= GO_1_16) {
		function->first_file = (uint32_t)cursor_unsigned(&record, 4);
		cursor_bytes(&record, table->version >= GO_1_20 ? 5 : 1); /* its first line, and its kind */
		function->is_top_frame = cursor_byte(&record) & FLAG_TOP_FRAME;
		cursor_byte(&record);

		unsigned data_count = cursor_byte(&record);
		struct cursor programs = cursor_part(&record, 4 * program_count);

		function->inlined = (uint32_t)unsigned_at(programs, 4ULL * INLINED_PROGRAM, 4);
		if (function->inlined && data_count > INLINING_TREE)
			function->tree = find_tree(table, record);
	}
	return !record.has_overrun && function->start <= function->end;
}

/* A program is pairs of a change of the value, in zigzag form, and a number of instructions. */
bool go_run_program(const struct go_table *table, const struct go_function *function, uint32_t program,
		    go_values *values)
{
	struct cursor cursor = cursor_at(table->programs, program);
	uint64_t address = function->start;
	uint32_t value = UINT32_MAX;

	values->count = 0;
	for (bool is_first = true; program && address < function->end; is_first = false) {
		uint32_t change = (uint32_t)cursor_uleb128(&cursor);

		if (!change && !is_first)
			break;
		uint64_t length = (uint64_t)(uint32_t)cursor_uleb128(&cursor) * table->instruction_size;

		value += change >> 1 ^ -(change & 1);
		address += min_u64(length, function->end - address);
		if (length)
			vector_push(values, (struct go_value){ address, (int32_t)value });
	}
	return !program || !cursor.has_overrun;
}

const char *go_file_name(const struct go_table *table, const struct go_function *function, int32_t file)
{
	struct cursor place = cursor_at(table->unit_files, 4 * ((uint64_t)function->first_file + (uint32_t)file));
	uint64_t offset = cursor_unsigned(&place, 4);

	/* An old list starts with its length. */
	return place.has_overrun || (table->version == GO_1_2 && !file) ? NULL : string_at(table->files, offset);
}

bool go_inlined_call(const struct go_table *table, const struct go_function *function, int32_t number,
		     const char **name, uint64_t *call_address)
{
	uint64_t size = table->version >= GO_1_20 ? 16 : 20;
	struct cursor call = cursor_at(function->tree, (uint32_t)number * size + (table->version >= GO_1_20 ? 4 : 12));
	uint64_t name_offset = cursor_unsigned(&call, 4);
	uint64_t call_offset = cursor_unsigned(&call, 4);

	*name = string_at(table->names, name_offset);
	*call_address = function->start + call_offset;
	/* Bytes that are no tree would seldom point at the start of a name. */
	return !call.has_overrun && *name && (!name_offset || !unsigned_at(table->names, name_offset - 1, 1)) &&
	       call_offset < function->end - function->start;
}

bool go_trees_are_plausible(const struct go_table *table)
{
	struct go_function function;
	unsigned tried = 0;
	unsigned named = 0;
	const char *name;
	uint64_t call_address;

	for (uint64_t number = 0; number < table->function_count && tried < TREES_TO_TRY; number++) {
		if (!go_read_function(table, number, &function) || !function.inlined)
			continue;
		if (!go_inlined_call(table, &function, 0, &name, &call_address))
			return false;
		tried++;
		/* Zeros would pass for calls of the first name. */
		named += name != (const char *)table->names.next;
	}
	return named > tried / 2;
}
