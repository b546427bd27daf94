#pragma once

#include "query/values/frame.h"

/* Names each awaited lock, as `config_lock` or `dev->queue[2].lock`. */
void name_locks(const struct scene *scene, struct crash *crash);
