#include "query/crash/answer.h"

#include <stdarg.h>

const char offset_at_end[] = "the offset is just past the symbol's end";

void answers_clear(struct answers *answers)
{
	answers->list.count = 0;
	answers->unvisited = 0;
	answers->is_listing = false;
	free(answers->note);
	answers->note = NULL;
	answers->miss = (struct miss){ 0 };
}

void answers_deinit(struct answers *answers)
{
	answers_clear(answers);
	vector_free(&answers->list);
}

void answers_note(struct answers *answers, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!answers->note && vasprintf(&answers->note, format, arguments) < 0)
		out_of_memory();
	va_end(arguments);
}

void answers_add_mismatch(struct answers *answers, struct target *target, const char *reason)
{
	vector_push(&answers->list,
		    (struct answer){ .target = target, .location.status = SYMQ_ABSENT, .mismatch = reason });
}

void drop_needless_mismatches(struct answers *answers)
{
	vector_prefer(answer, &answers->list, !answer->mismatch);
}

bool read_section_of(const struct answer *answer, struct section_info *section)
{
	return index_section(answer->target->index, location_section(&answer->location), section);
}

bool any_in_code(const struct answers *answers)
{
	struct section_info section;

	vector_each (answer, &answers->list)
		if (!answer->mismatch && read_section_of(answer, &section) && section.flags & SECTION_EXECUTABLE)
			return true;
	return false;
}

const char *reading_name(enum reading reading)
{
	static const char *const names[READING_COUNT] = { "link", "file-offset", "file-offset-twice", "runtime" };

	return names[reading];
}
