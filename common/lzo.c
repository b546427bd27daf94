#include "common/lzo.h"

#define LZO_FAR_DISTANCE 16384
/* After this many literals or more, the opcodes below 16 reach farther back. */
#define LZO_LONG_RUN 4

struct lzo_stream {
	struct cursor packed;
	uint8_t *start, *next, *end;
};

/* A length that does not fit the opcode's bits goes on in the next bytes. */
static size_t lzo_length(struct cursor *packed, unsigned opcode, unsigned mask)
{
	size_t length = mask;
	uint8_t byte;

	if (opcode & mask)
		return opcode & mask;
	while (!(byte = cursor_byte(packed)) && !packed->has_overrun)
		length += UINT8_MAX;
	return length + byte;
}

static bool copy_literals(struct lzo_stream *stream, size_t count)
{
	const uint8_t *bytes = cursor_bytes(&stream->packed, count);

	if (stream->packed.has_overrun || count > (size_t)(stream->end - stream->next))
		return false;
	stream->next = mempcpy(stream->next, bytes, count);
	return true;
}

static bool copy_match(struct lzo_stream *stream, size_t distance, size_t length)
{
	if (distance > (size_t)(stream->next - stream->start) || length > (size_t)(stream->end - stream->next))
		return false;
	for (; length; length--, stream->next++)
		*stream->next = *(stream->next - distance);
	return true;
}

static bool run_instructions(struct lzo_stream *stream)
{
	struct cursor *packed = &stream->packed;
	size_t literals = cursor_left(packed) && *packed->next > 17 ? cursor_byte(packed) - 17U : 0;

	while (copy_literals(stream, literals)) {
		unsigned opcode = cursor_byte(packed);
		size_t last = opcode; /* the part of the instruction whose low bits count the literals after it */
		size_t length;
		size_t distance;

		if (opcode >= 64) {
			length = (opcode >> 5) + 1;
			distance = cursor_byte(packed) * 8U + (opcode >> 2 & 7) + 1;
		} else if (opcode >= 16) {
			length = lzo_length(packed, opcode, opcode >= 32 ? 31 : 7) + 2;
			last = cursor_unsigned(packed, 2);
			distance = (last >> 2) + (opcode >= 32 ? 1
						  : opcode & 8 ? 2 * LZO_FAR_DISTANCE
							       : LZO_FAR_DISTANCE);
			if (opcode < 32 && distance == LZO_FAR_DISTANCE)
				return !packed->has_overrun && !cursor_left(packed) && stream->next == stream->end;
		} else if (literals) {
			length = literals >= LZO_LONG_RUN ? 3 : 2;
			distance = cursor_byte(packed) * 4U + (opcode >> 2) + (literals >= LZO_LONG_RUN ? 2049 : 1);
		} else {
			literals = lzo_length(packed, opcode, 15) + 3;
			continue;
		}
		if (!copy_match(stream, distance, length))
			return false;
		literals = last & 3;
	}
	return false;
}

bool unpack_lzo(struct cursor packed, uint8_t *bytes, size_t size)
{
	return run_instructions(&(struct lzo_stream){ packed, bytes, bytes, bytes + size });
}
