/* BTF, alone and as a module's that continues itself. */
#include "build-db/types/btf.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/type_walk.h"

static void read_and_ask(struct cursor btf, struct cursor base)
{
	CLEANUP(string_pool_deinit) struct string_pool pool = { 0 };
	auto_object struct object object = { .pool = &pool, .flags = OBJECT_IS_64_BIT };
	btf_variables variables = { 0 };

	if (read_btf(btf, base, &object, &variables))
		ask_about_types(&object);
	vector_free(&variables);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor btf = cursor_over(data, size, false);

	read_and_ask(btf, size % 2 ? btf : (struct cursor){ 0 });
	return 0;
}
