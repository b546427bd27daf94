/* Telling a log from a file that would only be copied to the terminal. */
#pragma once

#include "common/util.h"

/* By a file's first bytes. The error says what the file is, and how to get a log from it. */
bool check_is_text(const char *head, size_t length);
