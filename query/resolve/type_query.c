#include "query/resolve/type_query.h"

#include "common/scan.h"

/* Objects that are searched for a name in any namespace, to suggest it. That reads all of their names. */
#define MAX_HINT_SEARCHES 8

static void trim(char *string)
{
	for (size_t length = strlen(string); length && is_blank(string[length - 1]);)
		string[--length] = 0;
}

/* Rust's names can end in brackets too, as `&mut [u8]` does, but no module's name follows such a word. */
static void cut_module(struct type_query *query)
{
	char *bracket = strrchr(query->name, '[');

	if (!bracket || bracket == query->name || bracket[-1] != ' ' || !ends_with(bracket, "]") ||
	    strchr("&*", *query->name) || strchr(bracket, ' '))
		return;
	query->module = must_copy_part(bracket + 1, strlen(bracket) - 2);
	*bracket = 0;
	trim(query->name);
}

bool parse_type_query(const char *typed, struct type_query *query)
{
	query->name = must_copy(skip_blanks(typed));
	trim(query->name);
	cut_module(query);

	char *plus = strrchr(query->name, '+');
	const char *number = plus ? skip_blanks(plus + 1) : "";

	query->has_offset = is_digit(*number) && !strchr(number, '>');
	if (query->has_offset) {
		if (!(has_hex_prefix(number) ? parse_hex : parse_decimal)(number, &query->offset))
			return fail("an offset in a type is decimal, or hexadecimal after 0x");
		*plus = 0;
		trim(query->name);
	}
	return *query->name || fail("the type's name is empty");
}

void type_query_deinit(struct type_query *query)
{
	free(query->name);
	free(query->module);
	free(query->note);
	vector_free(&query->answers);
}

#define ONLY_DECLARED "the objects in scope only declare this type; add the one that defines it"

struct type_search {
	struct targets *targets;
	struct type_query *query;
	type_list in_modules; /* of `release`, each layout once */
	const char *release;
	size_t searched_count;
	bool has_full_list;
	target_list with_types, without_types; /* the first few */
};

static bool kernel_has_answered(const struct type_query *query, const char *release)
{
	vector_each (answer, &query->answers)
		if (answer->target->entry.kind == KIND_KERNEL && equal(answer->target->entry.release, release))
			return true;
	return false;
}

static bool search_object(struct type_search *search, struct target *target)
{
	const struct symq_index *index = target_index(search->targets, target);
	auto_vector type_list own = { 0 };
	type_list *types = target->entry.kind == KIND_MODULE ? &search->in_modules : &own;

	if (!index)
		return false;
	if (!search->release || !equal(search->release, target->entry.release))
		search->in_modules.count = 0;
	search->release = target->entry.release;

	size_t before = types->count;
	bool is_intact = find_types(index, search->query->name, types);
	target_list *sample = index_has_types(index) ? &search->with_types : &search->without_types;

	search->searched_count += index_has_types(index);
	if (sample->count < MAX_HINT_SEARCHES)
		vector_push(sample, target);
	for (size_t i = before; i < types->count; i++)
		vector_push(&search->query->answers, (struct type_answer){ target, types->items[i] });
	search->has_full_list |= types->count == MAX_DEFINITIONS;
	if (types->count == before)
		target_release(search->targets, target);
	return is_intact;
}

static bool search_scope(struct type_search *search, struct scope *scope)
{
	const struct type_query *query = search->query;
	const target_list *targets = query->module ? scope_module(scope, query->module) : scope_linked(scope);
	size_t silent_kernels = 0;
	size_t kernels = 0;

	if (!targets)
		return false;
	vector_each (target, targets) {
		size_t before = query->answers.count;

		if (!search_object(search, *target))
			return false;
		kernels += (*target)->entry.kind == KIND_KERNEL;
		silent_kernels += (*target)->entry.kind == KIND_KERNEL && query->answers.count == before;
	}
	if (query->module || (kernels && !silent_kernels))
		return true;
	if (!(targets = scope_all(scope)))
		return false;
	vector_each (target, targets)
		if ((*target)->entry.kind == KIND_MODULE && !kernel_has_answered(query, (*target)->entry.release) &&
		    !search_object(search, *target))
			return false;
	return true;
}

/* Whether `name` is `wanted` in more namespaces, such as inline ones, or with some template arguments. */
static bool is_longer_form(const char *name, const char *wanted)
{
	for (size_t length; wanted[length = strcspn(wanted, ":<")] == ':' && !strncmp(name, wanted, length + 2) &&
			    wanted[length + 1];) {
		name += length + 2;
		wanted += length + 2;
	}

	const char *found = strstr(name, wanted);
	const char *after = found ? found + strlen(wanted) : NULL;

	return found && (found == name || found[-1] == ':') && !memchr(name, '<', (size_t)(found - name)) &&
	       (!*after || (*after == '<' && ends_with(after, ">")));
}

static bool find_hint(const struct symq_index *index, struct type_query *query)
{
	const char *wanted = query->name;
	struct type_scan scan = { index };
	enum symq_status status;
	struct type type;

	scan_type_keyword(&wanted);
	while (!query->note && (status = next_type(&scan, &type)) == SYMQ_FOUND && type.name) {
		auto_text text spelled = { 0 };

		if (!is_longer_form(type.name, wanted) || !put_type(&spelled, &type))
			continue;
		if (!(type.flags & TYPE_IS_INCOMPLETE))
			query->note = must_format("no type has this name; one is called '%s'", text_string(&spelled));
		else if (equal(type.name, wanted))
			query->note = must_copy(ONLY_DECLARED);
	}
	return query->note || status != SYMQ_ERROR;
}

static bool explain_miss(struct type_search *search)
{
	struct type_query *query = search->query;
	const struct symq_index *index;

	vector_each (target, &search->with_types)
		if (!query->note && (!(index = target_index(search->targets, *target)) || !find_hint(index, query)))
			return false;
	if (query->note)
		return true;
	if (!search->without_types.count) {
		query->note = must_copy(search->searched_count ? "no object in scope defines this type"
					: query->module        ? "no such module is in scope"
							       : "no object is in scope");
		return true;
	}
	struct target *lacking = search->without_types.items[0];

	if (!(index = target_index(search->targets, lacking)))
		return false;
	query->note = must_format("%s%s %s", search->searched_count ? "no object in scope defines this type, but " : "",
				  lacking->entry.name,
				  cold_chunk_advice(index, CHUNK_TYPES) ?: "has debug information without types");
	return true;
}

/* A typedef of a structure that is only declared has no members, and adds nothing to a definition. */
static void drop_opaque_answers(struct type_query *query)
{
	vector_prefer(answer, &query->answers, !is_opaque(&answer->type));
	if (query->has_offset && query->answers.count && is_opaque(&query->answers.items->type)) {
		query->answers.count = 0;
		query->note = must_copy(ONLY_DECLARED);
	}
}

bool resolve_type_query(struct resolver *resolver, struct type_query *query)
{
	struct type_search search = { &resolver->targets, query };
	bool is_intact =
		search_scope(&search, resolver_scope(resolver)) && (query->answers.count || explain_miss(&search));

	if (is_intact)
		drop_opaque_answers(query);
	if (search.has_full_list && !query->note)
		query->note =
			must_format("the list ends at its limit of %d definitions; there may be more", MAX_DEFINITIONS);
	vector_free(&search.in_modules);
	vector_free(&search.with_types);
	vector_free(&search.without_types);
	return is_intact;
}
