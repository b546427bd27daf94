/* ORC does not say where a function has saved its caller's registers, and most of a caller's variables are in those. */
#pragma once

#include "build-db/model/object.h"

/* Fills CHUNK_SAVED_REGISTERS from the object's rules, before ORC's have replaced those of .debug_frame. */
void store_saved_registers(struct object *object, const struct architecture *architecture);
