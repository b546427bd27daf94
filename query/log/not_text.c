#include "query/log/not_text.h"

#include "common/error.h"

#define EXAMINED_BYTES 4096
/* A serial line's noise has fewer control characters than this, and random bytes have a tenth. */
#define MIN_CONTROLS 16
#define BYTES_PER_CONTROL 20
#define UNPACK_WITH(command) "pipe a log through `" command "`, or unpack a dump into a file"

static const struct {
	const char *magic, *what, *advice;
} formats[] = {
	{ "\x1f\x8b", "compressed with gzip", UNPACK_WITH("zcat") },
	{ "\xfd\x37zXZ", "compressed with xz", UNPACK_WITH("xzcat") },
	{ "\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK_WITH("zstdcat") },
	{ "\x04\x22\x4d\x18", "compressed with lz4", UNPACK_WITH("lz4cat") },
	{ "BZh", "compressed with bzip2", UNPACK_WITH("bzcat") },
	{ "PK\x03\x04", "a zip archive", UNPACK_WITH("unzip -p") },
	{ "LPKSHHRH", "a journal file", "pipe `journalctl --file` of it" },
	{ "PERFILE2", "perf's data", "pipe `perf script` of it" },
	{ "\177ELF", "an ELF file", "give a core or a vmcore by its name, not on stdin, and a program to `symdb add`" },
	{ "KDUMP   ", "a vmcore", "give it by its name, not on stdin" },
};

bool check_is_text(const char *head, size_t length)
{
	size_t controls = 0;

	array_each (format, formats)
		if (length >= strlen(format->magic) && memcmp(head, format->magic, strlen(format->magic)) == 0)
			return fail("%s, not a log's text; %s", format->what, format->advice);
	length = min_u64(length, EXAMINED_BYTES);
	/* NUL bytes come from serial lines and UTF-16, and escapes from terminals. */
	for (size_t i = 0; i < length; i++)
		if (unlikely((unsigned char)head[i] < ' '))
			controls += head[i] && (head[i] < '\a' || head[i] > '\r') && head[i] != '\033';
	return controls < MIN_CONTROLS || controls * BYTES_PER_CONTROL < length ||
	       fail("a binary file, not a log's text");
}
