/* The kinds of dump that are read. */
#pragma once

#include "query/dump/dump.h"

/* NULL for a file that is no dump. */
const struct dump_format *find_dump_format(int descriptor);
