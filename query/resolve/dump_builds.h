/* Names and lines that are asked of a dump are about the builds that it has loaded. */
#pragma once

#include "query/resolve/resolve.h"

/* Numbers become addresses in the dump's space, and a scope of everything narrows to a process's own builds. */
void resolver_enter_dump(struct resolver *resolver, struct symq_space *space);
/* Gives such answers the evidence that the dump has for their builds, or refuses a module of another build. */
void weigh_by_dump(const struct symq_space *space, struct answers *answers);
