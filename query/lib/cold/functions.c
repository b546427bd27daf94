#include "query/lib/cold/functions.h"

#include "schema/variables.h"

#define DAMAGED_RECORD "a function's record makes no sense"

/* The range of code that holds a stored key, as its start and the rest of its record. */
static enum symq_status find_range(const struct symq_index *index, uint64_t key, uint64_t *start, struct cursor *record)
{
	struct block block;
	enum symq_status status = find_block(index, CHUNK_VARIABLES, key, &block);

	if (status != SYMQ_FOUND)
		return status;
	for (uint64_t end = block.key; cursor_left(&block.records);) {
		*start = end + cursor_uleb128(&block.records);
		end = *start + cursor_uleb128(&block.records);
		*record = cursor_part(&block.records, cursor_uleb128(&block.records));
		if (block.records.has_overrun) {
			index_report_damage(index, DAMAGED_RECORD);
			return SYMQ_ERROR;
		}
		if (key < end)
			return key >= *start ? SYMQ_FOUND : SYMQ_ABSENT;
	}
	return SYMQ_ABSENT;
}

enum symq_status find_function_record(const struct symq_index *index, uint64_t key, struct function_record *function)
{
	struct cursor record;
	uint64_t start;

	*function = (struct function_record){ .index = index };
	if (!index_cold_shift(index, &function->shift))
		return SYMQ_ERROR;

	enum symq_status status = find_range(index, key - function->shift, &start, &record);

	if (status == SYMQ_FOUND && cursor_left(&record) && *record.next == RECORD_PART) {
		cursor_byte(&record);

		uint64_t entry = start + (uint64_t)cursor_sleb128(&record);

		status = find_range(index, entry, &start, &record);
		/* Where functions overlap, another may have taken its place. */
		if (status == SYMQ_FOUND && (start != entry || (cursor_left(&record) && *record.next == RECORD_PART)))
			return SYMQ_ABSENT;
	}
	if (status != SYMQ_FOUND)
		return status;

	uint8_t kind = cursor_byte(&record);

	function->entry = start + function->shift;
	function->has_all_tail_calls = kind == RECORD_FUNCTION_WITH_ALL_TAIL_CALLS;
	function->targets = cursor_part(&record, cursor_uleb128(&record));
	function->declarations = cursor_part(&record, cursor_uleb128(&record));
	function->calls = cursor_part(&record, cursor_uleb128(&record));
	function->scopes = record;
	if (kind != RECORD_PART && !record.has_overrun)
		return SYMQ_FOUND;
	index_report_damage(index, DAMAGED_RECORD);
	return SYMQ_ERROR;
}

bool index_declaration(const struct symq_index *index, uint64_t number, struct stored_declaration *declaration)
{
	struct block block;
	enum symq_status status = find_block(index, CHUNK_DECLARATIONS, number, &block);

	if (status == SYMQ_ERROR)
		return false;
	for (; status == SYMQ_FOUND && cursor_left(&block.records); block.key++) {
		declaration->name = cursor_string(&block.records);
		declaration->type = (uint32_t)cursor_uleb128(&block.records);
		declaration->position = (uint32_t)cursor_uleb128(&block.records);
		if (block.key == number && !block.records.has_overrun)
			return true;
	}
	return index_damaged(index, "a declaration is missing");
}
