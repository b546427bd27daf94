/* Where the other parts of this installation are. */
#pragma once

/* A path relative to the folder that holds `symq`, whichever of its programs is running. To be freed. */
char *beside_program(const char *relative);
