/* Numbers that are wider than 64 bits or have a fraction, as decimal text. */
#pragma once

#include "query/lib/cold/types.h"
#include "query/lib/machine.h"

#define MAX_NUMBER_SIZE 32 /* that of a complex long double */

/* An integer of 16 bytes, or a floating-point or complex number. False if its format is not known. */
bool put_wide_number(text *buffer, const struct architecture *architecture, const struct type *type,
		     const uint8_t *bytes);
