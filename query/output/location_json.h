/* A resolved location of a crash, in JSON. */
#pragma once

#include "query/crash/resolution.h"
#include "query/output/output.h"

/* One object, without a newline. False, with the error set, if the object holds an error in place of answers. */
bool put_json_location(struct output *output, const struct location *location);
