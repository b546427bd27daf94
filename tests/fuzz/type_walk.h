#pragma once

#include "build-db/model/object.h"

/* Writes the index of an object that has only types, and asks each kind of question about the first few. */
void ask_about_types(struct object *object);
