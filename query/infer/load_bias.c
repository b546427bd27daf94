#include "query/infer/load_bias.h"

#include <limits.h>

#include "query/lib/lookup.h"
#include "query/lib/witness.h"
#include "query/resolve/names.h"
#include "query/space/loaders.h"

#define MAX_NAMED_FRAMES 8
#define MAX_TRIED_PAGES 65536
#define PAGE_BITS 12

/* What each finding adds to a score. */
#define STATED_BITS 64
#define EXACT_BITS 8
#define CALL_BITS 4
#define NO_CALL_BITS (-6)

struct vote {
	uint64_t bias;
	int bits;
	const struct location *frame;
};

struct search {
	struct targets *targets;
	struct target *build;
	const frame_list *frames;
	VECTOR(struct vote) votes;
	uint64_t code_start, code_end;
	bool has_misplaced_name;
};

static bool find_code(struct search *search)
{
	const struct symq_index *index = search->build->index;
	struct segment_info segment;

	search->code_start = UINT64_MAX;
	for (uint32_t number = 1; number <= index_segment_count(index); number++) {
		if (!index_segment(index, number, &segment))
			return false;
		if (!segment.executable)
			continue;
		search->code_start = min_u64(search->code_start, segment.address);
		search->code_end = max_u64(search->code_end, segment.address + segment.memory_size);
	}
	return true;
}

static bool holds(const struct search *search, uint64_t link_address)
{
	return link_address >= search->code_start && link_address <= search->code_end;
}

static void add_vote(struct search *search, const struct location *frame, uint64_t link_address, int bits)
{
	if (!((frame->address - link_address) % SMALLEST_PAGE))
		vector_push(&search->votes, (struct vote){ frame->address - link_address, bits, frame });
}

/* Each place in a range that has the low bits of the frame's address. */
static void vote_in_range(struct search *search, const struct location *frame, uint64_t start, uint64_t size, int bits)
{
	uint64_t first = (frame->address - start) % SMALLEST_PAGE;

	for (uint64_t offset = first; offset <= min_u64(size, MAX_TRIED_PAGES * SMALLEST_PAGE); offset += SMALLEST_PAGE)
		add_vote(search, frame, start + offset, bits);
}

static bool vote_by_name(struct search *search, const struct location *frame)
{
	auto_answers struct answers answers = { 0 };
	struct query query = { .name = frame->name };
	size_t before = search->votes.count;
	struct symbol_info symbol;

	if (only_symbol_named(search->build->index, frame->name, &symbol) == SYMQ_ABSENT)
		return true;
	if (!answer_name_in(search->targets, search->build, &query, &answers))
		return false;
	vector_each (answer, &answers.list) {
		const struct symq_location *start = &answer->location;
		uint64_t size = start->size - min_u64(start->offset, start->size);

		if (frame->kind == USER_SYMBOL)
			add_vote(search, frame, start->address + frame->offset, EXACT_BITS);
		else if (is_found(answer))
			vote_in_range(search, frame, start->address, size,
				      (int)(PAGE_BITS + 1 - min_u64(bit_width(size), PAGE_BITS)));
	}
	search->has_misplaced_name |= frame->module && answers.list.count && search->votes.count == before;
	return true;
}

static bool is_return_address(const struct location *frame)
{
	return frame->role == ROLE_RETURN || frame->is_moved_back;
}

static bool collect_votes(struct search *search, bool is_suggested)
{
	const struct location *nameless = NULL;
	size_t named_count = 0;
	uint64_t base;

	if (!lowest_load_address(search->build->index, &base))
		return false;
	vector_each (each, search->frames) {
		const struct location *frame = *each;

		if (frame->kind == USER_LINK_ADDRESS || frame->kind == USER_FROM_BASE)
			add_vote(search, frame, frame->offset + (frame->kind == USER_FROM_BASE ? base : 0),
				 STATED_BITS);
		/* A program that is linked at an address is not moved. */
		else if (base && holds(search, frame->address))
			add_vote(search, frame, frame->address, is_suggested ? EXACT_BITS : 0);
		if (frame->name && (needs_placing(frame) || frame->kind == USER_SYMBOL) &&
		    named_count++ < MAX_NAMED_FRAMES && !vote_by_name(search, frame))
			return false;
		if (!nameless && needs_placing(frame) && (frame->module || is_return_address(frame)))
			nameless = frame;
	}
	if (!search->votes.count && nameless && is_suggested && !search->has_misplaced_name && search->code_end)
		vote_in_range(search, nameless, search->code_start, search->code_end - search->code_start, 0);
	return true;
}

/* Recursion repeats a frame, which is no further evidence. */
static bool is_repeated(const frame_list *frames, struct location *const *frame)
{
	for (struct location *const *earlier = frames->items; earlier < frame; earlier++)
		if ((*earlier)->address == (*frame)->address)
			return true;
	return false;
}

/* Sets the score to INT_MIN if a frame that is in this build would lie outside its code. */
static bool add_calls(const struct search *search, uint64_t bias, int *score)
{
	vector_each (each, search->frames) {
		const struct location *frame = *each;
		uint64_t address = frame->address - bias;

		if (frame->module && !holds(search, address)) {
			*score = INT_MIN;
			break;
		}
		if (!holds(search, address) || !is_return_address(frame) || is_repeated(search->frames, each))
			continue;

		enum verdict verdict = check_call_site(search->build->index, address + frame->is_moved_back);

		if (verdict == VERDICT_ERROR)
			return false;
		*score += verdict == VERDICT_FITS ? CALL_BITS : verdict == VERDICT_CONTRADICTS ? NO_CALL_BITS : 0;
	}
	return true;
}

static bool count_votes(struct search *search, struct bias_estimate *estimate)
{
	const struct vote *end = search->votes.items + search->votes.count;
	size_t possible_count = 0;

	vector_sort_by_key(&search->votes);
	for (const struct vote *vote = search->votes.items; vote < end;) {
		const struct location *voter = NULL;
		uint64_t bias = vote->bias;
		int score = 0;

		for (; vote < end && vote->bias == bias; voter = vote++->frame)
			score += vote->frame == voter ? 0 : vote->bits;
		if (!add_calls(search, bias, &score))
			return false;
		if (score == INT_MIN)
			continue;
		if (!possible_count++ || score > estimate->score)
			*estimate = (struct bias_estimate){ bias, score, true };
		else if (score == estimate->score)
			estimate->is_found = false;
	}
	/* The more places were tried, the likelier it is that one fits by chance. */
	if (possible_count > 1)
		estimate->score -= (int)bit_width(possible_count);
	estimate->is_found &= possible_count == 1 || estimate->score > CALL_BITS;
	estimate->is_misplaced = !possible_count && search->has_misplaced_name;
	return true;
}

bool estimate_bias(struct targets *targets, struct target *build, const frame_list *frames, bool is_suggested,
		   struct bias_estimate *estimate)
{
	struct search search = { targets, build, frames };

	*estimate = (struct bias_estimate){ 0 };

	bool is_read = target_index(targets, build) && find_code(&search) && collect_votes(&search, is_suggested) &&
		       (!search.votes.count || count_votes(&search, estimate));

	estimate->is_misplaced |= !search.votes.count && search.has_misplaced_name;
	vector_free(&search.votes);
	return is_read;
}
