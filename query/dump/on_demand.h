/* For a library that is loaded on first use. A macro lists its functions, and applies one of these to each. */
#pragma once

#include <dlfcn.h>

#define DECLARE_POINTER(name) __typeof__(name) *(name);
/* From the handle `library` into the structure `functions`. */
#define FIND_FUNCTION(name) functions.name = (__typeof__(name) *)dlsym(library, #name);
