#include "query/trial/named_frames.h"

#include "query/resolve/names.h"

#define BPF_TAG_DIGITS 16

bool is_in_a_file(const struct location *location)
{
	const char *name = location->name;

	if (location->kind != KERNEL_SYMBOL)
		return false;
	if (location->module)
		return !equal(location->module, "bpf") && !starts_with(location->module, "__builtin__");
	if (scan_literal(&name, "bpf_prog_"))
		return hex_length(name) != BPF_TAG_DIGITS;
	return !scan_literal(&name, "bpf_trampoline_") || !is_digit(*name);
}

bool estimate_offset(const struct symq_index *index, const struct location *frame, const uint64_t *slide,
		     struct offset_estimate *estimate)
{
	struct name_search search;
	struct symbol_info symbol;
	struct section_info section;
	enum symq_status status = name_search_begin(index, frame->name, &search) ? SYMQ_FOUND : SYMQ_ERROR;

	*estimate = (struct offset_estimate){ 0 };
	while (status == SYMQ_FOUND && (status = name_search_next(index, &search, &symbol)) == SYMQ_FOUND) {
		if (!index_section(index, symbol.section, &section))
			return false;

		uint64_t start =
			symbol.key - section.key + (index_is_linked(index) ? section.address : section.load_offset);
		uint64_t size = max_u64(symbol.size, symbol.kernel_size);
		uint64_t offset = (frame->address - start) % SMALLEST_PAGE;

		/* An offset that does not fit is kept, for the frame to be a mismatch. */
		estimate->offset = estimate->count ? estimate->offset : offset;
		estimate->has_name = true;
		for (bool is_large = size > SMALLEST_PAGE; offset <= min_u64(size, section.size);
		     offset += SMALLEST_PAGE)
			if (slide ? frame->address - offset - start == *slide
				  : !is_large || check_call_site(index, symbol.key + offset) != VERDICT_CONTRADICTS)
				*estimate = (struct offset_estimate){ offset, symbol.key + offset,
								      frame->address - offset - start,
								      estimate->count + 1, true };
	}
	return status != SYMQ_ERROR;
}

/* Clang's LTO makes a static `f` into `f.llvm.123`, `f.123` or `f$HASH`, and its kernels print that as `f`. */
static bool list_renamed(struct target *build)
{
	const struct symq_index *index = build->index;
	struct symbol_info symbol;

	if (build->knows_renamed || strstr(index_text(index, OBJECT_BANNER), "gcc"))
		return true;
	string_list_free(&build->renamed);
	for (uint32_t number = 1; number <= index_symbol_count(index); number++) {
		if (!index_symbol(index, number, &symbol))
			return false;

		const char *suffix = symbol.name + strcspn(symbol.name, ".$");

		if (symbol.flags & SYMBOL_FUNCTION && *suffix &&
		    (*suffix == '$' || is_digit(suffix[1]) || strstr(suffix, ".llvm.")))
			vector_push(&build->renamed, must_copy(symbol.name));
	}
	return build->knows_renamed = true;
}

static bool answer_renamed(struct targets *targets, struct target *build, struct query query, struct answers *answers)
{
	const char *stem = query.name;
	size_t length = strlen(stem);

	if (!target_index(targets, build) || !list_renamed(build))
		return false;
	vector_each (name, &build->renamed) {
		query.name = *name;
		if (strncmp(*name, stem, length) == 0 && ((*name)[length] == '.' || (*name)[length] == '$') &&
		    !answer_name_in(targets, build, &query, answers))
			return false;
	}
	return true;
}

/* The body of a weak function that was overridden is still there, but only DWARF names it, and the kernel cannot. */
static bool drop_unlisted(struct answers *answers)
{
	struct symbol_info symbol;
	size_t kept = 0;

	if (answers->list.count < 2)
		return true;
	vector_each (answer, &answers->list) {
		if (is_found(answer) &&
		    !index_symbol(answer->target->index, location_symbol(&answer->location), &symbol))
			return false;
		if (!is_found(answer) || symbol.origin != ORIGIN_DWARF)
			answers->list.items[kept++] = *answer;
	}
	answers->list.count = kept ?: answers->list.count;
	return true;
}

/* Whether a build that lacks the frame's name may still be right. */
static bool may_be_elsewhere(const struct target *build, const struct location *frame)
{
	return frame->module ? is_names_only(build) : !frame->has_size || starts_with(frame->name, "bpf_");
}

bool answer_frame(struct targets *targets, struct target *build, const struct location *frame, bool is_return,
		  struct answers *answers)
{
	struct query query = { .name = frame->name,
			       .module = frame->module ?: "vmlinux",
			       .offset = frame->offset,
			       .size = frame->size,
			       .has_size = frame->has_size,
			       .is_return = is_return };
	auto_answers struct answers own = { 0 };

	if (!answer_name_in(targets, build, &query, &own) || !answer_renamed(targets, build, query, &own))
		return false;
	drop_needless_mismatches(&own);
	if (!drop_unlisted(&own))
		return false;
	if (!own.list.count && !may_be_elsewhere(build, frame))
		answers_add_mismatch(answers, build, "this build has no such symbol");
	vector_each (answer, &own.list)
		vector_push(&answers->list, *answer);
	drop_needless_mismatches(answers);
	return true;
}

/* A terminal's edge cuts a line without a mark, and may leave the first digits of the right size. */
static bool drop_if_size_is_cut(const struct location *frame, struct answers *answers)
{
	struct symbol_info symbol;
	bool is_cut = false;

	vector_each (answer, &answers->list) {
		if (!answer->mismatch || !answer->location.symbol || !frame->has_size)
			continue;
		if (!index_symbol(answer->target->index, location_symbol(&answer->location), &symbol))
			return false;
		for (uint64_t digits = symbol.kernel_size >> 4; digits; digits >>= 4)
			is_cut |= digits == frame->size;
	}
	if (is_cut)
		answers_clear(answers);
	return true;
}

bool try_frame(struct targets *targets, struct target *build, const struct location *frame, struct answers *answers)
{
	answers_clear(answers);
	/* Read as a return address, an offset at the very end is inside. */
	return answer_frame(targets, build, frame, frame->offset > 0, answers) && drop_if_size_is_cut(frame, answers);
}
