/* What a vmcore's log says of its crash. */
#pragma once

#include "query/vmcore/vmcore.h"

/* The last crash in the log, resolved. It stays empty if there is none, or the log shows that the kernel lived on. */
bool read_logged_crash(struct vmcore *vmcore, struct crash *logged);
/* Moves in whatever of the crashed stack only the log has. */
void complete_from_log(struct crash *crash, struct crash *logged, bool is_indexed);
