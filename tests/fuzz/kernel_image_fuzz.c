/* A boot image, through its wrappers and compressions to its kallsyms tables, exports, BTF and ORC. */
#include "build-db/assemble/assemble.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_assembly struct assembly assembly;
	auto_text text bytes = { 0 };
	bool is_other;

	assembly_init(&assembly);
	if (assemble_boot_image(&assembly, as_file(data, size),
				(struct read_request){ .name = "vmlinuz", .threads = 1 }, &is_other))
		must_hold(assembly.object.strings[OBJECT_ID] && finish_assembly(&assembly, &bytes));
	else
		must_hold(*error_message());
	return 0;
}
