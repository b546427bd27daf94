#include "query/report/tail_calls.h"

/* A log's unreliable frames are leftovers between the real ones. */
static const struct location *next_outer(const struct report *report, const struct stack *stack,
					 const struct location *location)
{
	const struct location *end = stack->locations.items + stack->locations.count;

	for (location++; location < end && location->is_unreliable && report->crash->kind == CRASH_IN_LOG;)
		location++;
	return location < end ? location : NULL;
}

static const struct answer *sure_answer(const struct location *location, uint64_t *key)
{
	const struct answer *answer = location && !location->is_unreliable ? only_answer(location) : NULL;

	return answer && is_found(answer) && location_key(answer->target->index, &answer->location, key) ? answer
													 : NULL;
}

/* A sanitizer moves a return address back by one byte, or by one instruction where all have one size. */
static enum symq_status find_outer_call(const struct location *outer, const struct answer *answer, uint64_t key,
					struct indexed_call *call)
{
	const struct architecture *architecture = architecture_named(answer->target->entry.arch);
	struct function_record function;
	enum symq_status status = find_function_record(answer->target->index, key, &function);

	call->index = answer->target->index;
	key += outer->is_moved_back && architecture ? architecture->instruction_alignment : 1;
	return status == SYMQ_FOUND ? find_call(&function, key, &call->call) : status;
}

static void add_object(target_list *objects, struct target *target)
{
	if (target && !list_has(objects, target))
		vector_push(objects, target);
}

/* Fills `objects` with those whose names the calls may mean. Only the crashed stack's are known to every command. */
static enum symq_status find_path(const struct report *report, const struct location *inner,
				  const struct location *outer, target_list *objects, struct tail_path *path)
{
	uint64_t inner_key;
	uint64_t outer_key;
	const struct answer *callee = sure_answer(inner, &inner_key);
	const struct answer *caller = sure_answer(outer, &outer_key);
	struct function_record function;
	struct indexed_call call;

	if (!callee || !caller || was_stopped(outer) || outer->role == ROLE_LANDING || outer->left_out)
		return SYMQ_ABSENT;

	enum symq_status status = find_outer_call(outer, caller, outer_key, &call);

	if (status != SYMQ_FOUND ||
	    (status = find_function_record(callee->target->index, inner_key, &function)) == SYMQ_ERROR)
		return status;

	uint64_t entry = status == SYMQ_FOUND ? function.entry : inner_key - callee->location.offset;
	auto_vector index_list indexes = { 0 };

	add_object(objects, callee->target);
	add_object(objects, caller->target);
	vector_each (build, &report->builds)
		add_object(objects, build->is_in_crashed_stack ? build->target : NULL);
	vector_each (object, objects)
		vector_push(&indexes, (*object)->index);
	return find_tail_path(&call, (struct indexed_function){ callee->target->index, entry }, &indexes, path);
}

bool restore_tail_calls(const struct report *report, const struct stack *stack, const struct location *location,
			struct tail_calls *tail_calls)
{
	auto_vector target_list objects = { 0 };
	struct tail_path path;
	enum symq_status status = find_path(report, location, next_outer(report, stack, location), &objects, &path);

	tail_calls->count = 0;
	tail_calls->has_gap = status == SYMQ_FOUND && !path.is_only_path;
	for (size_t i = status == SYMQ_FOUND ? path.count : 0; i--;) {
		struct answer *answer = &tail_calls->answers[tail_calls->count++];

		*answer = (struct answer){ 0 };
		vector_each (object, &objects)
			answer->target = (*object)->index == path.calls[i].index ? *object : answer->target;
		if (lookup_key(path.calls[i].index, path.calls[i].call.key, &answer->location) != SYMQ_FOUND) {
			tail_calls->count = 0;
			return answer->location.status != SYMQ_ERROR;
		}
	}
	return status != SYMQ_ERROR;
}
