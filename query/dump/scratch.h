#pragma once

#include "common/memory.h"

/* An empty file in temporary_folder(), which has no name and goes when it is closed; or -1 with an error. */
int create_scratch_file(void);
