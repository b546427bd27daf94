#include "query/report/formats.h"

#include "query/core/core.h"
#include "query/vmcore/vmcore.h"

struct dump *open_dump(struct input *input, struct resolver *resolver)
{
	if (input->kind == INPUT_LOG) {
		error_set(0, "not a core or a vmcore");
		return NULL;
	}

	const struct dump_format *format = input->kind == INPUT_CORE ? &core_format : &vmcore_format;
	int descriptor = input_file(input);
	struct dump *dump = descriptor < 0 ? NULL : format->open(descriptor, resolver);
	const char *problem = input_problem(input);

	if (problem && dump)
		vector_push(&dump->notes, must_format("it could not be unpacked whole: %s", problem));
	else if (problem)
		error_prefix("%s", problem);
	return dump;
}
