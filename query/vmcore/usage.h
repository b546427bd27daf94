#pragma once

#include "query/crash/usage.h"
#include "query/vmcore/processors.h"

/* What cannot be read is left 0 or empty. */
void read_usage(const struct dump_file *file, const struct kernel *kernel, const processor_list *processors,
		bool with_largest, struct kernel_usage *usage);
