/*
 * Two sources of one object, while they become one. The base is the one whose lines, sections and keys are kept. The
 * other's keys may differ, as those of a module and its debug file do.
 */
#pragma once

#include "build-db/model/intervals.h"
#include "build-db/model/object.h"

struct join {
	const struct object *base, *other;
	/*
	 * Positive if the other source is newer, because it is a file that was read again or a later indexer read it.
	 * Negative if the base is. What the newer one gives replaces the older. At 0, only content may decide.
	 */
	int other_is_newer;
	uint64_t shift;     /* of the base's addresses above the other's */
	uint32_t *sections; /* the base's number, by the other's; 0 where the base has no such section */
	interval_list base_spans, other_spans;
};

static inline bool has_real_sections(const struct object *object)
{
	return object->sections.count && !(object->sections.items[0].flags & SECTION_INVENTED);
}

/* How far prelink has moved a runtime file from its debug file, which stays as it was. 0 for any other pair. */
uint64_t prelink_shift(const struct object *runtime, const struct object *debug);

/* Fails if the two do not have their code in the same place, but for that shift. */
bool join_init(struct join *join, const struct object *base, const struct object *other);
void join_deinit(struct join *join);

/* Turns a key in a section of the other source into the base's. Returns its section there, or 0 if it has no place. */
uint32_t translate_key_in(const struct join *join, uint32_t section, uint64_t *key);
/* The same for a key in any section. */
bool translate_key(const struct join *join, uint64_t *key);
/* The same for a whole range map. Ranges outside the sections are dropped. */
void translate_map(const struct join *join, map_rows *rows);

/* Positive if `a` is the better base, and negative if `b` is. */
int compare_bases(const struct object *a, const struct object *b);
/* Takes out of `older` the symbols, facts and release that `newer` gives anew. Both must have the base's keys. */
void drop_replaced(struct object *older, const struct object *newer);
