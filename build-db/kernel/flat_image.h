/* A kernel that is only bytes, without sections: arm64's Image, or what a dump holds. */
#pragma once

#include "build-db/kernel/memory_span.h"
#include "build-db/read/read.h"

/* Fills an object that has only its pool, and perhaps its build ID. */
bool read_flat_kernel(const struct kernel_memory *memory, bool is_lean, struct object *object,
		      struct shortfall *shortfall);
/* The same for an Image, which must first be asked where it was linked. */
bool read_arm64_image(struct cursor image, bool is_lean, struct object *object, struct shortfall *shortfall);
