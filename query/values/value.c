#include "query/values/value.h"

struct value value_in_place(const struct type *type, const struct place *place)
{
	struct value value = { .type = *type, .place = place };

	if (type_size(type, &value.whole_size) != SYMQ_FOUND)
		value.whole_size = 0;
	return value;
}

struct value value_in_memory(const struct type *type, uint64_t address, struct place *place)
{
	place->count = 1;
	place->pieces[0] = (struct piece){ .kind = PIECE_MEMORY, .number = address };
	return value_in_place(type, place);
}

struct value value_of_number(const struct type *type, uint64_t number, struct place *place)
{
	place->count = 1;
	place->pieces[0] = (struct piece){ .kind = PIECE_NUMBER, .number = number, .available = sizeof(number) };
	return value_in_place(type, place);
}

static enum absence read_bit_field(const struct machine *machine, const struct value *value, uint64_t *number)
{
	uint8_t bytes[sizeof(*number) + 1];
	bool is_big_endian = machine->architecture->is_big_endian;

	if (value->bit_size > 64 || value->bit_offset > 7)
		return NOT_COMPUTED;

	enum absence absence = read_place(machine, value->place, value->whole_size, value->offset,
					  (value->bit_offset + value->bit_size + 7) / 8, bytes);

	*number = 0;
	for (unsigned i = 0; !absence && i < value->bit_size; i++) {
		unsigned bit = value->bit_offset + i;
		uint64_t is_set = bytes[bit / 8] >> (is_big_endian ? 7 - bit % 8 : bit % 8) & 1;

		*number |= is_set << (is_big_endian ? value->bit_size - 1 - i : i);
	}
	return absence;
}

enum absence value_integer(const struct machine *machine, const struct value *value, uint64_t *number)
{
	uint8_t bytes[sizeof(*number)];
	enum absence absence;
	struct type type;
	uint64_t size;

	if (!underlying_type(&value->type, &type) || type_size(&type, &size) != SYMQ_FOUND || !size ||
	    (size > sizeof(bytes) && !value->bit_size))
		return NOT_COMPUTED;
	if (value->bit_size)
		absence = read_bit_field(machine, value, number);
	else if (!(absence = read_place(machine, value->place, value->whole_size, value->offset, size, bytes)))
		*number = load_integer(bytes, (unsigned)size, machine->architecture->is_big_endian);
	if (!absence && (type.kind == TYPE_SIGNED || (type.kind == TYPE_ENUM && type.flags & TYPE_IS_SIGNED)))
		*number = sign_extend(*number, value->bit_size ?: 8 * (unsigned)size);
	return absence;
}

const char *absence_text(const struct machine *machine, enum absence absence)
{
	static const char *const texts[] = {
		[OPTIMIZED_OUT] = "optimized out",
		[NOT_SAVED] = "not saved",
		[NOT_IN_MEMORY] = "not in the dump",
		[NOT_YET_STORED] = "not yet stored",
		[IN_OTHER_REGISTER] = "in a vector register",
		[NOT_COMPUTED] = "cannot be computed",
	};

	return absence == NOT_IN_MEMORY && !machine->read ? "not in the log" : texts[absence];
}
