#include "query/trial/user_trial.h"

#include "query/lib/unwind_rules.h"
#include "query/trial/name_claim.h"
#include "query/trial/place_user.h"

#define NO_CALL "a return address in this crash follows no call in this build"
/* A handler may start its trace at the place that was interrupted. This many calls outweigh that one frame. */
#define CALLS_OVER_FIRST_FRAME 3
#define X86_FUNCTION_ALIGNMENT 16
/* Names do not decide between builds, because a stripped one has fewer to agree with. */
#define DECIDING_EVIDENCE (EVIDENCE_VERSION | EVIDENCE_CALLS | EVIDENCE_CODE)

static void add_candidates(struct crash_file *file, const target_list *builds, unsigned evidence,
			   const char *contradiction)
{
	vector_each (build, builds)
		vector_push(&file->candidates, (struct candidate_build){ *build, evidence, contradiction });
}

static bool find_candidate_builds(struct scope *scope, struct crash_file *file)
{
	const struct location *first = file->first;
	auto_targets target_list builds = { 0 };

	if (first->build_id && !scope_find_build(scope, first->build_id, first->module, &builds))
		return false;
	add_candidates(file, &builds, EVIDENCE_BUILD_ID, NULL);
	if (builds.count)
		return true;
	if (!scope_find_file(scope, first->module, &builds))
		return false;
	add_candidates(file, &builds, 0, first->build_id ? "this build has another build ID" : NULL);
	return true;
}

void trial_add_frame(struct user_trial *trial, struct location *location)
{
	size_t number = 0;

	for (; number < trial->files.count; number++) {
		const struct location *known = trial->files.items[number].first;

		if (equal(or_empty(known->module), or_empty(location->module)) &&
		    equal(or_empty(known->build_id), or_empty(location->build_id)))
			break;
	}
	if (number == trial->files.count) {
		struct crash_file file = { location };

		if (location->module && !find_candidate_builds(&trial->resolver->scope, &file))
			file.error = must_copy(error_message());
		vector_push(&trial->files, file);
	}
	vector_push(&trial->frames, (struct crash_frame){ location, number,
							  must_allocate(trial->files.items[number].candidates.count,
									sizeof(struct frame_code)) });
}

void trial_deinit(struct user_trial *trial)
{
	vector_each (file, &trial->files) {
		vector_free(&file->candidates);
		free(file->error);
	}
	vector_each (frame, &trial->frames)
		free(frame->codes);
	vector_free(&trial->files);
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

/* A build ID is proof, so nothing else counts against it. Returns false on an error. */
static bool add_verdict(struct candidate_build *candidate, enum verdict verdict, enum evidence kind,
			const char *contradiction)
{
	if (verdict == VERDICT_FITS)
		candidate->evidence |= kind;
	if (verdict == VERDICT_CONTRADICTS && !candidate->contradiction && !(candidate->evidence & EVIDENCE_BUILD_ID))
		candidate->contradiction = contradiction;
	return verdict != VERDICT_ERROR;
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
 * A coroutine's outermost return address may be any function's start, which a stripped file does not name. Nor has it
 * names or rules for ARM's signal trampolines.
 */
static bool may_be_landing(const struct user_trial *trial, const struct crash_frame *frame, const struct answer *answer,
			   const struct frame_code *code)
{
	bool is_outermost = frame == vector_last(&trial->frames) || !inner_frame(trial, frame + 1);
	bool is_x86 = equal(answer->target->entry.arch, architectures[ARCH_X86_64].name);
	struct unwind_rule rule;

	if (code->symbol)
		return is_outermost && code->starts_function && inner_frame(trial, frame);
	if (equal(answer->target->entry.arch, architectures[ARCH_ARM].name) &&
	    index_unwind_rule(answer->target->index, shown_address(answer), &rule) != SYMQ_FOUND)
		return true;
	return is_outermost &&
	       (!is_x86 || frame->location->is_moved_back || shown_address(answer) % X86_FUNCTION_ALIGNMENT == 0);
}

static void weigh_call(const struct user_trial *trial, const struct crash_frame *frame, size_t number,
		       const struct answer *answer)
{
	struct candidate_build *candidate = &trial->files.items[frame->file].candidates.items[number];
	const struct location *location = frame->location;
	const struct crash_frame *inner = inner_frame(trial, frame);
	const struct frame_code *code = &frame->codes[number];
	bool is_said_to_return = location->role == ROLE_RETURN || location->is_moved_back;
	bool may_be_interrupted =
		inner && (inner->file == frame->file ? inner->codes[number].is_signal_return ||
							       has_user_role(inner->location->name, INTERRUPTS_CALLER)
						     : !inner->is_ordinary);

	if ((!is_said_to_return && location->role != ROLE_PC_OR_RETURN) || repeats_inner_frame(inner, frame))
		return;
	candidate->calls += code->call == VERDICT_FITS;
	if (code->call != VERDICT_CONTRADICTS || code->is_signal_return || location->may_be_cut ||
	    has_user_role(code->symbol, IS_RETURNED_TO))
		return;
	if (may_be_interrupted && inner->file == frame->file)
		return;
	if (!is_said_to_return || may_be_interrupted || location->is_unreliable)
		candidate->non_calls++;
	else if (may_be_landing(trial, frame, answer, code))
		candidate->has_excused_frame = true;
	else if (!inner)
		candidate->has_excused_frame = candidate->starts_without_call = true;
	else
		add_verdict(candidate, VERDICT_CONTRADICTS, EVIDENCE_CALLS, NO_CALL);
}

static bool weigh_frame(struct user_trial *trial, struct crash_frame *frame, size_t number, struct answers *answers)
{
	struct candidate_build *candidate = &trial->files.items[frame->file].candidates.items[number];
	struct targets *targets = &trial->resolver->targets;
	const struct location *location = frame->location;
	struct frame_code *code = &frame->codes[number];

	if (!add_verdict(candidate, check_version(targets, candidate->build, location->version), EVIDENCE_VERSION,
			 "the log names another version of its package"))
		return false;
	if (location->resolution || (candidate->contradiction && location->build_id))
		return true;
	if (!place_in_build(targets, candidate->build, location, location->role != ROLE_PC, answers))
		return false;

	const struct answer *answer = answers->list.items;

	if (!answers->list.count)
		return true;
	if (answer->mismatch)
		return add_verdict(candidate, location->may_be_cut ? VERDICT_UNKNOWN : VERDICT_CONTRADICTS, 0,
				   "another frame of this crash does not fit this build");
	if (!read_frame_code(answer, location->is_moved_back, code))
		return false;
	frame->is_ordinary |=
		(code->call == VERDICT_FITS || (location->role == ROLE_PC && code->call != VERDICT_UNKNOWN)) &&
		!code->is_signal_return && !has_user_role(answer->location.symbol, INTERRUPTS_CALLER);

	enum verdict name = check_name(location, answer);
	bool is_after_call = code->call == VERDICT_FITS && (location->role != ROLE_PC || location->is_moved_back);

	if (name == VERDICT_FITS || is_after_call || code->is_signal_return)
		candidate->checked_up_to = max_u64(candidate->checked_up_to, shown_address(answer));
	if (!add_verdict(candidate, check_code(location->code, answer), EVIDENCE_CODE,
			 "the log's Code: bytes are not this build's") ||
	    !add_verdict(candidate, name, EVIDENCE_NAMES, "the log names another function than this build has there"))
		return false;
	weigh_call(trial, frame, number, answer);
	return true;
}

static void settle_evidence(struct candidate_build *candidate)
{
	bool is_vouched_for = candidate->evidence & WHOLE_FILE_EVIDENCE;

	if (candidate->starts_without_call && !is_vouched_for && candidate->calls < CALLS_OVER_FIRST_FRAME)
		add_verdict(candidate, VERDICT_CONTRADICTS, EVIDENCE_CALLS, NO_CALL);
	/* An excused frame may also be the only sign of a wrong build, so calls prove nothing then. */
	if (candidate->has_excused_frame && !is_vouched_for)
		candidate->evidence &= EVIDENCE_NAMES;
	else if (candidate->calls > candidate->non_calls)
		candidate->evidence |= EVIDENCE_CALLS;
}

static void drop_weaker_builds(struct crash_file *file)
{
	unsigned best = 0;

	vector_each (candidate, &file->candidates)
		if (!candidate->contradiction && (candidate->evidence & best) == best)
			best = candidate->evidence & DECIDING_EVIDENCE;
	vector_each (candidate, &file->candidates)
		if (!candidate->contradiction && (candidate->evidence & DECIDING_EVIDENCE) != best &&
		    !(candidate->evidence & DECIDING_EVIDENCE & ~best))
			candidate->contradiction = "another build fits better";
}

void trial_weigh(struct user_trial *trial)
{
	auto_answers struct answers answers = { 0 };

	vector_each (frame, &trial->frames) {
		struct crash_file *file = &trial->files.items[frame->file];

		for (size_t number = 0; !file->error && number < file->candidates.count; number++)
			if (!weigh_frame(trial, frame, number, &answers))
				file->error = must_copy(error_message());
	}
	vector_each (file, &trial->files) {
		vector_each (candidate, &file->candidates)
			settle_evidence(candidate);
		drop_weaker_builds(file);
	}
}
