#include "common/error.h"

#include <stdarg.h>

static _Thread_local char message[2048];
static _Thread_local int message_errno;

/* Formats aside first, because an argument may be the current message. */
static void compose(const char *format, va_list arguments, const char *cause)
{
	char composed[sizeof(message)];
	int length = vsnprintf(composed, sizeof(composed), format, arguments);

	if (cause && length >= 0 && (size_t)length < sizeof(composed))
		snprintf(composed + length, sizeof(composed) - (size_t)length, ": %s", cause);
	memcpy(message, composed, strlen(composed) + 1);
}

void error_set(int number, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	compose(format, arguments, number ? strerror(number) : NULL);
	va_end(arguments);
	message_errno = number;
}

void error_prefix(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	compose(format, arguments, message);
	va_end(arguments);
}

const char *error_message(void)
{
	return message;
}

int error_number(void)
{
	return message_errno;
}
