#pragma once

#include "common/text.h"

/* Reports get pasted, so unless `is_full`, what looks like a password or a key becomes `***`. NULL for NULL. */
char *shown_command_line(const char *command, bool is_full);
