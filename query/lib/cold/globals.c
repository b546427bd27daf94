#include "query/lib/cold/globals.h"

#include "common/hash.h"

#define DAMAGED_GLOBALS "its global variables make no sense"

/* Moves the block on to the next record, and its key with it. */
static bool next_global(const struct symq_index *index, struct block *block, uint64_t shift, struct global *global)
{
	block->key += cursor_uleb128(&block->records);

	uint8_t flags = cursor_byte(&block->records);

	*global = (struct global){ .kind = flags & GLOBAL_KIND_MASK,
				   .is_external = flags & GLOBAL_IS_EXTERNAL,
				   .is_in_function = flags & GLOBAL_IS_IN_FUNCTION };
	global->key = block->key + (global->kind == GLOBAL_THREAD_LOCAL ? 0 : shift);
	global->type = (uint32_t)cursor_uleb128(&block->records);
	global->name = cursor_string(&block->records);
	return !block->records.has_overrun || index_damaged(index, DAMAGED_GLOBALS);
}

enum symq_status global_before(const struct symq_index *index, uint64_t key, struct global *global)
{
	enum symq_status found = SYMQ_ABSENT;
	struct global next;
	struct block block;
	uint64_t shift;

	if (!index_cold_shift(index, &shift))
		return SYMQ_ERROR;

	enum symq_status status = find_block(index, CHUNK_GLOBALS, key - shift, &block);

	while (status == SYMQ_FOUND && cursor_left(&block.records)) {
		if (!next_global(index, &block, shift, &next))
			return SYMQ_ERROR;
		if (block.key > key - shift)
			break;
		if (next.kind != GLOBAL_THREAD_LOCAL && (found == SYMQ_ABSENT || next.key != global->key)) {
			*global = next;
			found = SYMQ_FOUND;
		}
	}
	return status == SYMQ_FOUND ? found : status;
}

static bool search_block(const struct symq_index *index, uint64_t number, const char *name, global_list *globals)
{
	struct global global;
	struct block block;
	uint64_t shift;

	if (!index_cold_shift(index, &shift) || !index_block(index, CHUNK_GLOBALS, (uint32_t)number, &block))
		return false;
	while (cursor_left(&block.records))
		if (!next_global(index, &block, shift, &global) ||
		    (equal(global.name, name) && !vector_add(globals, global)))
			return false;
	return true;
}

bool globals_named(const struct symq_index *index, const char *name, global_list *globals)
{
	uint64_t key = GLOBAL_NAME_KEY(hash_bytes(name, strlen(name), 0));
	uint64_t searched = 0;
	struct block block;
	enum symq_status status = find_block(index, CHUNK_GLOBAL_NAMES, key, &block);

	while (status == SYMQ_FOUND && cursor_left(&block.records) &&
	       (block.key += cursor_uleb128(&block.records)) <= key) {
		uint64_t number = cursor_uleb128(&block.records);

		if (block.key != key)
			continue;
		if (number <= searched || number > UINT32_MAX)
			return index_damaged(index, DAMAGED_GLOBALS);
		if (!search_block(index, searched = number, name, globals))
			return false;
	}
	return status != SYMQ_ERROR;
}
