/* Telling a dump from a log, without the libraries that read dumps. */
#pragma once

#include "common/util.h"

/* Whether this is a regular file that starts as an uncompressed core or a vmcore does. It is not an error if not. */
bool file_starts_as_dump(const char *path);
