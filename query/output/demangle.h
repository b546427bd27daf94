/* symq_demangle() for a front end: with a cache, and a timer against crafted names. */
#pragma once

#include "common/util.h"

/* The plain form of a C++ or Rust name, valid until the next call; NULL if it has none. */
const char *demangle(const char *name);

static inline const char *shown_name(const char *name, bool is_demangled)
{
	return is_demangled && name[0] == '_' ? demangle(name) ?: name : name;
}
