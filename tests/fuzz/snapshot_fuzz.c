/* What symq copies out of a dump, of a kernel or a module that is not indexed. */
#include "build-db/assemble/assemble.h"
#include "build-db/kernel/snapshot.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_assembly struct assembly assembly;
	auto_text text bytes = { 0 };

	assembly_init(&assembly);
	if (read_snapshot(cursor_over(data, size, false), &assembly.object, &assembly.shortfall))
		must_hold(assembly.object.strings[OBJECT_ID] && finish_assembly(&assembly, &bytes));
	else
		must_hold(*error_message());
	return 0;
}
