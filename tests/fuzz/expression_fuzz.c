/* A variable's expression, and reading it. The first byte picks the architecture, and the second its size. */
#include "query/lib/expression.h"
#include "tests/fuzz/harness.h"

static bool read_memory(void *context, uint64_t address, void *buffer, size_t size)
{
	(void)context;
	memset(buffer, (int)address, size);
	return address % 7 || fail("it is missing");
}

static enum absence ask(void *context, enum frame_fact fact, struct expression operand, uint64_t *value)
{
	(void)context;
	*value += fact + (operand.size ? operand.bytes[operand.size - 1] : 0);
	return *value % 5 ? PRESENT : NOT_SAVED;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 2)
		return 0;

	struct machine machine = { &architectures[data[0] % ARCH_COUNT], read_memory };
	struct symq_registers registers = { .known = 0xfffd, .values = { 1ULL << 63, 0, UINT64_MAX, 8 } };
	struct vector_registers vectors = { 17, 16, { 1, UINT64_MAX } };
	uint8_t whole[UINT8_MAX];
	struct place place;

	evaluate_place(&(struct evaluator){ &machine, &registers, ask, NULL, &vectors },
		       (struct expression){ data + 2, size - 2 }, &place);
	must_hold(place.count >= 1 && place.count <= MAX_PIECES);

	bool is_present = read_place(&machine, &place, data[1], 0, data[1], whole) == PRESENT;
	bool is_in_memory = false;

	for (unsigned i = 0; i < place.count; i++)
		is_in_memory |= place.pieces[i].kind == PIECE_MEMORY;
	/* Byte by byte, a variable reads as it does whole. */
	for (unsigned offset = 0; offset < data[1]; offset++) {
		uint8_t byte;
		enum absence absence = read_place(&machine, &place, data[1], offset, 1, &byte);

		must_hold(!is_present || is_in_memory || (!absence && byte == whole[offset]));
	}
	return 0;
}
