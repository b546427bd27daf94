#include "query/crash/resolution.h"
#include "query/infer/infer.h"
#include "query/infer/load_bias.h"

/* The frames of one crash that place a file. Later ones only follow them. */
#define MAX_WITNESSES 64
/* The score that puts a frame without a file in a build: one that the user chose, or any in the database. */
#define SURE_SCORE 8
#define SURE_SCORE_AMONG_ALL 12
/* Every program has a `_start` and a `main`, so one frame that fits is not enough to overrule a name. */
#define SURE_SCORE_AGAINST_NAME 20

struct inference {
	struct resolver *resolver;
	frame_list frames; /* of one crash, with addresses */
	frame_list witnesses;
};

/* The best of several builds. */
struct best_build {
	struct target *build;
	struct bias_estimate estimate;
	bool is_tied; /* with a build that would lie elsewhere */
	size_t misplaced_count;
};

static bool is_unplaced(const struct location *frame)
{
	return needs_placing(frame) && !frame->has_source;
}

static bool is_in_file(const struct location *frame, const char *path)
{
	return frame->module && path && equal(frame->module, path);
}

static bool has_unplaced_frame(const struct inference *inference, const char *path)
{
	vector_each (frame, &inference->frames)
		if (is_unplaced(*frame) && (!(*frame)->module || is_in_file(*frame, path)))
			return true;
	return false;
}

static bool choose_build(struct inference *inference, const char *path, const target_list *builds, bool is_likely,
			 struct best_build *best)
{
	bool names_file = false;

	inference->witnesses.count = 0;
	vector_each (frame, &inference->frames)
		names_file |= is_in_file(*frame, path);
	vector_each (frame, &inference->frames)
		if (inference->witnesses.count < MAX_WITNESSES &&
		    (names_file ? is_in_file(*frame, path) : is_unplaced(*frame) && !(*frame)->module))
			vector_push(&inference->witnesses, *frame);
	*best = (struct best_build){ 0 };
	vector_each (build, builds) {
		struct bias_estimate estimate;

		if (!estimate_bias(&inference->resolver->targets, *build, &inference->witnesses, is_likely, &estimate))
			return false;
		best->misplaced_count += estimate.is_misplaced;
		if (estimate.is_found && (!best->build || estimate.score > best->estimate.score))
			*best = (struct best_build){ *build, estimate };
		else if (estimate.is_found && estimate.score == best->estimate.score &&
			 estimate.bias != best->estimate.bias)
			best->is_tied = equal((*build)->entry.name, best->build->entry.name);
	}
	return true;
}

/* A frame that names no file joins the build if it lies within it. */
static void place_frames(struct inference *inference, const char *path, const struct best_build *choice,
			 bool takes_others)
{
	vector_each (each, &inference->frames) {
		struct location *frame = *each;
		uint64_t address = frame->address - choice->estimate.bias;

		if (!is_unplaced(frame) ||
		    !(frame->module ? is_in_file(frame, path) : takes_others && target_spans(choice->build, address)))
			continue;
		frame->module = frame->module ?: must_copy(path);
		frame->kind = USER_LINK_ADDRESS;
		frame->offset = address;
	}
}

static void refuse_frames(struct inference *inference, const char *path, const target_list *builds)
{
	vector_each (frame, &inference->frames) {
		if (!is_unplaced(*frame) || !is_in_file(*frame, path))
			continue;

		struct resolution *resolution = resolution_begin(*frame);

		vector_each (build, builds)
			answers_add_mismatch(&resolution->answers, *build,
					     "the function is elsewhere in its page in this build");
		answers_note(&resolution->answers,
			     "%s is not indexed in the build that ran; `symdb add` it, with its debug file", path);
		resolution_remark(resolution, "%s", resolution->answers.note);
	}
}

static bool place_named_file(struct inference *inference, const char *path)
{
	auto_targets target_list builds = { 0 };
	struct best_build choice;

	if (!scope_find_file(&inference->resolver->scope, path, &builds) ||
	    !choose_build(inference, path, &builds, true, &choice))
		return false;
	if (choice.build && !choice.is_tied)
		place_frames(inference, path, &choice, choice.estimate.score >= SURE_SCORE);
	else if (builds.count && choice.misplaced_count == builds.count)
		refuse_frames(inference, path, &builds);
	/* Any place will do for a file that is not indexed, which is all that its answer says. */
	vector_each (frame, &inference->frames)
		if (!builds.count && is_unplaced(*frame) && is_in_file(*frame, path))
			(*frame)->kind = USER_LINK_ADDRESS;
	return true;
}

static bool is_first_in_file(const frame_list *frames, struct location *const *frame)
{
	for (struct location *const *earlier = frame; earlier-- > frames->items;)
		if (is_in_file(*earlier, (*frame)->module))
			return false;
	return true;
}

bool list_searchable_programs(struct resolver *resolver, target_list *programs)
{
	const target_list *all =
		resolver->scope.is_everything ? scope_linked(&resolver->scope) : &resolver->scope.chosen;

	if (!all)
		return false;
	vector_each (target, all)
		if ((*target)->entry.kind == KIND_BINARY && programs->count <= MAX_SEARCHED_PROGRAMS)
			vector_push(programs, *target);
	programs->count = programs->count > MAX_SEARCHED_PROGRAMS ? 0 : programs->count;
	return true;
}

static bool has_frame_to_search_for(const struct inference *inference, bool is_likely)
{
	vector_each (frame, &inference->frames)
		if (is_unplaced(*frame) && !(*frame)->module && ((*frame)->name || is_likely))
			return true;
	return false;
}

/* Each round places the frames of one more file. */
static bool place_unnamed_files(struct inference *inference)
{
	auto_targets target_list programs = { 0 };
	bool is_likely = !inference->resolver->scope.is_everything;
	struct best_build choice;

	if (has_frame_to_search_for(inference, is_likely) && !list_searchable_programs(inference->resolver, &programs))
		return false;
	for (size_t round = 0;
	     round < min_u64(programs.count, MAX_WITNESSES) && has_frame_to_search_for(inference, is_likely); round++) {
		if (!choose_build(inference, NULL, &programs, is_likely, &choice))
			return false;
		if (!choice.build || choice.is_tied ||
		    choice.estimate.score < (is_likely ? SURE_SCORE : SURE_SCORE_AMONG_ALL))
			break;
		place_frames(inference, choice.build->entry.name, &choice, true);
	}
	return true;
}

static bool place_crash(struct inference *inference)
{
	size_t file_count = 0;

	vector_each (frame, &inference->frames)
		if ((*frame)->module && file_count < MAX_WITNESSES && is_first_in_file(&inference->frames, frame) &&
		    ++file_count && has_unplaced_frame(inference, (*frame)->module) &&
		    !place_named_file(inference, (*frame)->module))
			return false;
	return place_unnamed_files(inference);
}

static bool counts_from_symbol(const struct location *frame)
{
	return frame->kind == USER_SYMBOL && frame->module && !frame->build_id && !strstr(frame->module, ".so");
}

/* Of all programs, the one whose symbols and calls fit the witnesses well and best. Its build may be NULL. */
static bool find_program(struct inference *inference, struct best_build *best)
{
	struct resolver *resolver = inference->resolver;
	const target_list *programs = scope_with_name(&resolver->scope, (*inference->witnesses.items)->name, NULL);

	*best = (struct best_build){ .estimate.score = SURE_SCORE_AGAINST_NAME - 1 };
	if (!programs || programs->count > MAX_SEARCHED_PROGRAMS)
		return programs;
	vector_each (program, programs) {
		struct bias_estimate estimate = { 0 };

		if ((*program)->entry.kind == KIND_BINARY &&
		    !estimate_bias(&resolver->targets, *program, &inference->witnesses, false, &estimate))
			return false;
		if (estimate.is_found && estimate.score > best->estimate.score)
			*best = (struct best_build){ *program, estimate };
	}
	return true;
}

/* glibc names a program as it was started, which may be by a link: `redis-server` for `redis-check-rdb`. */
static bool follow_program_link(struct inference *inference)
{
	frame_list *witnesses = &inference->witnesses;
	auto_targets target_list builds = { 0 };
	struct best_build choice;

	witnesses->count = 0;
	vector_each (frame, &inference->frames)
		if (counts_from_symbol(*frame) && witnesses->count < MAX_WITNESSES &&
		    (!witnesses->count || is_in_file(*frame, (*witnesses->items)->module)))
			vector_push(witnesses, *frame);
	if (witnesses->count < 2)
		return true;

	auto_free char *link = must_copy((*witnesses->items)->module);

	if (!scope_find_file(&inference->resolver->scope, link, &builds))
		return false;
	if (builds.count)
		return true;
	if (!find_program(inference, &choice))
		return false;
	vector_each (frame, &inference->frames)
		if (choice.build && is_in_file(*frame, link)) {
			free((*frame)->module);
			(*frame)->module = must_copy(choice.build->entry.name);
		}
	return true;
}

static void explain_unplaced(struct location *frame)
{
	struct resolution *resolution = resolution_begin(frame);

	resolution->is_return = frame->role == ROLE_RETURN || frame->role == ROLE_PC_OR_RETURN;
	if (frame->has_source || !frame->has_address)
		answers_note(&resolution->answers, "the log gives this frame by its %s",
			     frame->has_source ? "source line" : "name");
	else if (frame->module)
		answers_note(&resolution->answers,
			     "the log does not say where %s was loaded; add the process's maps to it, or gdb's `info "
			     "sharedlibrary`",
			     frame->module);
	else
		answers_note(&resolution->answers, "the log does not say which file this address is in; add the "
						   "process's maps to it, or name the file with -e");
}

static void infer_crash(struct inference *inference)
{
	bool is_needed = false;

	if (!follow_program_link(inference))
		vector_each (frame, &inference->witnesses)
			resolution_fail(resolution_begin(*frame));
	vector_each (frame, &inference->frames)
		is_needed |= is_unplaced(*frame);
	if (is_needed && !place_crash(inference))
		vector_each (frame, &inference->frames)
			if (is_unplaced(*frame))
				resolution_fail(resolution_begin(*frame));
	inference->frames.count = 0;
}

void infer_program_places(struct resolver *resolver, const log_lines *lines)
{
	struct inference inference = { resolver };
	bool has_unplaced = false;

	vector_each (line, lines)
		vector_each (frame, &line->locations) {
			if (!is_in_user_space(frame))
				continue;
			if (inference.frames.count && (*inference.frames.items)->crash != frame->crash)
				infer_crash(&inference);
			if (frame->has_address)
				vector_push(&inference.frames, frame);
			has_unplaced |= needs_placing(frame);
		}
	infer_crash(&inference);
	if (has_unplaced)
		vector_each (line, lines)
			vector_each (frame, &line->locations)
				if (needs_placing(frame))
					explain_unplaced(frame);
	vector_free(&inference.frames);
	vector_free(&inference.witnesses);
}
