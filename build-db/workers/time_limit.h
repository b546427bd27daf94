/* How long a process may work on one file. Time in which it is stopped, as by Ctrl-Z, does not count. */
#pragma once

#include "common/util.h"

/* Stands for a size that is not known. */
#define LARGE_FILE_SIZE (512ULL << 20)

/* Ends this process by SIGALRM after `seconds` from now. With 0, the limit grows with the `size` of the work. */
void limit_time(unsigned seconds, uint64_t size);
/* For a wait on the parent or the disk, which is not the file's fault. */
void lift_time_limit(void);
