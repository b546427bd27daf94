/* What a stream is, by its first bytes. */
#include "common/bounds.h"
#include "common/error.h"
#include "query/dump/headers.h"
#include "query/input/layer.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HEAD_SIZE 4096
#define SECTOR_SIZE 512
/* A serial line's noise has fewer control characters than this, and random bytes have a tenth. */
#define MIN_CONTROLS 16
#define BYTES_PER_CONTROL 20
/* An ELF header with one segment has more. */
#define MIN_NUMBERS 8
/* Tables of strings, as a dump's memory has, hold more NULs than this. */
#define BYTES_PER_CONTROL_AFTER_ZEROS 200

/* A format is a layer of packing, or a dump, or else is refused. */
static const struct format {
	const char *magic;
	layer_opener *open_layer;
	enum input_kind kind;
	const char *refusal;
	size_t offset;
} formats[] = {
	{ "\x1f\x8b", open_gzip },
	{ "\xfd\x37zXZ", open_compressed },
	{ "\x28\xb5\x2f\xfd", open_compressed },
	{ "\x50\x2a\x4d\x18", open_compressed }, /* pzstd's */
	{ "\x04\x22\x4d\x18", open_compressed },
	{ "BZh", open_compressed },
	{ "KDUMP   ", .kind = INPUT_VMCORE },
	{ "DISKDUMP", .kind = INPUT_VMCORE },
	{ "__CURSOR=", .kind = INPUT_LOG }, /* the journal's export has binary numbers */
	{ "PK\x03\x04", .refusal = "a zip archive; unpack it, or pipe a file of it through `unzip -p`" },
	{ "ustar", .refusal = "a tar archive; unpack it, and give the folder", .offset = 257 },
	{ "MDMP\x93\xa7", .refusal = "a minidump, which symq does not read; `minidump-2-core` makes a core of it" },
	{ "LPKSHHRH", .refusal = "a journal file, not a log's text; pipe `journalctl --file` of it" },
	{ "PERFILE2", .refusal = "perf's data, not a log's text; pipe `perf script` of it" },
};

/*
 * Reads enough to judge by, without waiting for more than a line of a live log. Returns whether it passed over a
 * sector of zeros, which a log has after logrotate's `copytruncate`, and a dump whose header is lost.
 */
static bool read_head(struct input *input)
{
	uint64_t zeros = 0;

	while (input_read_ahead(input)) {
		struct span head = unread_bytes(input);
		size_t length = 0;

		while (length < head.length && !head.start[length])
			length++;
		if (zeros + length >= SECTOR_SIZE) {
			zeros += length;
			input->used += length;
			head = unread_bytes(input);
		}
		if (head.length >= (zeros ? INPUT_BLOCK_SIZE : HEAD_SIZE) ||
		    (memchr(head.start, '\n', head.length) && has_paused(input, 0)))
			break;
	}
	return zeros;
}

/* Single NULs come from serial lines and UTF-16, and escapes from terminals. Runs of NULs are in binary numbers. */
static bool is_text(struct span head, bool follows_zeros)
{
	const uint8_t *bytes = (const uint8_t *)head.start;
	size_t controls = 0;
	size_t numbers = 0;
	size_t length = 0;

	for (size_t i = 0; i < min_u64(head.length, follows_zeros ? INPUT_BLOCK_SIZE : HEAD_SIZE); i++) {
		if (!bytes[i])
			continue;
		length++;
		controls += bytes[i] < ' ' && (bytes[i] < '\a' || bytes[i] > '\r') && bytes[i] != '\033';
		controls += follows_zeros && (bytes[i] == 0xff || !bytes[i + 1]);
		numbers += bytes[i] != '\n' && bytes[i] != '\r' && i + 4 < head.length && !load_le32(bytes + i + 1);
	}

	bool is_sparse = head.length >= HEAD_SIZE && length < HEAD_SIZE / 8;

	return numbers < MIN_NUMBERS && !(is_sparse && controls) &&
	       (controls < MIN_CONTROLS ||
		controls * (follows_zeros ? BYTES_PER_CONTROL_AFTER_ZEROS : BYTES_PER_CONTROL) < length);
}

static bool identify_elf(struct input *input, struct span head)
{
	uint8_t bytes[sizeof(Elf64_Ehdr)] = { 0 };
	struct elf_header header;

	memcpy(bytes, head.start, min_u64(head.length, sizeof(bytes)));
	if (!parse_elf_header(bytes, &header) || header.type != ET_CORE)
		return fail("an ELF file, but not a core; `symdb add` takes a program");

	struct cursor table =
		cursor_at(cursor_over(head.start, head.length, header.is_big_endian), header.segments_offset);

	input->kind = INPUT_CORE;
	for (unsigned i = 0; i < header.segment_count; i++) {
		struct program_header segment = parse_program_header(&header, &table);

		/* With PN_XNUM, the table may be shorter than the header says. */
		if (table.has_overrun || (segment.type != PT_LOAD && segment.type != PT_NOTE))
			break;
		/* A process has no physical addresses. QEMU's dump of s390x or ppc64 has one segment, at 0. */
		if (segment.type == PT_LOAD &&
		    (segment.physical_address || (header.segment_count == 2 && !segment.address)))
			input->kind = INPUT_VMCORE;
	}
	return true;
}

bool identify(struct input *input, layer_opener **open_layer)
{
	bool follows_zeros = read_head(input);
	struct span head = unread_bytes(input);

	if (!head.length && input_problem(input))
		return fail("%s", input_problem(input));
	if (follows_zeros)
		return (head.length && is_text(head, true)) ||
		       fail("it starts with zeros, and is no text; it may be a dump that has lost its header");
	if (starts_with(head.start, ELFMAG))
		return identify_elf(input, head);
	/* The flattened form, as `makedumpfile -F` writes it. That program's messages may start a log. */
	if (head.length > strlen("makedumpfile") && equal(head.start, "makedumpfile")) {
		input->kind = INPUT_VMCORE;
		return true;
	}
	array_each (format, formats)
		if (head.length > format->offset && starts_with(head.start + format->offset, format->magic)) {
			*open_layer = format->open_layer;
			input->kind = format->kind;
			return !format->refusal || fail("%s", format->refusal);
		}
	/* A report without a dump may still hold a trace. */
	if (starts_with(head.start + (starts_with(head.start, BYTE_ORDER_MARK) ? 3 : 0), "ProblemType: ")) {
		*open_layer = skip_to_apport_dump(input) ? open_apport_dump : NULL;
		return *open_layer || unread_bytes(input).length < MAX_APPORT_FIELDS ||
		       fail("an apport report with no dump in its first %u MiB, which is the limit",
			    MAX_APPORT_FIELDS >> 20);
	}
	return is_text(head, false) || fail("a binary file, and neither a log nor a dump");
}
