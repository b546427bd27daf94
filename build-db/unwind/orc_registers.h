#pragma once

#include "build-db/model/unwind.h"

/*
 * ORC recovers only the frame pointer, and variables live in the other callee-saved registers too. Where the compiler's
 * rule has the same frame, ORC's gets its clauses for those. The ranges may be in any order, and are left so.
 */
void add_registers_to_orc(struct unwind_rules *rules);
