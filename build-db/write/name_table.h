#pragma once

#include "build-db/model/object.h"
#include "build-db/write/container.h"

void encode_name_table(const struct object *object, struct table *buckets, struct table *entries);
