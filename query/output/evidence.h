/* How surely a build is the one that ran, and the names of the bits of enum evidence. */
#pragma once

#include "common/text.h"

/* `verified by build-id`, `consistent by sizes, calls` or `unverified`. */
void put_text_evidence(text *buffer, unsigned evidence);
/* The fields `evidence` and `confidence`. The latter is null unless some build answers. */
void put_json_evidence(text *buffer, unsigned evidence, bool has_build);
