#include "common/hash.h"
#include "query/evidence/candidate.h"

/* A serial line garbles far fewer frames than this. */
#define FRAMES_PER_MISFIT 10
/* Interrupts and patched code leave some frames that follow no call, but not this many and the most of them. */
#define MIN_NON_CALLS 3
/* A handler may start its trace at the place that was interrupted. This many calls outweigh that one frame. */
#define CALLS_OVER_FIRST_FRAME 3
/* Names do not decide between builds, because a stripped one has fewer to agree with. */
#define DECIDING_EVIDENCE (EVIDENCE_VERSION | EVIDENCE_CALLS | EVIDENCE_CODE)

bool add_finding(struct candidate *candidate, enum verdict verdict, enum evidence kind, const char *contradiction)
{
	if (verdict == VERDICT_FITS)
		candidate->evidence |= kind;
	if (verdict == VERDICT_CONTRADICTS && !(candidate->evidence & EVIDENCE_BUILD_ID))
		refute(candidate, contradiction);
	return verdict != VERDICT_ERROR;
}

void count_misfit(struct tally *tally, const char *function)
{
	if (!tally->misfits++)
		tally->first_misfit = hash_string(function);
	tally->has_other_misfit |= tally->first_misfit != hash_string(function);
}

static void weigh_calls(struct candidate *candidate)
{
	candidate->evidence &= ~(unsigned)EVIDENCE_CALLS;
	candidate->evidence |= candidate->tally.calls > candidate->tally.non_calls ? EVIDENCE_CALLS : 0;
}

void apply_kernel_policy(struct candidate *candidate)
{
	const struct tally *tally = &candidate->tally;
	uint64_t frames = tally->sized_fits + tally->sizeless_fits + tally->misfits;

	candidate->evidence |= tally->sized_fits ? EVIDENCE_SIZES : 0;
	weigh_calls(candidate);
	/* One function that does not fit may be a line that was garbled on its way. */
	if ((tally->has_other_misfit && tally->misfits * FRAMES_PER_MISFIT >= frames) ||
	    (!tally->sized_fits && tally->non_calls >= MIN_NON_CALLS && tally->non_calls > tally->calls))
		refute(candidate, LOG_OF_OTHER_BUILD);
}

void apply_user_policy(struct candidate *candidate)
{
	const struct tally *tally = &candidate->tally;

	weigh_calls(candidate);
	if (candidate->evidence & WHOLE_FILE_EVIDENCE)
		return;
	if (tally->starts_without_call && tally->calls < CALLS_OVER_FIRST_FRAME)
		refute(candidate, NO_CALL);
	/* That frame may also be the only sign of a wrong build, so calls prove nothing then. */
	if (tally->has_possible_landing)
		candidate->evidence &= ~(unsigned)EVIDENCE_CALLS;
}

/* Negative if `a` is the better. vmlinux's frames decide, then its modules', and calls only where sizes cannot. */
static int compare_kernels(const struct candidate *a, const struct candidate *b)
{
	ORDER_BY(a->tally.misfits, b->tally.misfits);
	ORDER_BY(a->tally.module_misfits, b->tally.module_misfits);
	ORDER_BY(a->tally.sized_fits ? 0 : a->tally.non_calls, b->tally.sized_fits ? 0 : b->tally.non_calls);
	ORDER_BY(is_names_only(a->build), is_names_only(b->build));
	return 0;
}

static bool fits_better(const struct candidate *a, const struct candidate *b)
{
	if (a->build->entry.kind == KIND_KERNEL)
		return compare_kernels(a, b) < 0;
	return a->evidence & ~b->evidence & DECIDING_EVIDENCE && !(b->evidence & ~a->evidence & DECIDING_EVIDENCE);
}

void keep_best(candidate_list *candidates)
{
	const struct candidate *best = first_survivor(candidates);

	vector_each (candidate, candidates)
		if (!candidate->contradiction && fits_better(candidate, best))
			best = candidate;
	vector_each (candidate, candidates)
		if (!candidate->contradiction && fits_better(best, candidate))
			refute(candidate, "another build fits better");
}

struct candidate *first_survivor(const candidate_list *candidates)
{
	vector_each (candidate, candidates)
		if (!candidate->contradiction)
			return candidate;
	return NULL;
}
