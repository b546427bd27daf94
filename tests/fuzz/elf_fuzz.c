/* An ELF file, on its way to an index. Whatever is accepted must give an index that reads back. */
#include <fcntl.h>

#include "build-db/normalize/normalize.h"
#include "build-db/read/read.h"
#include "build-db/write/write.h"
#include "query/lib/lookup.h"
#include "tests/fuzz/harness.h"

static void check_index(const text *bytes, struct string_pool *pool)
{
	auto_index struct symq_index *index = symq_index_open(as_file(bytes->items, bytes->count));
	auto_object struct object object = { .pool = pool };
	struct symq_location location;
	struct symq_frame frame;
	enum symq_status status;

	must_hold(index && read_index(index, &object));
	vector_each (symbol, &object.symbols) {
		must_hold(lookup_key(index, symbol->key, &location) != SYMQ_ERROR);
		while ((status = symq_next_frame(index, &location, &frame)) != SYMQ_ABSENT)
			must_hold(status == SYMQ_FOUND);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* On the heap, where ASan sees its ends. */
	auto_free uint8_t *copy = memcpy(must_allocate(size, 1), data, size);
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	CLEANUP(string_pool_deinit) struct string_pool pool = { 0 };
	auto_object struct object object = { .pool = &pool };
	auto_text text bytes = { 0 };
	struct read_request request = { .file = &file, .name = "input", .threads = 1 };
	struct shortfall shortfall = { 0 };

	if (elf_file_open_memory(copy, size, &file) && classify_elf(&file, request.name) != ELF_UNUSABLE) {
		file.descriptor = open(as_file(data, size), O_RDONLY | O_CLOEXEC);
		if (read_elf(&request, &object, &shortfall)) {
			normalize(&object);
			must_hold(encode_index(&object, &bytes));
			check_index(&bytes, &pool);
		}
	}
	/* symdb maps its input read-only. */
	must_hold(memcmp(copy, data, size) == 0);
	return 0;
}
