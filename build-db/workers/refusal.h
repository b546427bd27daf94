/* Why a file that was named cannot be indexed. */
#pragma once

#include "common/util.h"

/* For a file that is_boot_image() does not know. */
bool is_other_boot_image(const char *path);
/* Whether its start has a NUL byte, and it is not UTF-16 text by its byte order mark. */
bool is_binary_file(const char *path);
