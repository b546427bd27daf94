#pragma once

#define SYMQ_VERSION "1.2.0"

/* Raise this when the same input should give a better index: `symdb add` then reads its inputs again. */
#define INDEXER_REVISION 3
