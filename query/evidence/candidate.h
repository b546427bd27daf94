/*
 * The builds that an object of a log, a dump or a /proc copy may be, with what speaks for and against each. Whoever
 * reads the crash reports findings; the rules that decide are here. See docs/evidence.md.
 */
#pragma once

#include "query/lib/witness.h"
#include "query/scope/scope.h"

#define OTHER_BUILD_ID "this build has another build ID"
#define LOG_OF_OTHER_BUILD "the log is from another build"
#define NO_CALL "a return address in this crash follows no call in this build"

/* What ties a build to a log or a dump. Without any, only a name does. */
enum evidence {
	EVIDENCE_BUILD_ID = 1 << 0,
	EVIDENCE_VERSION = 1 << 1,
	EVIDENCE_SIZES = 1 << 2,
	EVIDENCE_NAMES = 1 << 3,
	EVIDENCE_CALLS = 1 << 4,
	EVIDENCE_CODE = 1 << 5,
};

/* The kinds that speak for all of a file, and not only for the places that frames have. */
#define WHOLE_FILE_EVIDENCE (EVIDENCE_BUILD_ID | EVIDENCE_VERSION | EVIDENCE_CODE)

/* How a crash's frames have fitted one build so far. */
struct tally {
	uint64_t sized_fits, sizeless_fits, misfits;
	uint64_t module_fits, module_misfits; /* of a kernel, in its modules */
	uint64_t calls, non_calls;            /* return addresses that do and do not follow a call */
	uint64_t checked_up_to;               /* the highest link address at which a frame has agreed */
	uint64_t first_misfit;                /* the hash of a function's name */
	bool has_other_misfit;                /* in another function */
	bool starts_without_call;             /* a stack's first frame should follow a call, and does not */
	bool has_possible_landing;            /* a frame follows no call, but may be a fault's or a coroutine's */
};

struct candidate {
	struct target *build;
	unsigned evidence;
	const char *contradiction; /* the first; NULL while the build may be the one that ran */
	struct tally tally;
};
typedef VECTOR(struct candidate) candidate_list;

/* find.c */

/* What is known of an object before any build is tried. */
struct description {
	enum object_kind kind;
	const char *name;            /* a path, a module's name, or a kernel's release: empty for any, NULL for none */
	const char *build_id, *arch; /* NULL if unknown */
};

/*
 * Appends the build with that ID. Where there is none, appends those of that name and architecture, which an ID then
 * refutes: the ones that the user has chosen, or else the database's. Modules are those of `kernels`.
 */
bool find_builds(struct scope *scope, struct scope *kernels, struct description object, candidate_list *candidates);

/* weigh.c */

static inline void refute(struct candidate *candidate, const char *contradiction)
{
	candidate->contradiction = candidate->contradiction ?: contradiction;
}

/* Adds evidence of that kind, or refutes a build that no build ID has proven. False if the verdict is an error. */
bool add_finding(struct candidate *candidate, enum verdict verdict, enum evidence kind, const char *contradiction);
void count_misfit(struct tally *tally, const char *function);

/* Each policy turns a tally into evidence, or into a contradiction. A kernel's is also for its modules. */
void apply_kernel_policy(struct candidate *candidate);
void apply_user_policy(struct candidate *candidate);
/* Refutes the candidates that another fits better than. */
void keep_best(candidate_list *candidates);

/* The first that nothing has refuted; NULL if there is none. */
struct candidate *first_survivor(const candidate_list *candidates);
