/* The answers to the frames of a crash in user space, from the builds that its trial has left. */
#include "query/infer/infer.h"
#include "query/locate/locate.h"
#include "query/trial/place_user.h"
#include "query/trial/user_trial.h"

static bool is_signal_return(const struct crash_frame *frame)
{
	for (size_t number = 0; frame->file && number < frame->file->candidates.count; number++)
		if (!frame->file->candidates.items[number].contradiction &&
		    frame->sites[number] == RETURN_TO_TRAMPOLINE)
			return true;
	return has_user_role(frame->location->name, RETURNS_FROM_SIGNAL);
}

/* If a frame follows no call and its build was still accepted, the frame was interrupted there and is no return. */
static bool is_exact_place(const struct user_trial *trial, const struct crash_frame *frame, enum return_site site)
{
	const struct crash_frame *inner = inner_frame(trial, frame);

	return frame->location->role == ROLE_PC || follows_no_call(site) || is_signal_return(frame) ||
	       (inner && is_signal_return(inner));
}

static bool answer_in_candidate(const struct user_trial *trial, struct crash_frame *frame, size_t number,
				struct answers *own)
{
	const struct candidate *candidate = &frame->file->candidates.items[number];
	const struct location *location = frame->location;
	struct answers *answers = &location->resolution->answers;
	enum return_site site = candidate->contradiction ? RETURN_UNCHECKED : frame->sites[number];
	bool is_exact = is_exact_place(trial, frame, site);

	if (location->may_be_cut && location->role != ROLE_PC && follows_no_call(site)) {
		answers_note(answers, CUT_NOTE);
		return true;
	}
	answers_clear(own);
	if (!(candidate->contradiction && location->build_id) &&
	    !place_in_build(trial->space->scope->targets, candidate->build, location, !is_exact, own))
		return false;
	if (candidate->contradiction && !(own->list.count && own->list.items->mismatch)) {
		answers_add_mismatch(answers, candidate->build, candidate->contradiction);
		return true;
	}
	frame->is_exact |= is_exact;
	vector_each (answer, &own->list) {
		answer->evidence = answer->mismatch ? 0 : (uint8_t)candidate->evidence;
		vector_push(&answers->list, *answer);
		/* An update moves the code after a change, and leaves the code before it where it was. */
		if (answer->evidence && !(answer->evidence & WHOLE_FILE_EVIDENCE) &&
		    shown_address(answer) > candidate->tally.checked_up_to)
			location->resolution->is_beyond_checked_code = true;
	}
	return true;
}

static void explain_frame(struct targets *targets, const struct image *file, const struct location *location)
{
	struct answers *answers = &location->resolution->answers;
	/* The hint about nameless debug files does not apply where a build ID would have found one. */
	const char *hint = file->candidates.count || location->build_id ? NULL : unnamed_objects_hint(targets);

	if (!first_survivor(&file->candidates) || (answers->list.count && answers->list.items->mismatch))
		answers_note(answers, "%s%s%s%s%s is not indexed%s; `symdb add` it%s", location->module,
			     location->version ? " " : "", or_empty(location->version),
			     location->build_id ? " with build ID " : "", or_empty(location->build_id),
			     answers->list.count ? " in the build that ran" : "", hint ?: ", with its debug file");
	else if (!answers->list.count)
		answers_note(answers, "no indexed build of %s has that place", location->module);
	if (answers->note)
		resolution_remark(location->resolution, "%s", answers->note);
	else if (location->resolution->is_beyond_checked_code)
		answers_note(answers,
			     "the frames that vouch for this build lie earlier in the file; another version may "
			     "have other code here");
	if (answers->list.count > 1 && !answers->list.items->mismatch &&
	    answers->list.items->target != vector_last(&answers->list)->target)
		resolution_remark(location->resolution,
				  "several indexed builds of %s fit this log, and each answers; -e NAME=VERSION or -e "
				  "BUILD_ID picks one",
				  location->module);
}

static void explain_unplaced(const struct location *frame, struct answers *answers)
{
	if (frame->has_source || !frame->has_address)
		answers_note(answers, "the log gives this frame by its %s", frame->has_source ? "source line" : "name");
	else if (frame->module)
		answers_note(answers,
			     "the log does not say where %s was loaded; add the process's maps to it, or gdb's `info "
			     "sharedlibrary`",
			     frame->module);
	else
		answers_note(answers, "the log does not say which file this address is in; add the process's maps to "
				      "it, or name the file with -e");
}

/* A refuted build is a mismatch only where none fits, and if it is of the crash's architecture. */
static bool is_worth_telling(const struct user_trial *trial, const struct image *file,
			     const struct candidate *candidate)
{
	return !candidate->contradiction ||
	       (image_is_refused(file) &&
		(!trial->space->arch || equal(candidate->build->entry.arch, trial->space->arch)));
}

static void resolve_frame(const struct user_trial *trial, struct crash_frame *frame)
{
	const struct image *file = frame->file;
	struct location *location = frame->location;
	struct resolution *resolution = resolution_begin(location);
	auto_answers struct answers own = { 0 };

	resolution->is_return = location->role != ROLE_PC;
	if (!location->module || location->kind == USER_ADDRESS) {
		explain_unplaced(location, &resolution->answers);
		return;
	}
	if (location->kind == USER_FROM_MAPPING && location->offset >= location->size) {
		answers_note(&resolution->answers, "the address lies outside the mapping of %s that the kernel names",
			     location->module);
		return;
	}

	bool is_intact = true;

	frame->is_exact = is_exact_place(trial, frame, RETURN_UNCHECKED);
	for (size_t number = 0; is_intact && number < file->candidates.count; number++)
		if (is_worth_telling(trial, file, &file->candidates.items[number]))
			is_intact = answer_in_candidate(trial, frame, number, &own);
	resolution->is_return = !frame->is_exact;
	drop_needless_mismatches(&resolution->answers);
	if (is_intact)
		explain_frame(trial->space->scope->targets, file, location);
	else
		resolution_fail(resolution);
}

void locate_user_crash(struct resolver *resolver, const log_lines *window, struct log_line *line, uint64_t crash)
{
	CLEANUP(trial_deinit) struct user_trial trial = { 0 };
	bool has_ended = false;

	for (; !has_ended && line <= vector_last(window); line++)
		vector_each (location, &line->locations) {
			has_ended |= trial.frames.count && location->crash != crash;
			if (location->crash == crash && is_in_user_space(location))
				vector_push(&trial.frames, (struct crash_frame){ location });
		}
	trial_begin(&trial, &resolver->scope);
	infer_program_places(&trial);
	trial_weigh(&trial);
	vector_each (frame, &trial.frames)
		if (!frame->location->resolution)
			resolve_frame(&trial, frame);
}
