#include "query/lib/cold/tail_path.h"

#include "query/lib/lookup.h"

/* The number of paths can grow exponentially, and each call may cost a block to unpack. */
#define MAX_FOLLOWED_CALLS 256

struct search {
	struct indexed_function callee;
	const index_list *others;
	struct indexed_call trail[MAX_TAIL_CALLS];
	size_t depth, followed_count;
	/* The first path that was found, and how many calls at each of its ends all the others share. */
	struct indexed_call first[MAX_TAIL_CALLS];
	size_t length, shared_start, shared_end;
	size_t path_count;
};

static bool is_same_call(const struct indexed_call *a, const struct indexed_call *b)
{
	return a->index == b->index && a->call.key == b->call.key;
}

/* A static function of another unit may have the name too. */
static enum symq_status find_exported(const struct symq_index *index, const char *name, uint64_t *key)
{
	enum symq_status result = SYMQ_ABSENT;
	enum symq_status status;
	struct name_search search;
	struct symbol_info symbol;

	if (!name_search_begin(index, name, &search))
		return SYMQ_ERROR;
	while ((status = name_search_next(index, &search, &symbol)) == SYMQ_FOUND)
		if (symbol.flags & SYMBOL_GLOBAL) {
			result = result == SYMQ_ABSENT ? SYMQ_FOUND : SYMQ_AMBIGUOUS;
			*key = symbol.key;
		}
	return status == SYMQ_ERROR ? status : result;
}

/* Where two objects define a name, only the loader knew which one holds. */
static enum symq_status find_target(const struct search *search, const struct indexed_call *call,
				    struct indexed_function *target)
{
	size_t count = 0;

	*target = (struct indexed_function){ call->index, call->call.target_key };
	if (call->call.target_kind != TARGET_NAME)
		return call->call.target_kind == TARGET_KEY ? SYMQ_FOUND : SYMQ_ABSENT;
	vector_each (index, search->others) {
		enum symq_status status = find_exported(*index, call->call.target_name, &target->entry);

		if (status == SYMQ_ERROR)
			return status;
		count += status == SYMQ_FOUND ? 1 : status == SYMQ_AMBIGUOUS ? 2 : 0;
		target->index = status == SYMQ_FOUND ? *index : target->index;
	}
	return count == 1 ? SYMQ_FOUND : SYMQ_ABSENT;
}

static void take_path(struct search *search)
{
	size_t start = 0;
	size_t end = 0;

	if (!search->path_count++) {
		memcpy(search->first, search->trail, search->depth * sizeof(*search->trail));
		search->length = search->shared_start = search->shared_end = search->depth;
		return;
	}
	while (start < min_u64(search->shared_start, search->depth) &&
	       is_same_call(&search->first[start], &search->trail[start]))
		start++;
	while (end < min_u64(search->shared_end, search->depth) &&
	       is_same_call(&search->first[search->length - 1 - end], &search->trail[search->depth - 1 - end]))
		end++;
	search->shared_start = start;
	search->shared_end = end;
}

static bool is_on_trail(const struct search *search, const struct indexed_call *call)
{
	for (size_t i = 0; i < search->depth; i++)
		if (is_same_call(&search->trail[i], call))
			return true;
	return false;
}

/* Found once every path from the call is known, though none may lead to the callee. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_TAIL_CALLS
static enum symq_status follow(struct search *search, const struct indexed_call *call)
{
	struct indexed_function target;
	struct function_record function;
	enum symq_status status = find_target(search, call, &target);

	if (status != SYMQ_FOUND)
		return status;
	if (target.index == search->callee.index && target.entry == search->callee.entry) {
		take_path(search);
		return SYMQ_FOUND;
	}
	if ((status = find_function_record(target.index, target.entry, &function)) != SYMQ_FOUND)
		return status;
	if (function.entry != target.entry || !function.has_all_tail_calls)
		return SYMQ_ABSENT;

	struct call_cursor cursor = calls_of(&function);
	struct indexed_call next = { target.index };

	/* Counted first, so that a dispatcher such as the kernel's x64_sys_call() is given up at once. */
	for (struct call_cursor ahead = cursor; next_call(&ahead, true, &next.call) == SYMQ_FOUND;)
		if (++search->followed_count > MAX_FOLLOWED_CALLS)
			return SYMQ_ABSENT;
	while ((status = next_call(&cursor, true, &next.call)) == SYMQ_FOUND) {
		if (is_on_trail(search, &next))
			continue;
		if (search->depth == MAX_TAIL_CALLS)
			return SYMQ_ABSENT;
		search->trail[search->depth++] = next;
		status = follow(search, &next);
		search->depth--;
		if (status != SYMQ_FOUND)
			return status;
	}
	return status == SYMQ_ERROR ? status : SYMQ_FOUND;
}

enum symq_status find_tail_path(const struct indexed_call *first, struct indexed_function callee,
				const index_list *others, struct tail_path *path)
{
	struct search search = { callee, others };
	enum symq_status status = follow(&search, first);

	if (status != SYMQ_FOUND || !search.path_count)
		return status == SYMQ_ERROR ? status : SYMQ_ABSENT;
	path->count = 0;
	path->is_only_path = search.path_count == 1;
	path->count_before_gap = search.shared_start;
	for (size_t i = 0; i < search.length; i++)
		if (i < search.shared_start || i >= search.length - search.shared_end)
			path->calls[path->count++] = search.first[i];
	return SYMQ_FOUND;
}

bool may_reenter_by_tail_calls(const struct function_record *function, const index_list *others)
{
	struct search search = { { function->index, function->entry }, others };
	struct call_cursor cursor = calls_of(function);
	struct indexed_call next = { function->index };
	enum symq_status status;

	while ((status = next_call(&cursor, true, &next.call)) == SYMQ_FOUND)
		if (follow(&search, &next) != SYMQ_FOUND || search.path_count)
			return true;
	return status == SYMQ_ERROR || !function->has_all_tail_calls;
}
