/* Answers to numbers, in one object. Each function appends, and returns false only on an error. */
#pragma once

#include "query/resolve/answer.h"

/* A number, and how it came to be read. */
struct probe {
	uint64_t number;
	enum reading reading;
	bool is_return;
};

bool answer_link_address(struct targets *targets, struct target *target, struct probe probe, struct answers *answers);
/* Undoes the conversion once or twice, as the probe's reading says. */
bool answer_file_offset(struct targets *targets, struct target *target, struct probe probe, struct answers *answers);
/* The probe's number is an offset in that section. */
bool answer_in_section(struct target *target, uint32_t section, struct probe probe, struct answers *answers);

/* The address of the page at which the object starts. */
bool lowest_load_address(const struct symq_index *index, uint64_t *address);
/* Steps `*number` on to the next executable segment that fills `length` bytes of pages; gives its first page. */
enum symq_status next_code_mapping(const struct symq_index *index, uint64_t length, uint32_t *number,
				   uint64_t *address);
