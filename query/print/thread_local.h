#pragma once

#include "query/print/names.h"

/* Finds the copy of the thread that got the signal, and says so in `doubt`. */
bool place_thread_local(const struct dump *dump, const char *name, struct named_variable *variable, text *doubt);
