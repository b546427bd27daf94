/* The function that a log says a frame is in, against what a build has there. */
#pragma once

#include "query/crash/answer.h"
#include "query/lib/witness.h"

/*
 * The claim may be mangled or plain, an alias, an inlined function, or the nearest exported symbol before the place.
 * It contradicts the answer only if it can be none of these.
 */
enum verdict check_name_claim(const struct answer *answer, const char *claim);
