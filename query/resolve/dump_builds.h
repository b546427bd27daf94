/* Names and lines that are asked of a dump are about the builds that it has loaded. */
#pragma once

#include "query/resolve/resolve.h"

/* Narrows a scope of everything to a process's own builds. A kernel's dump has a scope of its own. */
void narrow_to_process(struct resolver *resolver);
/* Gives such answers the evidence that the dump has for their builds, or refuses a module of another build. */
void weigh_by_dump(const struct symq_space *space, struct answers *answers);
