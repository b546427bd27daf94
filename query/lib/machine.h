/* The memory of a process or a kernel, by runtime address. Any of it may be missing or corrupt. */
#pragma once

#include "common/arch.h"
#include "common/cursor.h"
#include "common/error.h"

struct machine {
	const struct architecture *architecture;
	/* Fills the whole buffer, or sets an error that names the address and the cause. */
	bool (*read)(void *context, uint64_t address, void *buffer, size_t size);
	void *context;
	uint64_t signature_mask; /* aarch64: the bits of a return address that pointer authentication uses */
};

static inline bool memory_read(const struct machine *machine, uint64_t address, void *buffer, size_t size)
{
	return machine->read(machine->context, address & address_mask(machine->architecture), buffer, size);
}

/* An integer of 1 to 8 bytes. */
static inline bool memory_integer(const struct machine *machine, uint64_t address, uint64_t size, uint64_t *value)
{
	uint8_t bytes[sizeof(*value)];

	if (!size || size > sizeof(bytes))
		return fail("a value of %llu bytes is not an integer", (unsigned long long)size);
	if (!memory_read(machine, address, bytes, size))
		return false;
	*value = load_integer(bytes, (unsigned)size, machine->architecture->is_big_endian);
	return true;
}

static inline unsigned word_size(const struct machine *machine)
{
	return machine->architecture->address_size;
}

static inline bool memory_word(const struct machine *machine, uint64_t address, uint64_t *value)
{
	return memory_integer(machine, address, word_size(machine), value);
}

/* A longer string is cut to fit. */
static inline bool memory_string(const struct machine *machine, uint64_t address, char *string, size_t capacity)
{
	memset(string, 0, capacity);
	/* The page after the string's end may be missing. */
	for (size_t length = 0; length < capacity - 1 && strlen(string) == length;) {
		size_t size = min_u64(capacity - 1 - length, SMALLEST_PAGE - (address + length) % SMALLEST_PAGE);

		if (!memory_read(machine, address + length, string + length, size))
			return false;
		length += size;
	}
	return true;
}

/* Over bytes that were read from it. */
static inline struct cursor memory_cursor(const struct machine *machine, const void *bytes, size_t size)
{
	return cursor_over(bytes, size, machine->architecture->is_big_endian);
}
