/* symq_demangle() for a front end: with a cache, and a timer against crafted names. */
#pragma once

#include "common/util.h"

/* The plain form of a C++ or Rust name, valid until the thread's next call; NULL if it has none. */
const char *demangle(const char *name);

/* Threads that demangle at the same time must each use another cache. These outlive the threads. */
#define DEMANGLER_COUNT 4
void use_demangler(size_t number);

static inline const char *shown_name(const char *name, bool is_demangled)
{
	return is_demangled && name[0] == '_' ? demangle(name) ?: name : name;
}
