/* Without the code: the one live pointer that explains the bad address. */
#pragma once

#include "query/cause/parts.h"

/* What was accessed, or the function pointer that was called. False unless exactly one explanation fits. */
bool search_pointers(const struct fault *fault, struct part *part);
