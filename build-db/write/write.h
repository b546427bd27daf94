/* From a normalized object to the bytes of its index. docs/index-format.md specifies them. */
#pragma once

#include "build-db/model/object.h"
#include "common/text.h"

/* The same object gives the same bytes, however its functions and scopes were numbered. Spends its lines. */
bool encode_index(struct object *object, text *bytes);
