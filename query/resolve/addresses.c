#include "query/resolve/addresses.h"

#define LARGEST_PAGE 65536ULL

bool answer_link_address(struct targets *targets, struct target *target, struct probe probe, struct answers *answers)
{
	uint64_t address = probe.number - probe.is_return;
	uint32_t cursor = 0;

	if (!target_spans(target, address))
		return true;
	if (!target_index(targets, target))
		return false;

	const struct symq_location *known = foreseen(&targets->foresight, target->index, address);

	if (known) {
		vector_push(&answers->list, (struct answer){ target, *known, probe.reading, probe.is_return });
		return true;
	}
	for (;;) {
		vector_reserve(&answers->list, 1);

		struct answer *answer = &answers->list.items[answers->list.count];
		enum symq_status status = lookup_next_at_address(target->index, address, &cursor, &answer->location);

		if (status == SYMQ_ABSENT || status == SYMQ_ERROR)
			return status == SYMQ_ABSENT;
		answer->target = target;
		answer->reading = probe.reading;
		answer->is_return = probe.is_return;
		answer->mismatch = NULL;
		answers->list.count++;
	}
}

bool answer_file_offset(struct targets *targets, struct target *target, struct probe probe, struct answers *answers)
{
	uint64_t times = probe.reading == READING_FILE_OFFSET_TWICE ? 2 : 1;
	struct segment_info segment;

	if (!(target->entry.flags & OBJECT_HAS_FILE_OFFSETS))
		return true;
	if (!target_index(targets, target))
		return false;
	for (uint32_t number = 1; number <= index_row_count(target->index, CHUNK_SEGMENTS); number++) {
		struct probe link = probe;

		if (!index_segment(target->index, number, &segment))
			return false;
		link.number += times * (segment.address - segment.file_offset);
		link.number = probe.number >> 32 ? link.number : wrap_address(target, link.number);
		if (link.number - probe.is_return - segment.address < segment.file_size &&
		    !answer_link_address(targets, target, link, answers))
			return false;
	}
	return true;
}

bool answer_in_section(struct target *target, uint32_t section, struct probe probe, struct answers *answers)
{
	struct answer answer = { .target = target, .reading = probe.reading, .is_return = probe.is_return };
	uint64_t offset = probe.number - probe.is_return;
	struct section_info info;

	if (!index_section(target->index, section, &info))
		return false;
	if (offset >= info.size)
		return true;
	if (lookup_key(target->index, info.key + offset, &answer.location) == SYMQ_ERROR)
		return false;
	vector_push(&answers->list, answer);
	return true;
}

bool lowest_load_address(const struct symq_index *index, uint64_t *address)
{
	struct segment_info first = { 0 };

	if (index_row_count(index, CHUNK_SEGMENTS) && !index_segment(index, 1, &first))
		return false;
	*address = first.address & -SMALLEST_PAGE;
	return true;
}

enum symq_status next_code_mapping(const struct symq_index *index, uint64_t length, uint32_t *number, uint64_t *address)
{
	struct segment_info segment;

	while (*number < index_row_count(index, CHUNK_SEGMENTS)) {
		if (!index_segment(index, ++*number, &segment))
			return SYMQ_ERROR;
		for (uint64_t page = SMALLEST_PAGE; segment.executable && page <= LARGEST_PAGE; page *= 4) {
			*address = segment.address & -page;
			if (align_up(segment.address + segment.memory_size, page) - *address == length)
				return SYMQ_FOUND;
		}
	}
	return SYMQ_ABSENT;
}
