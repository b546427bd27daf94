#include "query/values/entry.h"

#include "query/lib/lookup.h"

#define MAX_FUNCTIONS_SEARCHED 64

bool is_call_of(const struct symq_index *caller, const struct described_call *call,
		const struct function_record *callee)
{
	struct name_search search;
	struct symbol_info symbol;

	if (call->target_kind == TARGET_KEY)
		return caller == callee->index && call->target_key == callee->entry;
	if (call->target_kind != TARGET_NAME || !name_search_begin(callee->index, call->target_name, &search))
		return false;
	while (name_search_next(callee->index, &search, &symbol) == SYMQ_FOUND)
		if (symbol.key == callee->entry)
			return true;
	return false;
}

struct search {
	uint64_t entries[MAX_FUNCTIONS_SEARCHED];
	size_t count;
};

static bool add_entry(struct search *search, uint64_t entry)
{
	for (size_t i = 0; i < search->count; i++)
		if (search->entries[i] == entry)
			return i;
	if (search->count == MAX_FUNCTIONS_SEARCHED)
		return false;
	search->entries[search->count++] = entry;
	return true;
}

/* False if one of them leads to the first function, or to where it cannot be followed. */
static bool add_tail_calls(struct search *search, const struct function_record *function)
{
	struct call_cursor cursor = calls_of(function);
	struct described_call call;
	enum symq_status status;

	while ((status = next_call(&cursor, true, &call)) == SYMQ_FOUND)
		if (call.target_kind != TARGET_KEY || !add_entry(search, call.target_key))
			return false;
	return status == SYMQ_ABSENT && function->has_all_tail_calls;
}

bool may_reenter_by_tail_calls(const struct function_record *function)
{
	struct search search = { { function->entry }, 1 };
	struct function_record next;

	for (size_t i = 0; i < search.count; i++)
		if (find_function_record(function->index, search.entries[i], &next) != SYMQ_FOUND ||
		    !add_tail_calls(&search, &next))
			return true;
	return false;
}
