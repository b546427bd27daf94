/* From what the sources say to the answers. docs/symbol-rules.md states the rules. */
#pragma once

#include "build-db/model/object.h"

/* Adds what another source of the object knows. The order of sources does not matter. Empties `source`. */
bool merge_source(struct object *object, struct object *source);
/* Settles every alias, overlap and gap. */
void normalize(struct object *object);
/* The length of the names and paths in each byte's chain of frames, summed. Any damage to DWARF tends to lower it. */
uint64_t weigh_frames(const struct lines *lines);
