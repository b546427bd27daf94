/* Comparing a name as someone wrote it with a demangled one. */
#pragma once

#include "common/scan.h"

/* `int shop::price<int>(int) const [clone .cold]` in its parts. Any but the first may be empty. */
struct plain_name {
	struct span head;       /* int shop::price<int> */
	struct span parameters; /* (int) */
	struct span qualifiers; /* const */
	struct span suffix;     /* [clone .cold], or @plt */
};

/* Rewrites a name as the demangler would spell it: `f(const char *)` becomes `f(char const *)`. */
void respell_as_demangler(char *name);
struct plain_name split_plain_name(const char *name);
/*
 * Whether `written` can mean `full`, apart from their suffixes. It may leave out the parameters, qualifiers, return
 * type, template arguments, ABI tags and an anonymous namespace, and may differ in blanks.
 */
bool is_short_for(const struct plain_name *written, const struct plain_name *full);
/* A word that every mangled form of the name spells out. It is empty if there is none. */
struct span word_in_mangled_form(const struct plain_name *written);
