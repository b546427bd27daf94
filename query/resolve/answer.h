/* What a query comes to. */
#pragma once

#include "query/resolve/targets.h"

enum reading {
	READING_LINK,
	READING_FILE_OFFSET,
	READING_FILE_OFFSET_TWICE,
	READING_RUNTIME,
	READING_COUNT
};

struct answer {
	struct target *target;
	/* For a return address, that of the byte before. In a mismatch, the named symbol's start, if there is one. */
	struct symq_location location;
	enum reading reading;
	bool is_return;
	const char *mismatch; /* why the query contradicts this build; NULL if it does not */
};

struct answers {
	VECTOR(struct answer) list;
	char *note; /* what the user should know, above all why there is no answer; may be NULL */
};

void answers_clear(struct answers *answers);
void answers_deinit(struct answers *answers);
#define auto_answers CLEANUP(answers_deinit)

/* The first note is the one that is kept. */
void answers_note(struct answers *answers, const char *format, ...) PRINTF_LIKE(2, 3);
/* An answer that says only that the query is not of this build. */
void answers_add_mismatch(struct answers *answers, struct target *target, const char *reason);
/* A mismatch is worth telling only where nothing fits. */
void drop_needless_mismatches(struct answers *answers);

static inline bool is_found(const struct answer *answer)
{
	return !answer->mismatch && answer->location.status == SYMQ_FOUND;
}

static inline bool any_found(const struct answers *answers)
{
	vector_each (answer, &answers->list)
		if (is_found(answer))
			return true;
	return false;
}

const char *reading_name(enum reading reading);
