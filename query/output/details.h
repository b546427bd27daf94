/* What both forms of output tell of an answer, read from its index. False means a damaged index. */
#pragma once

#include "common/bounds.h"
#include "common/scan.h"
#include "common/text.h"
#include "query/crash/answer.h"

struct frames {
	struct symq_frame list[MAX_INLINE_DEPTH + 1];
	size_t count;
};

bool read_frames(const struct answer *answer, struct frames *frames);
/* Why an answer that is no mismatch has no frames. */
const char *why_no_frames(const struct answer *answer);
/* Whether the linker folded other functions, the symbol's aliases, into this code. */
bool is_shared_code(const struct answer *answer);
/* What may be missing from the frames, or be another function's. NULL if nothing. */
const char *doubt_about_frames(const struct answer *answer, const struct frames *frames);

struct gap_details {
	const char *after, *owner; /* may be NULL */
	uint64_t distance;
	enum region_kind region;
	uint64_t region_offset; /* in the section */
};

bool read_gap(const struct answer *answer, struct gap_details *gap);

/* As the kernel's %pS has it. */
struct kernel_form {
	const char *name; /* NULL if the kernel would print none */
	uint64_t offset, size;
	struct span module; /* empty in vmlinux */
};

bool read_kernel_form(const struct answer *answer, struct kernel_form *form);

struct alias_search {
	uint32_t next;
	const char *latest;
};

/* Steps through the symbol's other names, from a zeroed search. `*name` is NULL after the last. */
bool next_alias(const struct answer *answer, struct alias_search *search, const char **name);

/* A kernel's file, relative to its source tree. Any other path as it is. */
const char *short_path(const struct symq_index *index, const char *path);
