#include "query/decode/remarks.h"

#include <search.h>
#include <stdarg.h>

/* Past this many, the earlier ones are forgotten, so that memory stays bounded. */
#define MAX_REMEMBERED 4096

static int compare_strings(const void *left, const void *right)
{
	return strcmp(left, right);
}

void remarks_deinit(struct remarks *remarks)
{
	tdestroy(remarks->said, free);
	remarks->said = NULL;
	remarks->count = 0;
}

void remark_once(struct remarks *remarks, const char *format, ...)
{
	va_list arguments;
	char *message;

	va_start(arguments, format);
	if (vasprintf(&message, format, arguments) < 0)
		out_of_memory();
	va_end(arguments);
	if (tfind(message, &remarks->said, compare_strings)) {
		free(message);
		return;
	}
	if (++remarks->count > MAX_REMEMBERED)
		remarks_deinit(remarks);
	if (!tsearch(message, &remarks->said, compare_strings))
		out_of_memory();
	text_flush(remarks->output);
	say("%s", message);
}
