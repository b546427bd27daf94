#include "query/report/formats.h"

#include "query/core/core.h"
#include "query/vmcore/vmcore.h"

const struct dump_format *find_dump_format(int descriptor)
{
	/* A vmcore may be an ELF core too, so it is tried first. */
	static const struct dump_format *const formats[] = {
		&vmcore_format,
		&core_format,
	};

	array_each (format, formats)
		if ((*format)->recognizes(descriptor))
			return *format;
	return NULL;
}
