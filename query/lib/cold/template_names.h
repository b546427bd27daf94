/* gcc, clang and the demangler each spell a template's arguments in their own way. */
#pragma once

#include "common/text.h"

/*
 * Replaces the text by a form that is the same for `Map<const Key, long unsigned int, 4>` and
 * `Map<Key const,unsigned long,4ul>`. It is only for comparing.
 */
const char *canonical_type_name(const char *name, text *canonical);
