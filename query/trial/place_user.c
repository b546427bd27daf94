#include "query/trial/place_user.h"

#include "common/arch.h"
#include "query/resolve/addresses.h"
#include "query/resolve/names.h"
#include "query/space/loaders.h"
#include "query/trial/name_claim.h"

static bool place_in_mapping(struct targets *targets, struct target *build, const struct location *location,
			     struct probe probe, struct answers *answers)
{
	uint64_t start;
	enum symq_status status = find_code_mapping(build->index, location->size, &start);

	if (status == SYMQ_ABSENT)
		answers_add_mismatch(answers, build, "the mapped code has another length than this build's");
	if (status != SYMQ_FOUND)
		return status != SYMQ_ERROR;
	/* A debug file alone cannot place a file offset. */
	if (location->has_file_offset && build->entry.flags & OBJECT_HAS_FILE_OFFSETS)
		return answer_file_offset(targets, build,
					  (struct probe){ location->file_offset, READING_FILE_OFFSET, probe.is_return },
					  answers);
	return answer_link_address(targets, build,
				   (struct probe){ start + probe.number, READING_RUNTIME, probe.is_return }, answers);
}

static bool place_in_text(struct targets *targets, struct target *build, const struct location *location,
			  struct probe probe, struct answers *answers)
{
	struct section_info text;
	uint32_t number = 0;
	enum symq_status status = next_section_named(build->index, ".text", &number, &text);

	if (status != SYMQ_FOUND)
		return status != SYMQ_ERROR;
	if (text.size != location->size) {
		answers_add_mismatch(answers, build, "the loaded .text has another length than this build's");
		return true;
	}
	return answer_link_address(targets, build,
				   (struct probe){ text.address + probe.number, READING_RUNTIME, probe.is_return },
				   answers);
}

/* A tool that sees only exported symbols counts from the nearest, however far past its end that leads. */
static bool reach_past_symbol(const struct location *location, bool is_return, struct answer *answer)
{
	struct symbol_info holder = { 0 };
	struct symq_location place;
	enum symq_status status =
		symq_lookup(answer->target->index, answer->location.address + location->offset - is_return, &place);

	if (status != SYMQ_FOUND && status != SYMQ_GAP)
		return status != SYMQ_ERROR;
	if (place.symbol && !index_symbol(answer->target->index, location_symbol(&place), &holder))
		return false;
	/* Such a tool would have named a library's global symbol. */
	if (!(holder.flags & SYMBOL_GLOBAL && strstr(answer->target->entry.name, ".so")))
		*answer = (struct answer){ .target = answer->target, .location = place, .is_return = is_return };
	return true;
}

/* A Thumb function's symbol is one above its code. glibc counts from there, to an address that may be odd too. */
static struct location without_thumb_bits(const struct target *build, struct location location)
{
	if (!location.has_address || !equal(build->entry.arch, architectures[ARCH_ARM].name))
		return location;
	location.offset = (location.offset + !(location.address & 1)) & ~1ULL;
	location.address &= ~1ULL;
	return location;
}

/*
 * Older X servers print the sum of the offset, which counts from the nearest export, and the start of the function that
 * holds the frame. The unwind rules of a signal trampoline start a byte before it.
 */
static bool may_count_from_function(const struct location *location, const struct answer *answer)
{
	uint64_t start = location->address - location->offset;

	return !is_found(answer) || is_same_in_page(start, answer->location.address - answer->location.offset) ||
	       is_same_in_page(start, shown_address(answer) - 1);
}

static bool place_by_symbol(struct targets *targets, struct target *build, const struct location *logged,
			    bool is_return, struct answers *answers)
{
	struct location even = without_thumb_bits(build, *logged);
	const struct location *location = &even;
	struct query query = { .name = location->name, .offset = location->offset, .is_return = is_return };

	if (!answer_name_in(targets, build, &query, answers))
		return false;
	drop_needless_mismatches(answers);
	vector_each (answer, &answers->list) {
		if (answer->mismatch && answer->location.symbol && location->has_address &&
		    !reach_past_symbol(location, is_return, answer))
			return false;
		/* A library is loaded at a page, so the low bits of a runtime address rule most other builds out. */
		if (!answer->mismatch && location->has_address &&
		    !is_same_in_page(location->address, shown_address(answer)) &&
		    !(location->is_address_unsure && may_count_from_function(location, answer)))
			answer->mismatch = "the symbol is elsewhere in its page in this build";
	}
	drop_needless_mismatches(answers);
	return true;
}

/*
 * Some versions of perf give a file offset, and others the runtime address, as bpftrace does. In a program that is
 * linked at an address, a number may be either. The frame's function decides; without one, both answer.
 */
static bool place_sample(struct targets *targets, struct target *build, const struct location *location,
			 struct probe probe, struct answers *answers)
{
	enum verdict name = VERDICT_UNKNOWN;
	uint64_t base;

	if (!lowest_load_address(build->index, &base) || (base && !answer_link_address(targets, build, probe, answers)))
		return false;
	if (answers->list.count && location->name)
		name = check_name_claim(answers->list.items, location->name);
	if (name == VERDICT_FITS || name == VERDICT_ERROR)
		return name == VERDICT_FITS;

	size_t as_address = answers->list.count;

	probe.reading = READING_FILE_OFFSET;
	if (!answer_file_offset(targets, build, probe, answers))
		return false;
	if (name == VERDICT_CONTRADICTS && answers->list.count > as_address) {
		answers->list.items[0] = *vector_last(&answers->list);
		answers->list.count = 1;
	}
	return true;
}

bool place_in_build(struct targets *targets, struct target *build, const struct location *location, bool is_return,
		    struct answers *answers)
{
	struct probe probe = { location->offset, READING_LINK, is_return };
	uint64_t base;

	answers_clear(answers);
	if (!target_index(targets, build))
		return false;
	switch (location->kind) {
	case USER_SYMBOL:
		return place_by_symbol(targets, build, location, is_return, answers);
	case USER_FROM_BASE:
		if (!lowest_load_address(build->index, &base))
			return false;
		probe.number += base;
		return answer_link_address(targets, build, probe, answers);
	case USER_FROM_MAPPING:
		return place_in_mapping(targets, build, location, probe, answers);
	case USER_FROM_TEXT:
		return place_in_text(targets, build, location, probe, answers);
	case USER_FILE_OFFSET:
		return place_sample(targets, build, location, probe, answers);
	default:
		return answer_link_address(targets, build, probe, answers);
	}
}
