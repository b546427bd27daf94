/* symq --decode */
#pragma once

#include "query/log/log_window.h"
#include "query/output/output.h"
#include "query/resolve/resolve.h"

/* Reads stdin where `path` is NULL. Returns the exit status. */
int decode_log(struct resolver *resolver, struct output *output, const char *path);
/* `name` is for messages. */
int decode_input(struct resolver *resolver, struct output *output, struct input *input, const char *name);
/* Says on stderr what was lost of the log, and returns whether anything was. */
bool say_losses(const char *name, const struct log_losses *losses);
