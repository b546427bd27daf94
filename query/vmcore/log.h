/* The kernel's log. VMCOREINFO says where it is, so it needs no index. */
#pragma once

#include "common/text.h"
#include "query/vmcore/lists.h"

/*
 * Appends the records as dmesg prints them, and may leave out all but the last `wanted`. Fails if any of those are
 * missing, and has then appended the others.
 */
bool read_kernel_log(const struct machine *memory, const char *vmcoreinfo, size_t wanted, text *log);
