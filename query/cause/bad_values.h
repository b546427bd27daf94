/* What a bad pointer's value says of it. */
#pragma once

#include "common/text.h"

/* Appends the value, and what it means. False, with the number alone, if it is no NULL, error code or poison. */
bool put_bad_value(text *buffer, uint64_t value, bool is_kernel);
/* What put_bad_value() says of the poison that the value is, or is near; NULL if it is none of a kernel's. */
const char *poison_near(uint64_t value, uint64_t *poison);
