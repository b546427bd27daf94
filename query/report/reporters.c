#include "query/report/reporters.h"

#include "common/hash.h"
#include "query/lib/cold/types.h"
#include "query/lib/cold/variables.h"
#include "query/lib/lookup.h"
#include "query/report/machinery.h"
#include "query/report/nameless.h"

/* A function with so many callers, or so many calls, serves all alike. */
#define MANY_CALLERS 4
#define MANY_CALLS 8
/* Then its caller may also call this many others, as one may call both die() and usage(). */
#define MAX_RIVALS 2
#define FIRST_REVISION_WITH_FATAL_CALLS 3

/* Without the suffix of a clone or of a cold part. */
static uint64_t identity_of_name(const char *name)
{
	return hash_bytes(name, strcspn(name, "."), 0);
}

static uint64_t identity_of(const struct source_frame *frame)
{
	return frame->raw_name ? identity_of_name(frame->raw_name) : frame->start;
}

/* The innermost function at the key, or else the outermost. Its name is NULL if it has none. */
static uint64_t identity_at(const struct symq_index *index, uint64_t key, bool is_innermost, const char **name)
{
	struct symq_location location;
	struct symq_frame frame;
	uint64_t start = key;

	*name = lookup_key(index, key, &location) == SYMQ_FOUND ? location.symbol : NULL;
	while (location_has_frames(&location) && symq_next_frame(index, &location, &frame) == SYMQ_FOUND) {
		*name = frame.function ?: *name;
		if (is_innermost)
			break;
	}
	if (*name)
		return identity_of_name(*name);
	find_nameless_function(index, key, &start);
	return start;
}

/* A static program has abort() and its like too. */
static bool is_own(const char *name)
{
	return !has_user_role(name, STOPS_PROGRAM | WRITES_REPORT | REPORTS_CALLER | IN_C_LIBRARY) &&
	       !starts_with(or_empty(name), "_ZSt");
}

static void list_fatal_calls(const struct symq_index *index, struct fatal_calls *calls)
{
	struct function_info callee;
	struct function_info caller;
	struct scope_info scope;
	struct fact_info fact;
	const char *name;

	calls->index = index;
	calls->list.count = 0;
	for (uint32_t number = 1; number <= index_fact_count(index) && index_fact(index, number, &fact); number++) {
		uint64_t identity = fact.kind == FACT_FATAL_CALL ? identity_at(index, fact.target, false, &name) : 0;

		if (identity && is_own(name))
			vector_push(&calls->list,
				    (struct fatal_call){ identity, identity_at(index, fact.key, true, &name) });
	}
	/* An inlined call leaves only a scope. */
	for (uint32_t number = 1; number <= index_scope_count(index) && index_scope(index, number, &scope); number++)
		if (scope.caller && index_function(index, scope.function, &callee) && callee.never_returns &&
		    is_own(callee.name) && index_scope(index, scope.caller, &scope) &&
		    index_function(index, scope.function, &caller))
			vector_push(&calls->list, (struct fatal_call){ identity_of_name(callee.name),
								       identity_of_name(caller.name) });
}

/* Saves the listing for most stacks. */
static bool is_target_of_fatal_call(const struct source_frame *frame)
{
	struct fact_info fact;
	const char *name;

	for (uint32_t number = 1; number <= index_fact_count(frame->index) && index_fact(frame->index, number, &fact);
	     number++)
		if (fact.kind == FACT_FATAL_CALL &&
		    (fact.target == frame->start ||
		     (frame->is_cold_part &&
		      identity_at(frame->index, fact.target, false, &name) == identity_of(frame))))
			return true;
	return false;
}

/* Distinct values, of which no more are kept than any rule here counts. */
struct few {
	uint64_t values[MANY_CALLERS];
	size_t count;
};

static void add_to_few(struct few *few, uint64_t value)
{
	for (size_t i = 0; i < few->count; i++)
		if (few->values[i] == value)
			return;
	if (few->count < ARRAY_COUNT(few->values))
		few->values[few->count++] = value;
}

/* Up to MANY_CALLERS. */
static size_t count_callers(const struct fatal_calls *calls, uint64_t callee)
{
	struct few callers = { 0 };
	size_t call_count = 0;

	vector_each (call, &calls->list)
		if (call->callee == callee && call->caller != callee) {
			add_to_few(&callers, call->caller);
			call_count++;
		}
	return call_count >= MANY_CALLS ? MANY_CALLERS : callers.count;
}

/* The other functions that never return, that the caller calls, and that have at least so many callers. */
static size_t count_rivals(const struct fatal_calls *calls, struct fatal_call own, size_t least_callers)
{
	struct few rivals = { 0 };

	vector_each (call, &calls->list)
		if (call->caller == own.caller && call->callee != own.callee && rivals.count < MANY_CALLERS &&
		    count_callers(calls, call->callee) >= least_callers)
			add_to_few(&rivals, call->callee);
	return rivals.count;
}

/* Where the index cannot tell. These only ever make a signature longer. */
static bool seems_to_report(const struct source_frame *frame, bool is_surveyed)
{
	static const char *const words[] = { "fatal", "panic",     "assert", "abort", "fail",
					     "bail",  "terminate", "_die",   "die_" };
	const char *name = or_empty(frame->function);

	array_each (word, words)
		if (strcasestr(name, *word))
			return true;
	return equal(name, "die") || (!is_surveyed && (frame->is_declared_fatal || frame->ends_with_this_call));
}

static bool is_string(const struct symq_index *index, uint32_t number)
{
	struct type type;
	struct type inner;

	return number && type_by_number(index, number, &type) && underlying_type(&type, &inner) && is_pointer(&inner) &&
	       target_of(&inner, &type) && underlying_type(&type, &inner) &&
	       (equal(or_empty(inner.name), "char") || strstr(or_empty(inner.name), "basic_string<"));
}

bool may_be_logger(const struct source_frame *frame, bool if_unknown)
{
	static const char *const words[] = { "~", "log", "err", "report", "message", "msg", "check", "verify" };
	CLEANUP(variables_deinit) struct variables variables = { 0 };
	struct function_record function;

	array_each (word, words)
		if (strcasestr(or_empty(frame->function), *word))
			return true;
	if (!frame->index || find_function_record(frame->index, frame->key, &function) != SYMQ_FOUND ||
	    !variables_at(&function, frame->key, &variables))
		return frame->index && if_unknown;
	vector_each (variable, &variables.list)
		if (variable->depth == frame->depth && variable->is_argument && is_string(frame->index, variable->type))
			return true;
	return false;
}

static bool has_fatal_calls(const struct symq_index *index)
{
	const char *arch = index ? index_text(index, OBJECT_ARCH) : "";

	return (equal(arch, "x86_64") || equal(arch, "i386") || equal(arch, "aarch64")) &&
	       !index_is_kernel_code(index) && index_revision(index) >= FIRST_REVISION_WITH_FATAL_CALLS &&
	       index_component_state(index, CHUNK_CALL_SITES) == COMPONENT_STORED;
}

enum ending judge_ending(struct fatal_calls *calls, const struct source_frame *frame, const struct source_frame *caller)
{
	bool is_surveyed = has_fatal_calls(frame->index);
	/* The callers in other objects cannot be counted. */
	bool is_exported = caller && caller->index != frame->index && strstr(or_empty(frame->object), ".so") &&
			   machinery_of(caller, false) == NO_MACHINERY;

	if (is_exported && frame->is_declared_fatal)
		return ONLY_REPORTS;
	if (!is_surveyed || !caller ||
	    !(frame->is_declared_fatal || (!frame->is_inlined && is_target_of_fatal_call(frame))))
		return seems_to_report(frame, is_surveyed && !is_exported) ? MAY_REPORT : MAY_RETURN;
	if (calls->index != frame->index)
		list_fatal_calls(frame->index, calls);

	struct fatal_call call = { identity_of(frame), identity_of(caller) };
	size_t caller_count = count_callers(calls, call.callee);
	/* One that a compiler was not told about is more often a bug's own function that merely ends so. */
	bool is_undeclared = frame->file && !frame->is_declared_fatal;

	if (caller_count < 2)
		return is_exported                    ? MAY_REPORT
		       : count_rivals(calls, call, 0) ? ENDS_AMONG_OTHERS
						      : ENDS_FOR_ITS_CALLER;
	return count_rivals(calls, call, 2) <= (caller_count == MANY_CALLERS && !is_undeclared ? MAX_RIVALS : 0)
		       ? ONLY_REPORTS
		       : MAY_REPORT;
}
