/* The names of the bits of enum evidence. */
#pragma once

#include "common/text.h"

/* Apart by commas. */
void put_text_evidence(text *buffer, unsigned evidence);
/* The field `evidence`. */
void put_json_evidence(text *buffer, unsigned evidence);
