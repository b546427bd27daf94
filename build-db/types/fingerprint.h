/*
 * Types with one fingerprint are the same. It is quicker to find than the hash of a node, since it takes attributes as
 * they are, and a name's address for its letters; so one type may have several. It must cover all that describe.c
 * reads.
 */
#pragma once

#include "build-db/types/dies.h"

#define VOID_FINGERPRINT 1
#define UNKNOWN_FINGERPRINT 2

uint64_t fingerprint_new_die(struct die_finder *finder, struct die_reference die, unsigned depth);

/* Of what a reference to the entry leads to. Queues the tags that it meets inside functions. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH
static ALWAYS_INLINE uint64_t fingerprint_die(struct die_finder *finder, struct die_reference die, unsigned depth)
{
	if (!die.unit)
		return die.number ? UNKNOWN_FINGERPRINT : VOID_FINGERPRINT;
	return die_of(die)->fingerprint ?: fingerprint_new_die(finder, die, depth);
}

/* The same, but with the members of a tag that the entry defines. */
uint64_t fingerprint_in_full(struct die_finder *finder, struct die_reference die);
