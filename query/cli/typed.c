#include "query/cli/typed.h"

#include <inttypes.h>

#include "common/elf_file.h"
#include "query/input/input.h"
#include "query/lib/source_path.h"
#include "query/output/details.h"
#include "query/resolve/plain_name.h"
#include "query/resolve/reopen.h"
#include "query/resolve/source_lines.h"
#include "query/resolve/written_names.h"

/* Where the filter of names cannot narrow them down, a mistyped name should not read a whole large database. */
#define MAX_OBJECTS_FOR_WRITTEN_NAME 10000

static bool resolve_line(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	struct scope *scope = resolver_scope(resolver);
	auto_free char *file = must_copy_part(query->name, query->file_length);
	struct line_search search = { .file = file, .line = query->line };
	char name[SOURCE_FILE_NAME_SIZE];

	name_source_file(file, name);

	const target_list *candidates =
		query->module ? scope_module(scope, query->module) : scope_with_name(scope, name, NULL);
	bool lacks_module = query->module && candidates && !candidates->count;

	if (!candidates || !answer_source_line(scope->targets, candidates, &search, answers))
		return false;
	answers->is_listing = true;
	/* A symbol's name may have that shape too. */
	if (!search.has_file && !resolve(resolver, query, answers))
		return false;
	if (answers->list.count || lacks_module)
		return true;
	if (search.next_line)
		answers_note(answers, "that line has no code; the next that has is %s:%" PRIu32, file,
			     search.next_line);
	else if (search.has_file)
		answers_note(answers,
			     "that line has no code, nor has any later line of the file; is it of this version?");
	else
		answers_note(answers,
			     "nothing in scope has lines of that file; give the last components of its path, and "
			     "`symdb add` the debug file or package");
	return true;
}

static bool resolve_written_name(struct scope *scope, const struct query *query, struct answers *answers)
{
	struct plain_name parts = split_plain_name(query->name);
	struct span word = word_in_mangled_form(&parts);
	/* The filter knows whole identifiers, and one with a `$` is longer than the word. */
	auto_free char *identifier = must_copy_part(word.start, strchr(query->name, '$') ? 0 : word.length);
	const target_list *candidates =
		query->module ? scope_module(scope, query->module) : scope_with_name(scope, query->name, identifier);

	if (!candidates)
		return false;
	if (!scope->is_everything || query->module || candidates->count <= MAX_OBJECTS_FOR_WRITTEN_NAME)
		return answer_written_name(scope->targets, candidates, query, answers);
	answers_note(
		answers,
		"no symbol has exactly that name; in more than %u objects, a demangled name, a clone or an inlined "
		"function needs -e OBJECT, -k KERNEL or [MODULE]",
		MAX_OBJECTS_FOR_WRITTEN_NAME);
	return true;
}

bool resolve_typed(struct resolver *resolver, const struct query *query, struct answers *answers)
{
	if (query->line)
		return resolve_line(resolver, query, answers);
	if (!resolve(resolver, query, answers))
		return false;
	return answers->list.count || query->has_address ||
	       resolve_written_name(resolver_scope(resolver), query, answers);
}

void note_decimal_reading(struct resolver *resolver, const char *typed, bool is_return, struct answers *answers)
{
	auto_free char *parts = must_copy(typed);
	auto_answers struct answers other = { 0 };
	auto_text text line = { 0 };
	struct symq_frame frame;
	struct query query;

	if (!parse_query(parts, IN_DECIMAL, &query))
		return;
	query.is_return = is_return;
	if (!resolve_typed(resolver, &query, &other))
		return;
	vector_each (answer, &other.list) {
		if (!is_found(answer) || !reopen_answer(answer))
			continue;
		if (symq_next_frame(answer->target->index, &answer->location, &frame) == SYMQ_FOUND && frame.file &&
		    frame.line)
			put_format(&line, ", at %s:%" PRIu32, short_path(answer->target->index, frame.file),
				   frame.line);
		answers_note(answers,
			     "the offset was read as hex; in decimal, as gdb and bpftrace print it, it is %s+0x%" PRIx64
			     "%s%s; --decimal reads it so",
			     query.name, query.offset, text_string(&line), other.list.count > 1 ? " among others" : "");
		return;
	}
}

const char *advice_for_path(const char *path)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	struct stat status;

	if (stat(path, &status) != 0)
		return NULL;
	if (S_ISDIR(status.st_mode))
		return "that is a folder, not a query; --report or --group reads the crashes in it";
	if (is_dump_file(path))
		return "that is a core or a vmcore, not a query; --report shows its crash";
	if (S_ISREG(status.st_mode) && elf_file_open(path, &file))
		return "that is an ELF file, not a query; -e FILE QUERY asks about it";
	return "that is a file, not a query; --decode annotates a crash log, and --report shows each crash in it";
}
