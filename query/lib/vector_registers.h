/* The low 8 bytes of a thread's vector registers, where x86-64 and aarch64 keep floating-point variables. */
#pragma once

#include "common/arch.h"
#include "common/cursor.h"

struct vector_registers {
	unsigned first_dwarf_number, count;
	uint64_t values[32];
};

/* From the content of NT_FPREGSET. */
static inline void load_vector_registers(const struct architecture *architecture, struct cursor saved,
					 struct vector_registers *vectors)
{
	static const struct {
		uint8_t offset, first_dwarf_number, count;
	} layouts[ARCH_COUNT] = { [ARCH_X86_64] = { 160, 17, 16 }, [ARCH_AARCH64] = { 0, 64, 32 } };
	unsigned count = layouts[architecture->id].count;

	cursor_bytes(&saved, layouts[architecture->id].offset);
	for (unsigned i = 0; i < count; i++) {
		vectors->values[i] = cursor_unsigned(&saved, 8);
		cursor_bytes(&saved, 8);
	}
	vectors->first_dwarf_number = layouts[architecture->id].first_dwarf_number;
	vectors->count = saved.has_overrun ? 0 : count;
}
