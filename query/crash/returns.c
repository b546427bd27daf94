#include "query/crash/returns.h"

#include "query/crash/function_roles.h"
#include "query/lib/lookup.h"
#include "query/lib/unwind_rules.h"
#include "query/lib/witness.h"

/* Tools move a return address back by one byte, or by up to one instruction. */
#define MAX_MOVED_BACK 4

static bool is_outermost(const struct unwind_rule *rule)
{
	for (unsigned i = 0; i < rule->count; i++)
		if (rule->clauses[i].target == UNWIND_PC)
			return rule->clauses[i].kind == CLAUSE_IS_UNDEFINED;
	return false;
}

static bool is_rule_at_entry(const struct symq_index *index, const struct unwind_rule *rule)
{
	struct unwind_rule entry;

	rule_at_entry(architecture_named(index_text(index, OBJECT_ARCH)), &entry);
	return rule->count <= entry.count && rule->clauses[0].offset == entry.clauses[0].offset;
}

/* Its rules say nothing here: ORC marks all entry code as a signal frame or as a stack's end. */
static enum return_site judge_in_kernel(const struct symq_index *index, uint64_t key, const struct symq_location *place)
{
	struct symq_location before;

	if (lookup_key(index, key - 1, &before) == SYMQ_ERROR)
		return RETURN_ERROR;
	/* The boot code pushes an address at its own end, and jumps. */
	if (has_kernel_role(before.symbol, STARTS_PROCESS))
		return RETURN_TO_STACK_START;
	if (!place->symbol || place->offset)
		return RETURN_WITHOUT_CALL;
	if (!has_kernel_role(place->symbol, IS_RETURNED_TO))
		return RETURN_TO_FUNCTION_START;
	return has_kernel_role(place->symbol, ENDS_TRACE) ? RETURN_TO_STACK_START : RETURN_TO_TRAMPOLINE;
}

static enum return_site judge_in_program(const struct symq_index *index, uint64_t key,
					 const struct symq_location *place)
{
	struct unwind_rule rule;
	enum symq_status status = index_unwind_rule(index, key, &rule);
	bool has_rule = status == SYMQ_FOUND && rule.count;
	bool starts_symbol = place->symbol && !place->offset;

	if (status == SYMQ_ERROR)
		return RETURN_ERROR;
	/* The rule of a trampoline may cover only the byte before it. */
	if ((has_rule && rule.is_signal_frame) || index_is_signal_frame(index, key - 1) == SYMQ_FOUND ||
	    (starts_symbol && has_user_role(place->symbol, RETURNS_FROM_SIGNAL)))
		return RETURN_TO_TRAMPOLINE;
	/* _start() and clone() are outermost too, but make real calls. */
	if (has_user_role(place->symbol, IS_RETURNED_TO) ||
	    (has_rule && is_outermost(&rule) && !has_user_role(place->symbol, STARTS_PROCESS | STARTS_THREAD)))
		return RETURN_TO_STACK_START;
	/* A stripped build has only its rules to tell where a function may start. */
	return starts_symbol || (!place->symbol && (!has_rule || is_rule_at_entry(index, &rule)))
		       ? RETURN_TO_FUNCTION_START
		       : RETURN_WITHOUT_CALL;
}

enum return_site judge_return(const struct symq_index *index, uint64_t key)
{
	enum verdict call = check_call_site(index, key);
	struct symq_location place;

	if (call == VERDICT_FITS)
		return RETURN_AFTER_CALL;
	if (call == VERDICT_ERROR || lookup_key(index, key, &place) == SYMQ_ERROR)
		return RETURN_ERROR;
	if (!architecture_named(index_text(index, OBJECT_ARCH)))
		return RETURN_UNCHECKED;

	enum return_site site = index_is_kernel_code(index) ? judge_in_kernel(index, key, &place)
							    : judge_in_program(index, key, &place);

	return call == VERDICT_UNKNOWN && site != RETURN_TO_TRAMPOLINE ? RETURN_UNCHECKED : site;
}

enum return_site judge_answer(const struct answer *answer, bool is_moved_back)
{
	const struct architecture *architecture = architecture_named(answer->target->entry.arch);
	uint64_t reach = architecture && architecture->instruction_alignment == 1 ? 1 : MAX_MOVED_BACK;
	enum return_site best = RETURN_UNCHECKED;
	uint64_t key;

	if (!location_key(answer->target->index, &answer->location, &key))
		return RETURN_ERROR;
	if (!is_moved_back)
		return judge_return(answer->target->index, key + answer->is_return);
	for (uint64_t ahead = 1; ahead <= reach; ahead++) {
		enum return_site site = judge_return(answer->target->index, key + ahead);

		best = site != RETURN_UNCHECKED && (best == RETURN_UNCHECKED || site < best) ? site : best;
	}
	return best;
}
