/* Long C++ and Rust names, shortened for a terminal. */
#pragma once

#include "common/text.h"

/* Appends at most `room` bytes: templates' arguments go first, innermost first, then parameters, then the start. */
void put_short_name(text *buffer, const char *name, size_t room);
