/* The kinds of dump that are read. */
#pragma once

#include "query/dump/dump.h"
#include "query/input/input.h"

/* NULL on an error, as for a log. The input must outlive the dump. */
struct dump *open_dump(struct input *input, struct resolver *resolver);
