/* Telling kernels apart by the sizes in a log's frames. Each function narrows `kernels`, and is false on an error. */
#pragma once

#include "query/crash/location.h"
#include "query/resolve/resolve.h"

/* Those with the fewest frames that do not fit. vmlinux decides, and modules break a tie. */
bool keep_best_fitting(struct resolver *resolver, const log_lines *lines, target_list *kernels);
/* The best of those that some frame speaks for, and no frame in vmlinux against. */
bool keep_proven(struct resolver *resolver, const log_lines *lines, target_list *kernels);
