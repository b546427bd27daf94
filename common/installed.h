/* Where the other parts of this installation are. */
#pragma once

/* A path relative to the folder that holds `symq` and `symdb`, whichever of the programs is running. To be freed. */
char *beside_program(const char *relative);

#define CRASH_PROGRAM "../libexec/symq/symq-crash"
