#include "query/resolve/addresses.h"

#include "query/resolve/names.h"
#include "query/space/loaders.h"

bool answer_link_address(struct targets *targets, struct target *target, struct probe probe, struct answers *answers)
{
	uint64_t address = probe.number - probe.is_return;
	uint32_t cursor = 0;

	if (!target_spans(target, address))
		return true;
	if (!target_index(targets, target))
		return false;
	for (;;) {
		vector_reserve(&answers->list, 1);

		struct answer *answer = &answers->list.items[answers->list.count];
		enum symq_status status = lookup_next_at_address(target->index, address, &cursor, &answer->location);

		if (status == SYMQ_ABSENT || status == SYMQ_ERROR)
			return status == SYMQ_ABSENT;
		answer->target = target;
		answer->reading = probe.reading;
		answer->is_return = probe.is_return;
		answer->evidence = 0;
		answer->mismatch = NULL;
		answer->length = 0;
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
	for (uint32_t number = 1; number <= index_segment_count(target->index); number++) {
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

struct collector {
	struct probe probe;
	struct answers *answers;
};

static bool collect(void *context, const struct space_hit *hit)
{
	const struct collector *collector = context;

	vector_push(&collector->answers->list,
		    (struct answer){ hit->placement->target, hit->location, collector->probe.reading,
				     collector->probe.is_return,
				     (uint8_t)image_evidence(hit->mapping->image, hit->placement->target) });
	return true;
}

/* A kernel that was indexed from a kallsyms copy has the names of modules that are not indexed themselves. */
static bool answer_by_name(struct symq_space *space, const struct kallsyms_entry *entry, struct probe probe,
			   struct answers *answers)
{
	struct query query = { .name = entry->name,
			       .module = entry->module,
			       .offset = probe.number - entry->address,
			       .is_return = probe.is_return };
	size_t before = answers->list.count;

	if (!answer_name(space->scope->targets, &space->kernel_scope.chosen, &query, answers))
		return false;
	for (size_t i = before; i < answers->list.count; i++)
		answers->list.items[i].reading = probe.reading;
	return true;
}

bool answer_runtime(struct symq_space *space, struct probe probe, struct answers *answers)
{
	uint64_t address = probe.number - probe.is_return;
	struct miss miss = { .is_set = true, .address = probe.number };
	size_t before = answers->list.count;

	if (!space_each_hit(space, address, collect, &(struct collector){ probe, answers }, &miss.mapping))
		return false;
	if (answers->list.count > before)
		return true;

	const struct image *image = miss.mapping ? miss.mapping->image : NULL;

	if (image && miss.mapping->use == MAPPING_NAMES_IMAGE) {
		miss.after = kallsyms_entry_before(space, address);
		if (miss.after && !image->placements.count && !image_is_refused(image) &&
		    is_names_only(*space->kernel_scope.chosen.items) &&
		    !answer_by_name(space, miss.after, probe, answers))
			return false;
	}
	if (answers->list.count == before)
		answers->miss = miss;
	if (image && image_is_refused(image))
		vector_each (refuted, &image->candidates)
			answers_add_mismatch(answers, refuted->build, refuted->contradiction);
	return true;
}
