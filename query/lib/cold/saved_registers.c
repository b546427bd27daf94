#include "query/lib/cold/saved_registers.h"

/* Leaves the block at the record's registers. */
static enum symq_status find_record(const struct symq_index *index, uint64_t key, struct block *block)
{
	enum symq_status status = find_block(index, CHUNK_SAVED_REGISTERS, key, block);

	while (status == SYMQ_FOUND && cursor_left(&block->records)) {
		uint64_t start = block->key + cursor_uleb128(&block->records);

		block->key = start + cursor_uleb128(&block->records);
		if (key < block->key)
			return key >= start ? SYMQ_FOUND : SYMQ_ABSENT;
		for (uint64_t saved = cursor_uleb128(&block->records); saved; saved &= saved - 1)
			cursor_uleb128(&block->records);
	}
	return status == SYMQ_ERROR ? status : SYMQ_ABSENT;
}

bool recover_saved_registers(const struct machine *machine, const struct symq_index *index, uint64_t key,
			     const struct symq_registers *callee, struct symq_registers *caller)
{
	const struct architecture *architecture = machine->architecture;
	uint64_t wanted = architecture->callee_saved & ~caller->known;
	struct block block;

	if (!wanted || !(caller->flags & SYMQ_PC_IS_RETURN) || !register_is_known(callee, architecture->stack_pointer))
		return true;

	enum symq_status status = find_record(index, key, &block);

	if (status != SYMQ_FOUND)
		return status == SYMQ_ABSENT;

	uint64_t saved = cursor_uleb128(&block.records);
	uint64_t cfa = caller->values[architecture->stack_pointer] + architecture->cfa_offset;

	for (unsigned number = 0; number < REGISTER_COUNT; number++) {
		bool is_saved = saved & register_bit(number);
		uint64_t slot = is_saved ? cursor_uleb128(&block.records) : 0;
		uint64_t address = cfa - slot * word_size(machine);
		uint64_t value = callee->values[number];

		if (block.records.has_overrun)
			return index_damaged(index, "its saved registers make no sense");
		/* gcc does not say when an epilogue has popped one, and an interrupt may then have used its slot. */
		if (slot && address < callee->values[architecture->stack_pointer])
			is_saved = false;
		if (wanted & register_bit(number) &&
		    (is_saved ? slot && memory_word(machine, address, &value) : register_is_known(callee, number)))
			register_set(caller, number, value);
	}
	return true;
}
