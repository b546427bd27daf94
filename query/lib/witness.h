/*
 * What an index knows of its object's code, to test a log's claims against. A build that is right never fails these
 * checks, and a wrong one usually does.
 */
#pragma once

#include "query/lib/index.h"

enum verdict {
	VERDICT_ERROR = -1, /* the index is damaged */
	VERDICT_UNKNOWN,    /* index_component_state() says why, unless it is only this place that cannot be checked */
	VERDICT_FITS,
	VERDICT_CONTRADICTS,
};

/*
 * Whether a call may end just before `key`, which is a return address as a key, not moved back into the call. On ARM
 * its Thumb bit is ignored. Needs CHUNK_CALL_SITES.
 *
 * Some right return addresses follow no call, which the caller must allow for: those of signal trampolines, of
 * makecontext(), of `ret_from_fork` and of tracers' trampolines.
 */
enum verdict check_call_site(const struct symq_index *index, uint64_t key);

/*
 * Whether the code of a program or library has these bytes at a link address. Only whole aligned blocks of
 * CODE_BLOCK_SIZE bytes are compared, and none that a loader changes or that may hold a breakpoint. Needs
 * CHUNK_CODE_HASHES.
 */
enum verdict check_code_bytes(const struct symq_index *index, uint64_t address, const uint8_t *bytes, size_t size);

/* For the writer. */

/* The hash of CODE_BLOCK_SIZE bytes. It is never CODE_HASH_UNKNOWN. */
uint8_t hash_code_block(const uint8_t *block);
/* `count` stored hashes, from number `first` on, which counts from 0. NULL after damage. */
const uint8_t *index_code_hashes(const struct symq_index *index, uint64_t first, uint64_t count);
