/* Answers to numbers. Each function appends, and returns false only on an error. */
#pragma once

#include "query/crash/answer.h"

/* A number, and how it came to be read. */
struct probe {
	uint64_t number;
	enum reading reading;
	bool is_return;
};

bool answer_link_address(struct targets *targets, struct target *target, struct probe probe, struct answers *answers);
/* Undoes the conversion once or twice, as the probe's reading says. */
bool answer_file_offset(struct targets *targets, struct target *target, struct probe probe, struct answers *answers);
/* Where the space has no location, sets the answers' miss. */
bool answer_runtime(struct symq_space *space, struct probe probe, struct answers *answers);
