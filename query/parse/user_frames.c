/* Locations in user space. Each dialect is a function that recognizes its own line. */
#include "query/parse/dialects.h"

#define MAX_REMEMBERED_BUILD_IDS 1024

/* A location whose strings are still in the line. */
struct sighting {
	struct location location;
	struct span text, path, name, build_id;
};

static struct span between(const char *start, const char *end)
{
	return (struct span){ start, (size_t)(end - start) };
}

static struct span build_id_after(const char *cursor)
{
	cursor = after(cursor, "(BuildId: ");
	return (struct span){ cursor, cursor ? hex_length(cursor) : 0 };
}

/* Moves past `#N` and the blanks after it. */
static bool scan_frame_number(const char **cursor, uint64_t *number)
{
	for (const char *next = *cursor; (next = after(next, "#"));)
		if (scan_decimal(&next, number) && scan_blanks(&next)) {
			*cursor = next;
			return true;
		}
	return false;
}

/* [START+LEN] or [OFF,START+LEN], after its `[`. */
static bool scan_mapping(const char **cursor, struct location *location)
{
	uint64_t start;

	if (!scan_hex(cursor, &start))
		return false;
	location->file_offset = start;
	location->has_file_offset = scan_literal(cursor, ",");
	if (location->has_file_offset && !scan_hex(cursor, &start))
		return false;
	location->offset = location->address - start;
	return scan_literal(cursor, "+") && scan_hex(cursor, &location->size) && scan_literal(cursor, "]");
}

/* segfault at 0 ip IP ... in libc.so.6[START+LEN], and traps: ... ip:IP ... in libc.so.6[OFF,START+LEN] */
static bool read_fault(const char *line, struct sighting *seen)
{
	const char *in = strstr(line, " in ");
	const char *cursor = in ? after(line, " ip ") ?: after(line, " ip:") ?: after(line, " nip ") : NULL;

	if (!cursor || !scan_hex(&cursor, &seen->location.address) || !(in = after(cursor, " in ")))
		return false;

	const char *open = strchr(in, '[');

	if (!open)
		return false;
	cursor = open + 1;
	if (!scan_mapping(&cursor, &seen->location))
		return false;
	seen->location.kind = USER_FROM_MAPPING;
	seen->path = between(in, open);
	seen->text = between(seen->path.start, cursor);
	return true;
}

/* #00 pc 000000000004e3ac  /lib.so (f+164) (BuildId: ...) */
static bool read_android(const char *line, struct sighting *seen)
{
	uint64_t number;

	if (!scan_frame_number(&line, &number) || !scan_literal(&line, "pc") || !scan_blanks(&line))
		return false;
	seen->text.start = line;
	if (!scan_hex(&line, &seen->location.offset) || !scan_word(&line, &seen->path))
		return false;
	seen->location.kind = USER_LINK_ADDRESS;
	seen->text = between(seen->text.start, line);
	seen->build_id = build_id_after(line);
	return true;
}

/* A sanitizer's #1 0x... (/lib/x.so+0xa8d9) (BuildId: ...), and systemd's #1  0x... n/a (bash + 0x9ad22) */
static bool read_numbered(const char *line, struct sighting *seen)
{
	struct location *location = &seen->location;
	const char *plus = NULL;
	uint64_t number;

	if (!scan_frame_number(&line, &number) || !starts_with(line, "0x") || !scan_hex(&line, &location->address))
		return false;
	for (const char *next = line; (next = strchr(next, '+')); next++)
		plus = starts_with(skip_blanks(next + 1), "0x") ? next : plus;

	const char *open = plus ? memrchr(line, '(', (size_t)(plus - line)) : NULL;
	const char *cursor = plus ? skip_blanks(plus + 1) : NULL;

	if (!open || !scan_hex(&cursor, &location->offset) || *cursor != ')')
		return false;

	bool is_systemd = plus[-1] == ' ';

	location->kind = is_systemd ? USER_FROM_BASE : USER_LINK_ADDRESS;
	location->role = is_systemd && number ? ROLE_RETURN : ROLE_PC;
	seen->path = between(open + 1, plus - is_systemd);
	seen->text = between(open + 1, cursor);
	seen->build_id = build_id_after(cursor);
	return true;
}

/* lib.so(f+0x85) [0x...], lib.so(+0x2724a) [0x...] and ./prog[0x40114f] */
static bool read_backtrace(const char *line, struct sighting *seen)
{
	struct location *location = &seen->location;
	const char *bracket = strrchr(line, '[');
	const char *cursor = bracket ? bracket + 1 : "";

	/* The kernel's own lines end in small numbers, such as `lint[0x1]`. */
	if (!starts_with(cursor, "0x") || !scan_hex(&cursor, &location->address) || !scan_literal(&cursor, "]") ||
	    *cursor || location->address < SMALLEST_PAGE)
		return false;

	const char *end = bracket - (bracket - line >= 2 && starts_with(bracket - 2, ") "));
	const char *start = end;

	while (start > line && !is_blank(start[-1]))
		start--;

	const char *open = end > start && end[-1] == ')' ? memrchr(start, '(', (size_t)(end - start)) : NULL;
	const char *plus = open ? memrchr(open, '+', (size_t)(end - open)) : NULL;

	seen->path = between(start, open ?: end);
	seen->text = between(start, plus ? end : cursor);
	location->role = ROLE_RETURN;
	location->kind = USER_LINK_ADDRESS;
	location->offset = location->address;
	if (!plus)
		return !open || open[1] == ')';
	seen->name = between(open + 1, plus);
	location->kind = seen->name.length ? USER_SYMBOL : USER_LINK_ADDRESS;
	cursor = plus + 1;
	return scan_hex(&cursor, &location->offset) && *cursor == ')';
}

void user_state_deinit(struct user_state *state)
{
	string_list_free(&state->names);
	string_list_free(&state->build_ids);
}

/* Module libc.so.6 with build-id 1234... */
static void remember_build_id(const char *line, struct user_state *state)
{
	const char *cursor = after(line, "odule "); /* `Module` or `Found module` */
	struct span name;

	if (state->names.count && (strstr(line, " dumped core") || state->names.count == MAX_REMEMBERED_BUILD_IDS))
		user_state_deinit(state);
	if (!cursor || !scan_word(&cursor, &name) || !(cursor = after(cursor, "with build-id")))
		return;
	cursor += strspn(cursor, ": ");
	vector_push(&state->names, copy_span(name));
	vector_push(&state->build_ids, must_copy_part(cursor, hex_length(cursor)));
}

static char *recall_build_id(const struct user_state *state, const char *path)
{
	for (size_t i = state->names.count; i--;)
		if (equal(base_name(state->names.items[i]), base_name(path)) && *state->build_ids.items[i])
			return must_copy(state->build_ids.items[i]);
	return NULL;
}

void read_user_frames(const char *line, struct user_state *state, location_list *locations)
{
	static bool (*const dialects[])(const char *, struct sighting *) = { read_fault, read_android, read_numbered,
									     read_backtrace };

	remember_build_id(line, state);
	array_each (dialect, dialects) {
		struct sighting seen = { 0 };
		struct location *location = &seen.location;

		if (!(*dialect)(line, &seen) || !seen.path.length)
			continue;
		location->text = copy_span(seen.text);
		location->name = copy_span(seen.name);
		location->module = copy_span(seen.path);
		location->build_id = location->kind == USER_FROM_BASE ? recall_build_id(state, location->module)
								      : copy_span(seen.build_id);
		vector_push(locations, *location);
		return;
	}
}
