/* What the fuzz targets share. */
#pragma once

#include "common/util.h"

/* Of the kernel that tests/fuzz/make-seeds puts in the database. */
#define FUZZ_RELEASE "6.1.0-rules"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Puts the bytes in a file in memory, and gives its path. Each call replaces the content. */
const char *as_file(const void *bytes, size_t size);
/* Stops the run, so that the input is kept, unless the condition holds. */
#define must_hold(condition) ((condition) ? (void)0 : __builtin_trap())
