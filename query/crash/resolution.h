/* What a location of a crash has come to. */
#pragma once

#include "query/crash/answer.h"
#include "query/crash/location.h"

struct resolution {
	struct answers answers;
	char *error;                 /* an index could not be read, and the answers count for nothing; usually NULL */
	char *missing_release;       /* of the log's kernel, where that is not indexed; else NULL */
	string_list remarks;         /* each is worth saying once for a whole log or dump */
	unsigned sharers;            /* other locations that have it too */
	bool is_return;              /* the location is a return address */
	bool is_beyond_checked_code; /* it lies later in its file than every frame that agreed with the build */
	bool is_pointer;             /* it was given as a return address, but points at a function */
	bool is_noise;               /* a number that turned out to be no location */
	bool is_explained;           /* a remark on the whole boot says why it has no good answer */
};

/* Gives the location an empty resolution, in place of any that it has. location_deinit() frees it. */
struct resolution *resolution_begin(struct location *location);
void resolution_remark(struct resolution *resolution, const char *format, ...) PRINTF_LIKE(2, 3);
/* Keeps the thread's error. */
void resolution_fail(struct resolution *resolution);
