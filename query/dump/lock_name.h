#pragma once

#include "query/space/space.h"

/* The variable or member that the lock at this address is, as `accounts[1].lock`; NULL if it is in none. To be freed.
 */
char *name_of_lock(struct symq_space *space, uint64_t lock);
