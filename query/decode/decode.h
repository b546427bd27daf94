/* symq --decode */
#pragma once

#include "query/output/output.h"
#include "query/resolve/resolve.h"

/* Reads stdin where `path` is NULL. Returns the exit status. */
int decode_log(struct resolver *resolver, struct output *output, const char *path);
/* `name` is for messages. */
int decode_descriptor(struct resolver *resolver, struct output *output, int descriptor, const char *name);
