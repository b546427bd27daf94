#include "query/crash/resolution.h"
#include "query/infer/infer.h"
#include "query/infer/load_bias.h"

/* Only this many frames of a crash help to place a file, and only this many files are placed. */
#define MAX_ANCHORS 64
/* The score that puts a frame without a file in a build: one that the user chose, or any in the database. */
#define SURE_SCORE 8
#define SURE_SCORE_AMONG_ALL 12
/* Every program has a `_start` and a `main`, so one frame that fits is not enough to overrule a name. */
#define SURE_SCORE_AGAINST_NAME 20

struct inference {
	struct symq_space *space;
	frame_list frames;  /* of one crash, with addresses */
	frame_list anchors; /* those that the file at hand is placed by */
	/* The build that fits the anchors best so far. */
	struct target *build;
	struct bias_estimate estimate;
	bool is_tied; /* with a build that would lie elsewhere */
};

static bool is_unplaced(const struct location *frame)
{
	return needs_placing(frame) && !frame->has_source;
}

static bool is_in_file(const struct location *frame, const char *path)
{
	return frame->module && path && equal(frame->module, path);
}

/* The frames in that file, or for NULL the unplaced ones that name no file. */
static void choose_anchors(struct inference *inference, const char *path)
{
	inference->build = NULL;
	inference->is_tied = false;
	inference->anchors.count = 0;
	vector_each (frame, &inference->frames)
		if (inference->anchors.count < MAX_ANCHORS &&
		    (path ? is_in_file(*frame, path) : is_unplaced(*frame) && !(*frame)->module))
			vector_push(&inference->anchors, *frame);
}

static bool try_build(struct inference *inference, struct candidate *candidate, bool is_suggested)
{
	struct bias_estimate estimate;

	if (!estimate_bias(inference->space->scope->targets, candidate->build, &inference->anchors, is_suggested,
			   &estimate))
		return false;
	if (estimate.is_misplaced)
		add_finding(candidate, VERDICT_CONTRADICTS, 0, "the function is elsewhere in its page in this build");
	if (estimate.is_found && (!inference->build || estimate.score > inference->estimate.score)) {
		inference->build = candidate->build;
		inference->estimate = estimate;
		inference->is_tied = false;
	} else if (estimate.is_found && estimate.score == inference->estimate.score &&
		   estimate.bias != inference->estimate.bias) {
		inference->is_tied = equal(candidate->build->entry.name, inference->build->entry.name);
	}
	return true;
}

static bool try_programs(struct inference *inference, const target_list *programs, bool is_suggested)
{
	vector_each (program, programs)
		if ((*program)->entry.kind == KIND_BINARY &&
		    !try_build(inference, &(struct candidate){ *program }, is_suggested))
			return false;
	return true;
}

/* With `takes_others`, a frame that names no file joins the build if it lies within it. */
static void place_frames(struct inference *inference, const char *path, bool takes_others)
{
	vector_each (each, &inference->frames) {
		struct location *frame = *each;
		uint64_t address = frame->address - inference->estimate.bias;

		if (!is_unplaced(frame) || !(frame->module ? is_in_file(frame, path)
							   : takes_others && target_spans(inference->build, address)))
			continue;
		frame->module = frame->module ?: must_copy(path);
		frame->kind = USER_LINK_ADDRESS;
		frame->offset = address;
	}
}

static bool place_named_file(struct inference *inference, struct image *file)
{
	bool is_needed = false;

	vector_each (frame, &inference->frames)
		is_needed |= is_unplaced(*frame) && (!(*frame)->module || is_in_file(*frame, file->name));
	if (!is_needed)
		return true;
	choose_anchors(inference, file->name);
	vector_each (candidate, &file->candidates)
		if (!candidate->contradiction && !try_build(inference, candidate, true))
			return false;
	/* Without a build, any place gives the same answer: that the one that ran is not indexed. */
	if (!first_survivor(&file->candidates) || (inference->build && !inference->is_tied))
		place_frames(inference, file->name, inference->build && inference->estimate.score >= SURE_SCORE);
	return true;
}

bool list_searchable_programs(struct scope *scope, target_list *programs)
{
	const target_list *all = scope_linked(scope);

	if (!all)
		return false;
	vector_each (target, all)
		if ((*target)->entry.kind == KIND_BINARY && programs->count <= MAX_SEARCHED_PROGRAMS)
			vector_push(programs, *target);
	programs->count = programs->count > MAX_SEARCHED_PROGRAMS ? 0 : programs->count;
	return true;
}

static bool has_frame_to_search_for(const struct inference *inference, bool is_suggested)
{
	vector_each (frame, &inference->frames)
		if (is_unplaced(*frame) && !(*frame)->module && ((*frame)->name || is_suggested))
			return true;
	return false;
}

/* Each round places the frames of one more file. */
static bool place_unnamed_files(struct inference *inference)
{
	auto_vector target_list programs = { 0 };
	bool is_suggested = !inference->space->scope->is_everything;

	if (has_frame_to_search_for(inference, is_suggested) &&
	    !list_searchable_programs(inference->space->scope, &programs))
		return false;
	for (size_t round = 0;
	     round < min_u64(programs.count, MAX_ANCHORS) && has_frame_to_search_for(inference, is_suggested);
	     round++) {
		choose_anchors(inference, NULL);
		if (!try_programs(inference, &programs, is_suggested))
			return false;
		if (!inference->build || inference->is_tied ||
		    inference->estimate.score < (is_suggested ? SURE_SCORE : SURE_SCORE_AMONG_ALL))
			break;
		place_frames(inference, inference->build->entry.name, true);
	}
	return true;
}

/* glibc names a program as it was started, which may be by a link: `redis-server` for `redis-check-rdb`. */
static bool follow_program_link(struct inference *inference, const struct image *link)
{
	const char *function = NULL;
	size_t named_count = 0;

	if (link->candidates.count || link->build_id || strstr(link->name, ".so"))
		return true;
	choose_anchors(inference, link->name);
	vector_each (frame, &inference->anchors)
		if ((*frame)->kind == USER_SYMBOL && !named_count++)
			function = (*frame)->name;
	if (named_count < 2)
		return true;

	const target_list *programs = scope_with_name(inference->space->scope, function, NULL);

	if (!programs || (programs->count <= MAX_SEARCHED_PROGRAMS && !try_programs(inference, programs, false)))
		return false;
	vector_each (frame, &inference->frames)
		if (inference->build && inference->estimate.score >= SURE_SCORE_AGAINST_NAME &&
		    is_in_file(*frame, link->name)) {
			free((*frame)->module);
			(*frame)->module = must_copy(inference->build->entry.name);
		}
	return true;
}

static bool infer(struct inference *inference)
{
	struct symq_space *space = inference->space;

	/* A frame whose link has been followed adds the program's own image. */
	vector_each (frame, &inference->frames) {
		size_t known_count = space->images.count;

		if (!(*frame)->module || known_count >= MAX_ANCHORS)
			continue;

		struct image *file = space_image_of(space, IMAGE_FILE, (*frame)->module, (*frame)->build_id);

		if (!file || (space->images.count > known_count &&
			      (!follow_program_link(inference, file) || !place_named_file(inference, file))))
			return false;
	}
	return place_unnamed_files(inference);
}

void infer_program_places(struct user_trial *trial)
{
	struct inference inference = { trial->space };

	vector_each (frame, &trial->frames)
		if (frame->location->has_address)
			vector_push(&inference.frames, frame->location);
	if (!infer(&inference))
		vector_each (frame, &inference.frames)
			if (is_unplaced(*frame))
				resolution_fail(resolution_begin(*frame));
	vector_free(&inference.frames);
	vector_free(&inference.anchors);
}
