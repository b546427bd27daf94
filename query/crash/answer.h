/* What a query comes to. */
#pragma once

#include "common/memory.h"
#include "query/lib/lookup.h"
#include "query/space/space.h"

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
	uint8_t evidence;     /* of enum evidence */
	uint64_t length;      /* of a source line's run of code; otherwise 0 */
	const char *mismatch; /* why the query contradicts this build; NULL if it does not */
};

/* Where an address space has no answer. Front ends put it into words. */
struct miss {
	bool is_set;
	const struct mapping *mapping;      /* NULL if the address lies in none */
	const struct kallsyms_entry *after; /* the symbol before it in a kallsyms copy; may be NULL */
	uint64_t address;
};

struct answers {
	VECTOR(struct answer) list;
	char *note; /* what the user should know, above all why there is no answer; may be NULL */
	struct miss miss;
	uint64_t unvisited; /* how many more objects span the address, where the list is only a sample */
	bool is_listing;    /* many were asked for, so text shows them all */
	bool has_evidence;  /* they are to a location in a log or a dump, so each is verified or not */
};

/* The mismatch of an offset that would be right in a return address. */
extern const char offset_at_end[];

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

bool read_section_of(const struct answer *answer, struct section_info *section);
bool any_in_code(const struct answers *answers);

/* The answer's place, with a return address as it was given. */
static inline uint64_t shown_address(const struct answer *answer)
{
	return answer->location.address + answer->is_return;
}

const char *reading_name(enum reading reading);
