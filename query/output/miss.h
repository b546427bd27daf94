/* Why an address space has no answer, in words. */
#pragma once

#include "query/crash/answer.h"

/* Notes what the address lies in, if the answers have a miss and the space knows. */
void note_miss(const struct symq_space *space, struct answers *answers);
