#include "query/parse/code_bytes.h"

#include "query/parse/lead.h"

#define LISTED_ADDRESS_DIGITS 16

static void add_bytes(struct code_dump *dump, const char *digits, size_t size, bool is_big_endian)
{
	struct faulting_code *code = &dump->code;

	for (size_t i = 0; i < size && code->size < MAX_CODE_BYTES; i++) {
		const char *pair = digits + 2 * (is_big_endian ? i : size - 1 - i);

		code->bytes[code->size++] = (uint8_t)(hex_value(pair[0]) * 16 + hex_value(pair[1]));
	}
}

/* `#00000000003b0c30: af000000  mc 0,0`. The PSW points at the line with `>`, and `#` or `*` is the one before. */
static bool read_listed(const char *line, bool has_trapped, struct code_dump *dump)
{
	for (const char *colon = line; (colon = strstr(colon, ": ")); colon++) {
		struct lead lead = { line, colon };
		struct span address = drop_name(&lead);
		size_t digits = hex_length(colon + 2);
		char mark = last_of(lead);

		if (address.length != LISTED_ADDRESS_DIGITS || hex_length(address.start) != address.length || !digits ||
		    digits % 4)
			continue;
		if (has_trapped ? mark == '#' || mark == '*' : mark == '>') {
			dump->has_fault = scan_hex(&address.start, &dump->code.address);
			dump->code.fault = dump->code.size;
		}
		add_bytes(dump, colon + 2, digits / 2, true);
		return true;
	}
	return false;
}

/* Bytes, halfwords or words, with the one that faulted in `<>` or `()`. */
static bool read_units(const char *next, bool is_big_endian, struct code_dump *dump)
{
	size_t count = 0;

	for (struct span word; scan_word(&next, &word); count++) {
		bool is_fault =
			word.length > 2 && strchr("<(", *word.start) && strchr(">)", word.start[word.length - 1]);
		size_t digits = hex_length(word.start + is_fault);

		if (strspn(word.start + is_fault, "X?") >= 4) {
			/* Only the unbroken run around the fault is of use. */
			dump->has_hole |= dump->has_fault || is_fault;
			dump->code.size = dump->has_fault ? dump->code.size : 0;
			continue;
		}
		if (digits + 2 * (size_t)is_fault != word.length || (digits != 2 && digits != 4 && digits != 8))
			break;
		if (dump->has_hole)
			continue;
		if (is_fault && !dump->has_fault && dump->code.size < MAX_CODE_BYTES) {
			dump->has_fault = true;
			dump->code.fault = dump->code.size;
			dump->code.is_thumb = digits == 4;
		}
		add_bytes(dump, word.start + is_fault, digits / 2, is_big_endian);
	}
	return count > 0;
}

bool read_code_line(const char *line, bool is_big_endian, bool has_trapped, struct code_dump *dump)
{
	bool is_first = !dump->line_count++;

	if ((is_first || dump->is_listing) && read_listed(line, has_trapped, dump)) {
		dump->is_listing = true;
		return true;
	}
	return !dump->is_listing && (read_units(line, is_big_endian, dump) || (is_first && !*line));
}
