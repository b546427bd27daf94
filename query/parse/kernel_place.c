#include "query/parse/kernel_place.h"

#include <inttypes.h>

#define ADDRESS_DIGITS 8
#define SEGMENT_DIGITS 4

/* An address without brackets counts only at its full width, or a prefix's number might be taken for one. */
static bool drop_plain_address(struct lead *lead, uint64_t *address)
{
	struct lead rest = *lead;

	drop_blanks(&rest);

	struct span word = drop_name(&rest);
	size_t prefix = has_hex_prefix(word.start) ? strlen("0x") : 0;
	size_t digits = hex_length(word.start + prefix);

	if ((digits != ADDRESS_DIGITS && digits != 2 * (size_t)ADDRESS_DIGITS) || digits + prefix != word.length ||
	    (last_of(rest) && last_of(rest) != ' ') || !scan_hex(&word.start, address))
		return false;
	*lead = rest;
	return true;
}

/* Steps over `[<address>]`, a stack pointer, a PSW's mask, a code segment and the marks of an unreliable frame. */
static void read_lead(struct lead *lead, struct location *location)
{
	uint64_t value;

	if (!drop(lead, "("))
		drop(lead, "{");
	drop_blanks(lead);
	location->is_unreliable |= drop(lead, "?");
	while (drop_hex(lead, "[<", ADDRESS_DIGITS, ">]", &value) || drop_hex(lead, "[", ADDRESS_DIGITS, "]", &value) ||
	       drop_hex(lead, ":<", ADDRESS_DIGITS, ">", &value) || drop_plain_address(lead, &value)) {
		location->address = location->has_address ? location->address : value;
		location->has_address = true;
	}
	location->is_unreliable |= drop(lead, "(");
	drop_hex(lead, " ", SEGMENT_DIGITS, ":", &value);
	drop_blanks(lead);
}

bool is_only_prefix(struct lead lead)
{
	if (ends_with_words(lead, "kernel:") || ends_with_words(lead, "MESSAGE="))
		return true;
	if (drop(&lead, "="))
		return false;
	/* `pc :` has one blank, and the `warn  :` of `dmesg -x` two. */
	if (!drop(&lead, " :"))
		drop(&lead, ":");

	/* A prefix ends in a bracket, a number or some mark, and the kernel's own text in a word. */
	struct span word = drop_name(&lead);

	return !word.length || is_digit(*word.start);
}

/* What less, nano and systemctl put where they cut a line. */
static bool is_cut_mark(const char *rest)
{
	return equal(rest, ">") || equal(rest, "$") || equal(rest, "...") || equal(rest, "\xe2\x80\xa6");
}

/* ` [name]` or ` [name build-id]`. Returns false if the line is cut before the module's end. */
static bool read_module(struct kernel_place *place)
{
	const char *next = place->trail;
	struct span name;
	struct span build_id = { 0 };

	if (!scan_blanks(&next) || !scan_literal(&next, "["))
		return !is_cut_mark(next);
	for (name.start = next; is_letter(*next) || is_digit(*next) || *next == '_' || *next == '-';)
		next++;
	name.length = (size_t)(next - name.start);
	if (scan_blanks(&next)) {
		build_id = (struct span){ next, hex_length(next) };
		next += build_id.length;
	}
	if (!name.length || !scan_literal(&next, "]"))
		return !is_cut_mark(next);
	place->module = name;
	place->build_id = build_id;
	place->trail = next;
	return true;
}

/* A cut line has lost its module, and perhaps digits of its size, so it counts as a frame without either. */
static bool read_size(struct kernel_place *place)
{
	struct location *location = &place->location;
	const char *next = place->trail;

	if (scan_literal(&next, "/") && has_hex_prefix(next) && scan_hex(&next, &location->size)) {
		const char *offset_end = place->trail;

		place->trail = next;
		location->has_size = last_of(place->lead) == '<' || read_module(place);
		place->trail = location->has_size ? place->trail : offset_end;
		return true;
	}
	location->may_be_cut = next == place->trail;
	return last_of(place->lead) != '<' && is_cut_mark(next + strspn(next, "0x"));
}

/* `file:line` of one of the kernel's languages, or of an object without lines. Either part may be question marks. */
static bool scan_source(const char **cursor, struct span *file, uint64_t *line)
{
	static const char *const endings[] = { ".c", ".h", ".S", ".rs", ".o", ".inc", "??" };
	const char *start = skip_blanks(*cursor);
	struct lead path = { start, start + strcspn(start, " :") };
	const char *next = path.end;
	bool is_source = false;

	*file = between(start, path.end);
	*line = 0;
	array_each (ending, endings)
		is_source = is_source || drop(&path, *ending);
	if (!is_source || !scan_literal(&next, ":") || !(scan_decimal(&next, line) || scan_literal(&next, "?")))
		return false;
	if (scan_literal(&next, " (discriminator "))
		next = after(next, ")") ?: next;
	*cursor = next;
	return true;
}

bool find_decoded_place(const char *line, struct kernel_place *place)
{
	const char *open = strstr(line, " (");
	const char *next = open ? open + strlen(" (") : "";
	struct span file;
	uint64_t number;

	if (!scan_source(&next, &file, &number))
		return false;
	while (scan_source(&next, &file, &number))
		continue;
	*place = (struct kernel_place){ .location = { .kind = KERNEL_NAME, .has_source = true },
					.lead = { line, open },
					.sources = open + strlen(" ("),
					.trail = next };
	place->text = place->name = drop_name(&place->lead);
	if (!place->name.length || !scan_literal(&place->trail, ")"))
		return false;
	read_lead(&place->lead, &place->location);
	read_module(place);
	/* Most versions of the script leave out the module's brackets. */
	next = skip_blanks(place->trail);
	if (is_word_character(*next) && !place->module.length && scan_word(&next, &place->module))
		place->trail = next;
	return true;
}

/* Only the outermost of the functions has its name there. */
static void read_sources(const char *cursor, struct location *location)
{
	struct span file;

	for (uint64_t line; scan_source(&cursor, &file, &line);)
		vector_push(&location->logged,
			    (struct logged_call){ NULL, *file.start == '?' ? NULL : copy_span(file), line });
	if (location->logged.count && location->name)
		vector_last(&location->logged)->function = must_copy(location->name);
}

bool find_named_place(const char *start, struct kernel_place *place)
{
	for (const char *plus = start; (plus = strstr(plus, "+0x")); plus++) {
		*place = (struct kernel_place){ .location.kind = KERNEL_SYMBOL,
						.lead = { start, plus },
						.trail = plus + 1 };
		place->name = drop_name(&place->lead);
		if (!place->name.length || !scan_hex(&place->trail, &place->location.offset) || !read_size(place))
			continue;
		place->text = between(place->name.start, place->trail);
		read_lead(&place->lead, &place->location);
		return true;
	}
	return false;
}

/* ` (unreliable)`, arm64's letters for how it found a frame, and the rest of a WARN's line. */
static void drop_remarks(struct lead *lead)
{
	struct lead rest = *lead;
	const char *task = is_digit(last_of(rest)) ? strstr(lead->start, ", CPU#") : NULL;

	if (task) {
		lead->end = task;
	} else if (!drop(lead, " (unreliable)") && drop(&rest, ")")) {
		struct span letters = drop_name(&rest);

		if (letters.length && strspn(letters.start, "CFKLPTU") == letters.length && drop(&rest, " ("))
			*lead = rest;
	}
}

bool find_bare_place(const char *line, const char *end, struct kernel_place *place)
{
	struct lead lead = { line, end };

	drop_remarks(&lead);

	const char *trail = lead.end;

	drop(&lead, ")");

	struct span word = drop_name(&lead);
	const char *cursor = word.start;
	uint64_t address = 0;

	if (word.length
		    ? !starts_with(cursor, "0x") || !scan_hex(&cursor, &address) || cursor != word.start + word.length
		    : last_of(lead) != ']')
		return false;
	*place = (struct kernel_place){
		.location = { .kind = KERNEL_ADDRESS, .address = address, .has_address = word.length },
		.lead = lead,
		.trail = trail,
		.is_bracketed = lead_contains(lead, ">]")
	};
	read_lead(&place->lead, &place->location);
	return place->location.has_address && (word.length || place->is_bracketed);
}

struct location location_of_place(const struct kernel_place *place)
{
	struct location location = place->location;

	location.text = copy_span(place->text) ?: must_format("0x%" PRIx64, location.address);
	location.name = copy_span(place->name);
	location.module = copy_span(place->module);
	location.build_id = copy_span(place->build_id);
	if (place->sources || *place->trail)
		read_sources(place->sources ?: place->trail, &location);
	/* arm64's (L) is the link register at an exception, which may be stale. */
	location.is_unreliable |=
		starts_with(skip_blanks(place->trail), "(unreliable)") || starts_with(place->trail, " (L");
	return location;
}
