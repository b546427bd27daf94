/* The core of a process, as a dump. */
#pragma once

#include "query/dump/dump.h"

extern const struct dump_format core_format;
