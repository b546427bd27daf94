/* symq --decode */
#pragma once

#include "query/output/output.h"
#include "query/resolve/resolve.h"

/* Reads stdin where `path` is NULL. Returns the exit status. */
int decode_log(struct resolver *resolver, struct output *output, const char *path);
