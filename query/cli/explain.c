#include "query/cli/explain.h"

#include <inttypes.h>

#include "common/scan.h"
#include "query/output/miss.h"
#include "query/resolve/dump_builds.h"

/* Trying other readings opens every object that it considers. */
#define MAX_OBJECTS_FOR_HINT 2000

void explain_answers(const struct resolver *resolver, struct answers *answers)
{
	const struct resolver_options *options = &resolver->options;
	bool assumes_no_slide = options->modules && !options->has_slide && !options->kallsyms && !options->explain;

	answers->has_evidence = resolver->is_in_dump;
	if (answers->has_evidence)
		weigh_by_dump(resolver->space, answers);
	note_miss(resolver->space, answers);
	if (answers->miss.is_set && !(answers->miss.mapping && image_is_refused(answers->miss.mapping->image))) {
		if (options->maps)
			answers_note(answers, "the maps place no indexed code or data there");
		else if (resolver->is_in_dump)
			answers_note(answers, "the dump places no indexed code or data there");
	}
	vector_each (answer, &answers->list) {
		if (answer->mismatch == offset_at_end)
			answer->mismatch =
				"the offset is just past the symbol's end; for a return address, give --return";
		if (assumes_no_slide && answer->reading == READING_RUNTIME &&
		    answer->target->entry.kind == KIND_KERNEL) {
			answer->reading = READING_LINK;
			answers_note(answers,
				     "in no module, so read as a link address; if the kernel was moved (KASLR), give "
				     "--slide or --kallsyms");
		}
	}
}

static void suggest_other_reading(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	static const char *const phrases[] = { "a link address", "a file offset", "a file offset converted twice" };
	const target_list *linked = scope_linked(&resolver->scope);

	for (enum reading reading = 0; linked && linked->count <= MAX_OBJECTS_FOR_HINT && reading < READING_RUNTIME;
	     reading++) {
		auto_answers struct answers other = { 0 };

		if (reading == chosen_reading(resolver) ||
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

	if (!resolver->options.explain && !query->module)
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
		else if (resolver->options.file_offset && !(entry->flags & OBJECT_HAS_FILE_OFFSETS))
			answers_note(answers,
				     "only the debug file of %s is indexed, and its file offsets are not the real "
				     "file's; add that too",
				     entry->name);
	}
	if (chosen_reading(resolver) == READING_LINK)
		answers_note(answers,
			     "nothing in scope has this %slink address; for a runtime address, give --slide, "
			     "--kallsyms or --maps",
			     query->name && !is_digit(*query->name) ? "name or " : "");
}

void explain_miss(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	const target_list *module = query->module ? scope_module(resolver_scope(resolver), query->module) : NULL;

	if (module && !module->count)
		answers_note(answers, "module %s is not %s; `symdb add` takes it, or its package%s", query->module,
			     resolver->scope.is_everything || resolver->scope.with_modules ? "indexed" : "in scope",
			     resolver->scope.is_everything ? or_empty(unnamed_objects_hint(&resolver->targets)) : "");
	else if (query->has_address)
		explain_address(resolver, query, answers);
	else if (!answers->list.count)
		answers_note(
			answers,
			"nothing in scope has that name or place; --search '*%s*' lists similar names, demangled too",
			query->name);
}
