#include "query/values/numbers.h"

#include <float.h>
#include <math.h>

#define EXTENDED_BIAS 16383
#define EXTENDED_SPECIAL 0x7fff

static void put_128_bits(text *buffer, bool is_big_endian, bool is_signed, const uint8_t *bytes)
{
	uint32_t parts[4]; /* the highest first */
	char digits[40];
	size_t count = 0;

	for (size_t i = 0; i < 4; i++)
		parts[i] = (uint32_t)load_integer(bytes + 4 * (is_big_endian ? i : 3 - i), 4, is_big_endian);
	if (is_signed && parts[0] >> 31) {
		put_char(buffer, '-');
		for (size_t i = 4, carry = 1; i--; carry = carry && !parts[i])
			parts[i] = ~parts[i] + (uint32_t)carry;
	}
	do {
		uint64_t rest = 0;

		array_each (part, parts) {
			rest = rest << 32 | *part;
			*part = (uint32_t)(rest / 10);
			rest %= 10;
		}
		digits[count++] = (char)('0' + rest);
	} while (parts[0] | parts[1] | parts[2] | parts[3]);
	while (count)
		put_char(buffer, digits[--count]);
}

/* With the fewest digits that give the number back. */
static void put_shortest(text *buffer, double number, bool is_single)
{
	char digits[48];

	for (int precision = is_single ? FLT_DIG : DBL_DIG;; precision++) {
		snprintf(digits, sizeof(digits), "%.*g", precision, number);
		if (precision == DBL_DECIMAL_DIG || (is_single ? strtof(digits, NULL) : strtod(digits, NULL)) == number)
			break;
	}
	put(buffer, digits);
}

/* x87's format and IEEE's of 128 bits share their sign and exponent. `fraction` has its leading bit at the top. */
static void put_extended(text *buffer, uint64_t head, uint64_t fraction)
{
	int exponent = (int)(head & EXTENDED_SPECIAL);
	long double number = exponent != EXTENDED_SPECIAL
				     ? ldexpl((long double)fraction, (exponent ?: 1) - EXTENDED_BIAS - 63)
			     : fraction << 1 ? NAN
					     : INFINITY;

	put_format(buffer, "%.*Lg", (int)min_u64(LDBL_DIG, 18), head >> 15 ? -number : number);
}

static bool put_float(text *buffer, const struct architecture *architecture, const char *name, uint64_t size,
		      const uint8_t *bytes)
{
	bool is_big_endian = architecture->is_big_endian;
	bool is_x86 = architecture->id == ARCH_X86_64 || architecture->id == ARCH_I386;
	bool is_pair = architecture->id == ARCH_PPC64 || architecture->id == ARCH_PPC64LE;
	union {
		uint64_t bits;
		double number;
	} wide;
	union {
		uint32_t bits;
		float number;
	} single;

	if (starts_with(name, "_Decimal"))
		return false;
	if (size == sizeof(single)) {
		single.bits = (uint32_t)load_integer(bytes, 4, is_big_endian);
		put_shortest(buffer, single.number, true);
	} else if (size == sizeof(wide)) {
		wide.bits = load_integer(bytes, 8, is_big_endian);
		put_shortest(buffer, wide.number, false);
	} else if (is_x86 && size >= 12 && strstr(name, "long double")) {
		put_extended(buffer, load_integer(bytes + 8, 2, false), load_le64(bytes));
	} else if (size == 16 && (strstr(name, "128") || (!is_x86 && !is_pair)) && !strstr(name, "ibm")) {
		uint64_t high = load_integer(bytes + (is_big_endian ? 0 : 8), 8, is_big_endian);
		uint64_t low = load_integer(bytes + (is_big_endian ? 8 : 0), 8, is_big_endian);
		uint64_t leading = high >> 48 & EXTENDED_SPECIAL ? 1ULL << 63 : 0;

		put_extended(buffer, high >> 48, leading | high << 16 >> 1 | low >> 49);
	} else {
		return false;
	}
	return true;
}

bool put_wide_number(text *buffer, const struct architecture *architecture, const struct type *type,
		     const uint8_t *bytes)
{
	const char *name = or_empty(type->name);

	if (type->kind == TYPE_FLOAT)
		return put_float(buffer, architecture, name, type->size, bytes);
	if (type->kind != TYPE_COMPLEX) {
		if (type->size == 16)
			put_128_bits(buffer, architecture->is_big_endian, type->kind == TYPE_SIGNED, bytes);
		return type->size == 16;
	}
	if (!put_float(buffer, architecture, name, type->size / 2, bytes))
		return false;
	put(buffer, " + ");
	put_float(buffer, architecture, name, type->size / 2, bytes + type->size / 2);
	put_char(buffer, 'i');
	return true;
}
