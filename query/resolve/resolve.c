#include "query/resolve/resolve.h"

#include <inttypes.h>

#include "common/scan.h"
#include "query/resolve/names.h"

/* Trying other readings opens every object that it considers. */
#define MAX_OBJECTS_FOR_HINT 2000

bool resolver_init(struct resolver *resolver, const char *folder, file_opener *open_file, const char *object,
		   const char *kernel, const struct space_options *space)
{
	*resolver = (struct resolver){ .targets = { .folder = folder, .open_file = open_file }, .space = *space };
	return scope_init(&resolver->scope, &resolver->targets, object, kernel) &&
	       (!space->kallsyms || kallsyms_boot_open(space->kallsyms, &resolver->scope, &resolver->boot)) &&
	       (!space->modules || module_list_read(space->modules, &resolver->modules)) &&
	       (!space->maps || process_maps_read(space->maps, &resolver->maps));
}

void resolver_deinit(struct resolver *resolver)
{
	process_maps_deinit(&resolver->maps);
	module_list_deinit(&resolver->modules);
	kallsyms_boot_deinit(&resolver->boot);
	scope_deinit(&resolver->scope);
	targets_deinit(&resolver->targets);
}

static bool answer_slid(struct resolver *resolver, struct probe probe, struct answers *answers)
{
	uint64_t link = probe.number - resolver->space.slide;
	const target_list *candidates = scope_holding(&resolver->scope, link - probe.is_return);

	if (!candidates)
		return false;
	probe.number = link;
	vector_each (target, candidates)
		if ((!resolver->space.modules || (*target)->entry.kind == KIND_KERNEL) &&
		    !answer_link_address(&resolver->targets, *target, probe, answers))
			return false;
	return true;
}

static bool answer_runtime(struct resolver *resolver, struct probe probe, struct answers *answers)
{
	const struct space_options *space = &resolver->space;
	size_t before = answers->list.count;

	if (space->maps)
		return answer_in_process(&resolver->maps, &resolver->scope, probe, answers);
	if (space->kallsyms && !answer_by_kallsyms(&resolver->boot, probe, answers))
		return false;
	if (space->modules && answers->list.count == before &&
	    !answer_by_module_list(&resolver->modules, resolver_scope(resolver), probe, answers))
		return false;
	if (space->kallsyms || answers->list.count > before || answers->note)
		return true;
	probe.reading = space->has_slide ? READING_RUNTIME : READING_LINK;
	if (!answer_slid(resolver, probe, answers))
		return false;
	if (!space->has_slide && answers->list.count > before)
		answers_note(answers, "in no module, so read as a link address; if the kernel was moved (KASLR), give "
				      "--slide or --kallsyms");
	return true;
}

static bool answer_reading(struct resolver *resolver, struct probe probe, struct answers *answers)
{
	if (probe.reading == READING_RUNTIME) {
		auto_answers struct answers own = { 0 };
		bool done = answer_runtime(resolver, probe, &own);

		vector_each (answer, &own.list)
			vector_push(&answers->list, *answer);
		if (own.note)
			answers_note(answers, "%s", own.note);
		return done;
	}
	bool is_link = probe.reading == READING_LINK;
	const target_list *candidates = is_link ? scope_holding(&resolver->scope, probe.number - probe.is_return)
						: scope_linked(&resolver->scope);

	if (!candidates)
		return false;
	vector_each (target, candidates) {
		size_t before = answers->list.count;

		if (!(is_link ? answer_link_address : answer_file_offset)(&resolver->targets, *target, probe, answers))
			return false;
		if (!before && !answers->list.count)
			target_release(&resolver->targets, *target);
	}
	return true;
}

static bool has_runtime(const struct space_options *space)
{
	return space->has_slide || space->kallsyms || space->modules || space->maps;
}

static enum reading chosen_reading(const struct space_options *space)
{
	if (has_runtime(space))
		return READING_RUNTIME;
	return space->file_offset ? READING_FILE_OFFSET : READING_LINK;
}

static bool answer_address(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	struct probe probe = { query->address, chosen_reading(&resolver->space), query->is_return };

	if (!resolver->space.explain)
		return answer_reading(resolver, probe, answers);
	for (probe.reading = 0; probe.reading < (has_runtime(&resolver->space) ? READING_COUNT : READING_RUNTIME);
	     probe.reading++)
		if (!answer_reading(resolver, probe, answers))
			return false;
	return true;
}

static void keep_only(const target_list *wanted, const struct query *query, struct answers *answers)
{
	size_t kept = 0;

	vector_each (answer, &answers->list) {
		if (query->build_id && strcasecmp(query->build_id, answer->target->entry.id) != 0)
			answer->mismatch = "this build has another build ID";
		if (list_has(wanted, answer->target))
			answers->list.items[kept++] = *answer;
	}
	answers->list.count = kept;
	drop_needless_mismatches(answers);
}

static const target_list *candidates_for_name(struct scope *scope, const struct query *query)
{
	if (query->module)
		return scope_module(scope, query->module);
	return query->has_address ? scope_hex_named(scope, strlen(query->name)) : scope_all(scope);
}

bool resolve(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	struct scope *scope = resolver_scope(resolver);
	const target_list *candidates;

	if (query->name && (!(candidates = candidates_for_name(scope, query)) ||
			    (candidates->count && !answer_name(scope->targets, candidates, query, answers))))
		return false;
	if (answers->list.count || !query->has_address)
		return true;
	if (!answer_address(resolver, query, answers))
		return false;
	if (!query->module && (scope == &resolver->scope) == !resolver->space.kallsyms)
		return true;
	/* A copy places all of a kernel, of which the query or -e may name a part. */
	candidates = query->module ? scope_module(scope, query->module) : &scope->chosen;
	if (candidates)
		keep_only(candidates, query, answers);
	return candidates;
}

static void suggest_other_reading(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	static const char *const phrases[] = { "a link address", "a file offset", "a file offset converted twice" };
	const target_list *linked = scope_linked(&resolver->scope);

	for (enum reading reading = 0; linked && linked->count <= MAX_OBJECTS_FOR_HINT && reading < READING_RUNTIME;
	     reading++) {
		auto_answers struct answers other = { 0 };

		if (reading == chosen_reading(&resolver->space) ||
		    !answer_reading(resolver, (struct probe){ query->address, reading, query->is_return }, &other))
			continue;
		vector_each (answer, &other.list)
			if (is_found(answer))
				answers_note(answers,
					     "as %s it would be %s+0x%" PRIx64 " in %s; --explain lists every reading",
					     phrases[reading], answer->location.symbol,
					     answer->location.offset + answer->is_return, answer->target->entry.name);
	}
}

static void explain_address(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	struct scope *scope = &resolver->scope;
	const target_list *named = query->module ? scope_module(scope, query->module) : &scope->chosen;

	if (!resolver->space.explain && !query->module)
		suggest_other_reading(resolver, query, answers);
	if (!named || answers->list.count)
		return;
	vector_each (target, named) {
		const struct catalog_entry *entry = &(*target)->entry;

		if (entry->kind == KIND_MODULE || entry->kind == KIND_RELOCATABLE)
			answers_note(answers,
				     "%s has no link addresses; ask for .text+0x%" PRIx64
				     ", or place it with --kallsyms or --modules",
				     entry->name, query->address);
		else if (resolver->space.file_offset && !(entry->flags & OBJECT_HAS_FILE_OFFSETS))
			answers_note(answers,
				     "only the debug file of %s is indexed, and its file offsets are not the real "
				     "file's; add that too",
				     entry->name);
	}
	if (chosen_reading(&resolver->space) == READING_LINK)
		answers_note(answers,
			     "nothing in scope has this %slink address; for a runtime address, give --slide, "
			     "--kallsyms or --maps",
			     query->name && !is_digit(*query->name) ? "name or " : "");
}

void explain_miss(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	const target_list *module = query->module ? scope_module(resolver_scope(resolver), query->module) : NULL;

	if (module && !module->count)
		answers_note(answers, "module %s is not %s; `symdb add` takes it, or its package", query->module,
			     resolver->scope.is_everything || resolver->scope.with_modules ? "indexed" : "in scope");
	else if (query->has_address)
		explain_address(resolver, query, answers);
	else if (!answers->list.count)
		answers_note(
			answers,
			"nothing in scope has that name or place; --search '*%s*' lists similar names, demangled too",
			query->name);
}
