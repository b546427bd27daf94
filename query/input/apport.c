/*
 * Ubuntu's reports in /var/crash. A field is `Key: value`, and goes on in lines that start with a blank. A dump is a
 * field whose lines are base64, each padded by itself, of a compressed file.
 */
#include "common/bounds.h"
#include "common/error.h"
#include "query/input/layer.h"

struct decoder {
	uint32_t bits;
	unsigned bit_count;
	bool is_at_line_start;
};

bool skip_to_apport_dump(struct input *input)
{
	static const char *const keys[] = { "\nCoreDump: base64", "\nVmCore: base64" };
	size_t searched = 0;

	do {
		struct span fields = unread_bytes(input);

		array_each (key, keys) {
			const char *found =
				memmem(fields.start + searched, fields.length - searched, *key, strlen(*key));

			if (found) {
				input->used += (size_t)(found - fields.start) + strlen(*key);
				return true;
			}
		}
		searched = fields.length - min_u64(fields.length, strlen(*keys));
	} while (input_read_ahead(input) && searched < MAX_APPORT_FIELDS);
	return false;
}

/* -1 for a character that is no digit. */
static int base64_value(char c)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	static _Thread_local signed char values[256];

	for (size_t i = 0; !values['/'] && i < sizeof(digits) - 1; i++)
		values[(unsigned char)digits[i]] = (signed char)(i + 1);
	return values[(unsigned char)c] - 1;
}

static bool produce_from_base64(struct input *layer)
{
	struct decoder *decoder = layer->state;
	struct span lines = input_take(layer->packed);

	for (const char *c = lines.start; c < lines.start + lines.length; c++) {
		int value = base64_value(*c);

		if (decoder->is_at_line_start && *c != ' ')
			return false;
		decoder->is_at_line_start = *c == '\n';
		if (value < 0 && *c != '=' && !isspace((unsigned char)*c))
			return end_early(layer, "the dump in it is damaged: it is not base64");
		decoder->bits = decoder->bits << 6 | (uint32_t)(value & 63);
		decoder->bit_count = value < 0 ? 0 : decoder->bit_count + 6;
		if (decoder->bit_count >= 8)
			put_char(&layer->bytes, (char)(decoder->bits >> (decoder->bit_count -= 8)));
	}
	return lines.length;
}

bool open_apport_dump(struct input *layer)
{
	layer->produce = produce_from_base64;
	layer->release = free;
	layer->state = must_allocate(1, sizeof(struct decoder));
	return input_read_ahead(layer) || fail("%s", input_problem(layer) ?: "it is cut short before its dump");
}
