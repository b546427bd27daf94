/* What a signature needs beyond names: where nameless functions lie, and which calls never return. */
#include "build-db/elf/code.h"
#include "common/text.h"

/* Of functions that each call the next, and never return only because the last does not. */
#define MAX_FATAL_CHAIN 4

struct direct_call {
	uint64_t key, target;
};

struct fatal_function {
	uint64_t key; /* that calls lead to: its start, or that of its PLT stub */
	uint64_t start;
	unsigned call_count;
};

struct survey {
	struct object *object;
	const struct call_rules *rules;
	const interval_list *functions;
	code_sections code;
	VECTOR(struct direct_call) calls;
	VECTOR(struct fatal_function) fatal;
};

static struct branch branch_at(const struct survey *survey, uint64_t key)
{
	size_t count = vector_count_up_to(&survey->code, key);
	const struct code_section *section = count ? &survey->code.items[count - 1] : NULL;

	return section ? survey->rules->decode_branch(cursor_at(section->bytes, key - section->key), key)
		       : (struct branch){ BRANCH_ANYWHERE };
}

/*
 * Whether control can leave a function, which is `whole` or a part that the compiler has split off from that. It may
 * jump to one such part, which has an unwind entry of its own.
 */
// NOLINTNEXTLINE(misc-no-recursion): one level
static bool can_return(const struct survey *survey, const struct interval *part, const struct interval *whole)
{
	const struct interval *other = NULL;
	struct branch branch;

	for (uint64_t key = part->start; key < part->end; key += branch.size) {
		if ((branch = branch_at(survey, key)).kind == BRANCH_ANYWHERE)
			return true;
		if (branch.kind != BRANCH_JUMP || branch.target - part->start < part->end - part->start)
			continue;

		const struct interval *reached = interval_at(survey->functions, branch.target);

		if (!reached || (part == whole ? other && other != reached : reached != whole))
			return true;
		other = reached;
	}
	return part == whole && other && can_return(survey, other, whole);
}

static struct fatal_function *fatal_function_at(const struct survey *survey, uint64_t key)
{
	size_t count = vector_count_up_to(&survey->fatal, key);

	return count && survey->fatal.items[count - 1].key == key ? &survey->fatal.items[count - 1] : NULL;
}

/* Whether no path through the function gets around the call. */
static bool always_reaches(const struct survey *survey, const struct interval *function, uint64_t call_key)
{
	struct branch branch;

	for (uint64_t key = function->start; key <= call_key; key += branch.size) {
		branch = branch_at(survey, key);
		if (branch.kind == BRANCH_ANYWHERE ||
		    (branch.kind == BRANCH_JUMP && (branch.target < function->start || branch.target > call_key)))
			return false;
	}
	return true;
}

/* Without optimization, a compiler puts a return after a call unless the callee is declared never to return. */
static bool add_fatal_callers(struct survey *survey)
{
	VECTOR(uint64_t) starts = { 0 };
	const struct interval *latest = NULL;
	size_t count = survey->fatal.count;

	vector_each (call, &survey->calls) {
		const struct interval *caller =
			fatal_function_at(survey, call->target) ? interval_at(survey->functions, call->key) : NULL;

		if (caller && caller != latest && !fatal_function_at(survey, caller->start) &&
		    always_reaches(survey, caller, call->key))
			vector_push(&starts, caller->start);
		latest = caller ?: latest;
	}
	vector_each (start, &starts)
		vector_push(&survey->fatal, (struct fatal_function){ *start, *start });
	vector_sort_by_key(&survey->fatal);
	vector_free(&starts);
	return survey->fatal.count > count;
}

/* A library calls the functions that it exports through its own PLT. */
static void add_stubs(struct survey *survey)
{
	CLEANUP(record_set_deinit) struct record_set stub_names = { 0 };
	VECTOR(struct fatal_function) stubs = { 0 };
	VECTOR(uint64_t) starts = { 0 };

	vector_each (symbol, &survey->object->symbols)
		if (symbol->flags & SYMBOL_GLOBAL && fatal_function_at(survey, symbol->key)) {
			auto_free char *spelling = must_format("%s@plt", symbol->name);
			const char *name = object_string(survey->object, spelling);

			if (record_set_add(&stub_names, (const void *)&name, sizeof(name)) > starts.count)
				vector_push(&starts, symbol->key);
		}
	vector_each (symbol, &survey->object->symbols) {
		uint32_t number =
			symbol->origin == ORIGIN_PLT
				? record_set_find(&stub_names, (const void *)&symbol->name, sizeof(symbol->name))
				: 0;

		if (number && number <= starts.count)
			vector_push(&stubs, (struct fatal_function){ symbol->key, starts.items[number - 1] });
	}
	vector_each (stub, &stubs)
		vector_push(&survey->fatal, *stub);
	vector_sort_by_key(&survey->fatal);
	vector_free(&stubs);
	vector_free(&starts);
}

static void find_fatal_calls(struct survey *survey)
{
	unsigned size = survey->rules->call_size;

	vector_each (function, survey->functions)
		if (!can_return(survey, function, function))
			vector_push(&survey->fatal, (struct fatal_function){ function->start, function->start });
	if (!survey->fatal.count)
		return;
	vector_each (key, &survey->object->call_sites.keys) {
		struct branch call = branch_at(survey, *key + 1 - size);

		if (call.kind == BRANCH_CALL && call.size == size)
			vector_push(&survey->calls, (struct direct_call){ *key, call.target });
	}
	for (unsigned depth = 1; depth < MAX_FATAL_CHAIN && add_fatal_callers(survey);)
		depth++;
	add_stubs(survey);
	vector_each (call, &survey->calls) {
		struct fatal_function *callee = fatal_function_at(survey, call->target);

		if (callee && callee->call_count++ < MAX_FATAL_CALLS)
			vector_push(
				&survey->object->facts,
				(struct fact){ .kind = FACT_FATAL_CALL, .key = call->key, .target = callee->start });
	}
}

/* Most functions have a symbol, and would only be sorted and dropped again. */
static void add_nameless_functions(struct object *object, const interval_list *functions)
{
	CLEANUP(record_set_deinit) struct record_set named = { 0 };

	vector_each (symbol, &object->symbols)
		if (symbol->flags & SYMBOL_FUNCTION)
			record_set_add(&named, &symbol->key, sizeof(symbol->key));
	vector_each (function, functions)
		if (!record_set_find(&named, &function->start, sizeof(function->start)))
			vector_push(&object->facts, (struct fact){ .kind = FACT_NAMELESS_FUNCTION,
								   .key = function->start,
								   .size = function->end - function->start });
}

void read_function_facts(struct source *source, const interval_list *functions)
{
	struct survey survey = { source->object, source->arch->calls, functions };

	if (is_relocatable(source) || is_patched_by_kernel(source))
		return;
	add_nameless_functions(source->object, functions);
	if (survey.rules && survey.rules->decode_branch && list_code(source, &survey.code))
		find_fatal_calls(&survey);
	vector_free(&survey.code);
	vector_free(&survey.calls);
	vector_free(&survey.fatal);
}
