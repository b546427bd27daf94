/* A vmcore's file: its headers, its notes, its page tables, and its pages in each compression. */
#include <fcntl.h>

#include "query/vmcore/codecs.h"
#include "query/vmcore/dump_file.h"
#include "tests/fuzz/harness.h"

#define BLOCKS_READ 96

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_close int descriptor = open(as_file(data, size), O_RDONLY | O_CLOEXEC);
	CLEANUP(dump_file_close) struct dump_file file = { 0 };
	uint8_t bytes[2 * SMALLEST_PAGE];

	/* Few changes of a whole dump fall into a page. */
	unpack_page(CODEC_LZO, cursor_over(data, size, false), bytes, sizeof(bytes));
	if (!dump_file_open(descriptor, &file))
		return 0;
	for (uint64_t number = 0; number < BLOCKS_READ; number++)
		container_memory(&file.container, number * file.container.block_size);
	for (const char *line = file.vmcoreinfo; (line = strstr(line, ")=")); line++)
		memory_read(&file.memory, strtoull(line + 2, NULL, 16) + 1, bytes, sizeof(bytes));
	return 0;
}
