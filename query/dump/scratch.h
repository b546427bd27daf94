/* Files without a name, which go when their descriptor is closed. Each returns that, or -1 with an error. */
#pragma once

#include "common/text.h"

/* An empty one in temporary_folder(). */
int create_scratch_file(void);
/* A vmcore's log, to be read from its start like any other. */
int hold_log(const text *log);
