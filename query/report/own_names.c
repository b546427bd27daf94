#include "query/report/own_names.h"

#include "common/line_reader.h"
#include "query/crash/function_roles.h"

#define MAX_OWN_NAMES 10000

static bool take_line(void *context, const char *line)
{
	static const struct {
		const char *word;
		unsigned role;
	} rows[] = { { "reporter", WRITES_REPORT },
		     { "handler", HANDLES_FAULT },
		     { "helper", GENERAL_HELPER },
		     { "library", SYSTEM_LIBRARY },
		     { "own", IS_OWN } };
	size_t *count = context;

	if (++*count > MAX_OWN_NAMES)
		return fail("there are more than %u names, which is the limit", MAX_OWN_NAMES);
	array_each (row, rows) {
		const char *name = line;

		if (scan_literal(&name, row->word) && scan_blanks(&name) && *name) {
			add_function_roles(name, row->role);
			return true;
		}
	}
	return fail("a line must be `reporter`, `handler`, `helper`, `library` or `own`, and then a name");
}

bool read_own_names(void)
{
	const char *named = or_empty(getenv("SYMQ_FUNCTIONS"));
	const char *folder = or_empty(getenv("XDG_CONFIG_HOME"));
	auto_free char *path = *named    ? must_copy(named)
			       : *folder ? must_format("%s/symq/functions", folder)
					 : must_format("%s/.config/symq/functions", or_empty(getenv("HOME")));
	size_t count = 0;

	return (!*named && access(path, F_OK) != 0) || read_text_file(path, take_line, &count) ||
	       fail_within("%s", path);
}
