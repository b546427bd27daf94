/* The file in which a user gives functions their roles in signatures. docs/reports.md has its form. */
#pragma once

#include "common/util.h"

/* False if it cannot be read or has a bad line. The default file need not exist. */
bool read_own_names(void);
