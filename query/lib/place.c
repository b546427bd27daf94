#include "query/lib/place.h"

/* `size` bytes from `offset` in a piece of `piece_size` bytes. A narrow value is the low end of a number. */
static enum absence read_piece(const struct machine *machine, const struct piece *piece, uint64_t piece_size,
			       uint64_t offset, size_t size, uint8_t *bytes)
{
	uint64_t skipped = piece->bit_offset / 8;
	uint8_t number[sizeof(uint64_t)];

	if (piece->kind == PIECE_ABSENT)
		return piece->absence;
	if (piece->kind == PIECE_MEMORY)
		return machine->read && memory_read(machine, piece->number + skipped + offset, bytes, size)
			       ? PRESENT
			       : NOT_IN_MEMORY;
	if (piece->kind == PIECE_BYTES) {
		if (skipped + offset + size > piece->available)
			return OPTIMIZED_OUT;
		memcpy(bytes, piece->bytes + skipped + offset, size);
		return PRESENT;
	}
	if (piece_size > piece->available || skipped > piece->available - piece_size || offset + size > piece_size)
		return NOT_COMPUTED;
	store_integer(number, (unsigned)piece_size, machine->architecture->is_big_endian, piece->number >> 8 * skipped);
	memcpy(bytes, number + offset, size);
	return PRESENT;
}

enum absence read_place(const struct machine *machine, const struct place *place, uint64_t whole_size, uint64_t offset,
			size_t size, uint8_t *bytes)
{
	uint64_t start = 0; /* of the piece, in bits */

	if (offset > UINT64_MAX / 16)
		return NOT_COMPUTED;
	for (const struct piece *piece = place->pieces; size && piece < place->pieces + place->count; piece++) {
		uint64_t end = piece->bit_size ? start + piece->bit_size : UINT64_MAX;

		if (8 * offset < end) {
			uint64_t piece_size = piece->bit_size ? piece->bit_size / 8 : whole_size;
			size_t count = min_u64(size, end / 8 - offset);

			/* Pieces of single bits are rare, and compilers disagree on their order. */
			if ((start | piece->bit_size | piece->bit_offset) % 8)
				return piece->kind == PIECE_ABSENT ? piece->absence : NOT_COMPUTED;

			enum absence absence = read_piece(machine, piece, piece_size, offset - start / 8, count, bytes);

			if (absence)
				return absence;
			offset += count;
			bytes += count;
			size -= count;
		}
		start = end;
	}
	return size ? OPTIMIZED_OUT : PRESENT;
}
