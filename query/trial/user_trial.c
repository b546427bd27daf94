#include "query/trial/user_trial.h"

#include "common/arch.h"
#include "query/crash/resolution.h"
#include "query/parse/words.h"
#include "query/trial/name_claim.h"
#include "query/trial/place_user.h"

void trial_deinit(struct user_trial *trial)
{
	space_destroy(trial->space);
	vector_each (frame, &trial->frames)
		free(frame->sites);
	vector_free(&trial->frames);
}

const struct crash_frame *inner_frame(const struct user_trial *trial, const struct crash_frame *frame)
{
	return frame > trial->frames.items && is_same_stack(frame->location, frame[-1].location) ? frame - 1 : NULL;
}

/* Tools that know the source list each inlined function as a frame at the same address. */
static bool repeats_inner_frame(const struct crash_frame *inner, const struct crash_frame *frame)
{
	return inner && inner->file == frame->file && frame->location->kind != USER_SYMBOL &&
	       inner->location->kind == frame->location->kind && inner->location->offset == frame->location->offset;
}

static enum verdict check_version(struct targets *targets, const struct target *build, const char *version)
{
	bool has_it;

	if (!version || !*build->entry.version)
		return VERDICT_UNKNOWN;
	if (!target_has_version(targets, build, version, &has_it))
		return VERDICT_ERROR;
	return has_it ? VERDICT_FITS : VERDICT_CONTRADICTS;
}

static enum verdict check_name(const struct location *location, const struct answer *answer)
{
	/* A symbol's name has placed the frame, and its address in the page has agreed. */
	if (location->kind == USER_SYMBOL)
		return location->has_address && is_same_in_page(location->address, shown_address(answer))
			       ? VERDICT_FITS
			       : VERDICT_UNKNOWN;
	return location->name && !location->may_be_cut ? check_name_claim(answer, location->name) : VERDICT_UNKNOWN;
}

static enum verdict check_code(const struct faulting_code *code, const struct answer *answer)
{
	return code ? check_code_bytes(answer->target->index, shown_address(answer) - code->fault, code->bytes,
				       code->size)
		    : VERDICT_UNKNOWN;
}

/*
 * A coroutine's outermost return address may be any function's start. A stripped file has neither names nor rules for
 * ARM's signal trampolines.
 */
static bool may_be_landing(const struct user_trial *trial, const struct crash_frame *frame, const struct answer *answer)
{
	bool is_outermost = frame == vector_last(&trial->frames) || !inner_frame(trial, frame + 1);

	if (answer->location.symbol)
		return is_outermost && inner_frame(trial, frame);
	return is_outermost || equal(answer->target->entry.arch, architectures[ARCH_ARM].name);
}

static void weigh_call(const struct user_trial *trial, const struct crash_frame *frame, size_t number,
		       const struct answer *answer)
{
	struct candidate *candidate = &frame->file->candidates.items[number];
	const struct location *location = frame->location;
	const struct crash_frame *inner = inner_frame(trial, frame);
	enum return_site site = frame->sites[number];
	bool is_said_to_return = location->role == ROLE_RETURN || location->is_moved_back;
	bool may_be_interrupted =
		inner && (inner->file == frame->file ? inner->sites[number] == RETURN_TO_TRAMPOLINE ||
							       has_user_role(inner->location->name, INTERRUPTS_CALLER)
						     : !inner->is_ordinary);

	if ((!is_said_to_return && location->role != ROLE_PC_OR_RETURN) || repeats_inner_frame(inner, frame))
		return;
	candidate->tally.calls += site == RETURN_AFTER_CALL;
	if (site < RETURN_TO_FUNCTION_START || location->may_be_cut ||
	    (may_be_interrupted && inner->file == frame->file))
		return;
	if (!is_said_to_return || may_be_interrupted || location->is_unreliable)
		candidate->tally.non_calls++;
	else if (site == RETURN_TO_FUNCTION_START && may_be_landing(trial, frame, answer))
		candidate->tally.has_possible_landing = true;
	else if (!inner)
		candidate->tally.has_possible_landing = candidate->tally.starts_without_call = true;
	else
		add_finding(candidate, VERDICT_CONTRADICTS, EVIDENCE_CALLS, NO_CALL);
}

static bool weigh_frame(struct user_trial *trial, struct crash_frame *frame, size_t number, struct answers *answers)
{
	struct candidate *candidate = &frame->file->candidates.items[number];
	struct targets *targets = trial->space->scope->targets;
	const struct location *location = frame->location;

	if (!add_finding(candidate, check_version(targets, candidate->build, location->version), EVIDENCE_VERSION,
			 "the log names another version of its package"))
		return false;
	if (location->resolution || needs_placing(location) || (candidate->contradiction && location->build_id))
		return true;
	if (!place_in_build(targets, candidate->build, location, location->role != ROLE_PC, answers))
		return false;

	const struct answer *answer = answers->list.items;

	if (!answers->list.count)
		return true;
	if (answer->mismatch)
		return add_finding(candidate, location->may_be_cut ? VERDICT_UNKNOWN : VERDICT_CONTRADICTS, 0,
				   "another frame of this crash does not fit this build");

	enum return_site site = frame->sites[number] = judge_answer(answer, location->is_moved_back);

	if (site == RETURN_ERROR)
		return false;
	frame->is_ordinary |=
		(site == RETURN_AFTER_CALL || (location->role == ROLE_PC && site > RETURN_TO_TRAMPOLINE)) &&
		!has_user_role(answer->location.symbol, INTERRUPTS_CALLER);

	enum verdict name = check_name(location, answer);
	bool is_after_call = site == RETURN_AFTER_CALL && (location->role != ROLE_PC || location->is_moved_back);

	if (name == VERDICT_FITS || is_after_call || site == RETURN_TO_TRAMPOLINE)
		candidate->tally.checked_up_to = max_u64(candidate->tally.checked_up_to, shown_address(answer));
	if (!add_finding(candidate, check_code(location->code, answer), EVIDENCE_CODE,
			 "the log's Code: bytes are not this build's") ||
	    !add_finding(candidate, name, EVIDENCE_NAMES, "the log names another function than this build has there"))
		return false;
	weigh_call(trial, frame, number, answer);
	return true;
}

/* Debian's folders of libraries name their architecture. NULL if no frame is in one. */
static const char *architecture_of_paths(const struct user_trial *trial)
{
	vector_each (frame, &trial->frames) {
		const char *triplet = after(or_empty(frame->location->module), "/lib/");

		array_each (architecture, architectures) {
			const char *rest = triplet;

			if (rest &&
			    scan_literal(&rest,
					 architecture->id == ARCH_PPC64LE ? "powerpc64le" : architecture->name) &&
			    starts_with(rest, "-linux-"))
				return architecture->name;
		}
	}
	return NULL;
}

/* All of a file's frames share an error, since none of them can be judged without the others. */
static void fail_file(struct user_trial *trial, struct image *file)
{
	vector_each (frame, &trial->frames)
		if (frame->file == file && !frame->location->resolution)
			resolution_fail(resolution_begin(frame->location));
	if (file)
		file->candidates.count = 0;
}

void trial_begin(struct user_trial *trial, struct scope *scope)
{
	if (!(trial->space = space_create(scope)))
		out_of_memory();
	trial->space->arch = architecture_of_paths(trial);
}

void trial_weigh(struct user_trial *trial)
{
	auto_answers struct answers answers = { 0 };

	vector_each (frame, &trial->frames)
		frame->file = space_image_of(trial->space, IMAGE_FILE, or_empty(frame->location->module),
					     frame->location->build_id);
	fail_file(trial, NULL);
	vector_each (frame, &trial->frames) {
		frame->sites = must_allocate(frame->file ? frame->file->candidates.count : 0, sizeof(*frame->sites));
		for (size_t number = 0; frame->file && number < frame->file->candidates.count; number++)
			if (!weigh_frame(trial, frame, number, &answers))
				fail_file(trial, frame->file);
	}
	vector_each (file, &trial->space->images) {
		vector_each (candidate, &(*file)->candidates)
			apply_user_policy(candidate);
		keep_best(&(*file)->candidates);

		const struct candidate *best = first_survivor(&(*file)->candidates);

		if (!trial->space->arch && best && best->evidence)
			trial->space->arch = best->build->entry.arch;
	}
}
