/* From a crash's frames to the functions that signature.h works on, and back to the frame that it picks. */
#pragma once

#include "query/report/report.h"

/* Sets the report's `signature`, `culprit`, `culprit_depth` and `is_kernel`. */
void sign_report(struct report *report);
