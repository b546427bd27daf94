#pragma once

#include "query/values/frame.h"

/* Names each awaited lock that has no symbol by a pointer in its waiter's frames, as `dev->queue[2].lock`. */
void name_locks(const struct scene *scene, struct crash *crash);
