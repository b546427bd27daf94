#include "query/crash/resolution.h"

#include <stdarg.h>

void resolution_destroy(struct resolution *resolution)
{
	if (!resolution)
		return;
	if (resolution->sharers) {
		resolution->sharers--;
		return;
	}
	answers_deinit(&resolution->answers);
	string_list_free(&resolution->remarks);
	free(resolution->error);
	free(resolution->missing_release);
	free(resolution);
}

struct resolution *resolution_begin(struct location *location)
{
	resolution_destroy(location->resolution);
	location->resolution = must_allocate(1, sizeof(*location->resolution));
	location->resolution->is_return = location->role == ROLE_RETURN || location->role == ROLE_LANDING;
	return location->resolution;
}

void resolution_remark(struct resolution *resolution, const char *format, ...)
{
	va_list arguments;
	char *remark;

	va_start(arguments, format);
	if (vasprintf(&remark, format, arguments) < 0)
		out_of_memory();
	va_end(arguments);
	vector_push(&resolution->remarks, remark);
}

void resolution_fail(struct resolution *resolution)
{
	resolution->answers.list.count = 0;
	resolution->error = resolution->error ?: must_copy(error_message());
}
