#include "query/lib/cold/calls.h"

#include "schema/variables.h"

static bool read_target(const struct function_record *function, uint64_t stored, struct described_call *call)
{
	uint64_t number = stored >> STORED_TARGET_BITS;
	struct stored_declaration declaration;

	switch (stored & ((1 << STORED_TARGET_BITS) - 1)) {
	case STORED_TARGET_UNKNOWN:
		return true;
	case STORED_TARGET_NAME:
		if (!index_declaration(function->index, number, &declaration))
			return false;
		call->target_kind = TARGET_NAME;
		call->target_name = declaration.name;
		return true;
	case STORED_TARGET_BEFORE:
		number = -number;
		/* fall through */
	default:
		call->target_kind = TARGET_KEY;
		call->target_key = function->entry + number;
		return true;
	}
}

/* Leaves the target as it is stored, since a name takes a search. */
static enum symq_status step(struct call_cursor *cursor, struct described_call *call, uint64_t *target)
{
	struct cursor *calls = &cursor->function.calls;

	if (!cursor_left(calls))
		return SYMQ_ABSENT;
	cursor->key += (uint64_t)cursor_sleb128(calls);

	uint64_t head = cursor_uleb128(calls);

	*call = (struct described_call){ .key = cursor->key, .is_tail_call = head & CALL_IS_TAIL_CALL };
	*target = head & CALL_HAS_TARGET ? cursor_uleb128(&cursor->function.targets) : STORED_TARGET_UNKNOWN;
	if (head & CALL_HAS_EXPRESSION) {
		call->target_kind = TARGET_COMPUTED;
		call->target_expression = next_expression(calls);
	}
	call->arguments = *calls;
	for (uint64_t left = 2 * (head >> CALL_FLAG_BITS); left && !calls->has_overrun; left--)
		next_expression(calls);
	call->arguments.end = calls->next;
	if (!calls->has_overrun && !cursor->function.targets.has_overrun)
		return SYMQ_FOUND;
	index_report_damage(cursor->function.index, "a function's calls make no sense");
	return SYMQ_ERROR;
}

enum symq_status next_call(struct call_cursor *cursor, bool only_tail_calls, struct described_call *call)
{
	enum symq_status status;
	uint64_t target;

	while ((status = step(cursor, call, &target)) == SYMQ_FOUND)
		if (call->is_tail_call || !only_tail_calls)
			return read_target(&cursor->function, target, call) ? SYMQ_FOUND : SYMQ_ERROR;
	return status;
}

enum symq_status find_call(const struct function_record *function, uint64_t return_key, struct described_call *call)
{
	struct call_cursor cursor = calls_of(function);
	enum symq_status status;
	uint64_t target;

	while ((status = step(&cursor, call, &target)) == SYMQ_FOUND)
		if (!call->is_tail_call && call->key == return_key - 1)
			return read_target(function, target, call) ? SYMQ_FOUND : SYMQ_ERROR;
	return status;
}

struct expression call_argument(const struct described_call *call, struct expression place)
{
	for (struct cursor arguments = call->arguments; cursor_left(&arguments);) {
		struct expression passed_in = next_expression(&arguments);
		struct expression value = next_expression(&arguments);

		if (place.size && passed_in.size == place.size && memcmp(passed_in.bytes, place.bytes, place.size) == 0)
			return value;
	}
	return (struct expression){ 0 };
}
