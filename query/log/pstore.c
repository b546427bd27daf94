#include "query/log/pstore.h"

#include "common/bounds.h"
#include "common/error.h"
#include "common/line_reader.h"
#include "query/parse/words.h"

#define MAX_PSTORE_SIZE (64U << 20)
#define MAX_HEADER_LENGTH 64
/* How many earlier parts, earlier logs and matching lines are tried for each one. */
#define MAX_PARTS_APART 512
#define MAX_JOINED_LOGS 8
#define MAX_TRIES 8
/* Each short dump is sought in the whole of a long one. After this many bytes, the rest are read apart. */
#define MAX_SEARCHED_BYTES (4ULL << 30)
#define STAMP_LENGTH strlen("[    1.000000]")

struct pstore_part {
	struct pstore_log log;
	char dump[MAX_HEADER_LENGTH]; /* its reason and count, as `Panic#2`; empty for a copy of the console */
	uint64_t number;
	size_t first; /* which part came first of its dump */
};

static bool is_console(const char *path)
{
	return starts_with(base_name(path), "console-ramoops") || starts_with(base_name(path), "console-pstore");
}

static bool has_pstore_name(const char *path)
{
	return starts_with(base_name(path), "dmesg-") || equal(base_name(path), "dmesg.txt") || is_console(path);
}

static size_t root_length(const char *path)
{
	size_t length = (size_t)(base_name(path) - path);

	for (size_t next = length; next-- && (is_digit(path[next]) || path[next] == '/');)
		length = !next || path[next - 1] == '/' ? next : length;
	return length;
}

bool is_same_pstore(const char *path, const char *other)
{
	return has_pstore_name(path) && has_pstore_name(other) && root_length(path) == root_length(other) &&
	       memcmp(path, other, root_length(path)) == 0;
}

/* `Panic#2 Part1` */
static bool read_header(struct line line, struct pstore_part *part)
{
	char header[MAX_HEADER_LENGTH] = { 0 };
	const char *next = header;
	uint64_t count;

	line = line_trimmed(line);
	memcpy(header, line.bytes, line.length < sizeof(header) ? line.length : 0);
	while (is_letter(*next))
		next++;
	*part = (struct pstore_part){ 0 };
	if (next == header || !scan_literal(&next, "#") || !scan_decimal(&next, &count))
		return false;
	memcpy(part->dump, header, (size_t)(next - header));
	return scan_literal(&next, " Part") && parse_decimal(next, &part->number);
}

/* systemd's dmesg.txt names each part's file. */
static bool is_file_label(struct line line)
{
	line = line_trimmed(line);
	return line.length > strlen("dmesg-") && memcmp(line.bytes, "dmesg-", strlen("dmesg-")) == 0 &&
	       line.bytes[line.length - 1] == ':';
}

/* ramoops ends each file with what its error correction has found. */
static bool is_correction_notice(struct line line)
{
	static const char *const notices[] = { "No errors detected", " Corrected bytes, " };

	array_each (notice, notices)
		if (*line.bytes != '<' && *line.bytes != '[' &&
		    memmem(line.bytes, line.length, *notice, strlen(*notice)))
			return true;
	return false;
}

static struct line first_line(const char *bytes, size_t size)
{
	const char *newline = memchr(bytes, '\n', size);

	return (struct line){ bytes, newline ? (size_t)(newline + 1 - bytes) : size };
}

bool is_pstore_input(const struct input *input, const char *path)
{
	struct line line = first_line(input->bytes.items + input->used, input->bytes.count - input->used);

	return is_console(path) || is_file_label(line) || read_header(line, &(struct pstore_part){ 0 });
}

static void add_line(struct pstore_log *log, struct line line, struct line_origin origin)
{
	line = line_trimmed(line);

	const char *level_end = line.length > 1 && *line.bytes == '<' && is_digit(line.bytes[1])
					? memchr(line.bytes, '>', min_u64(line.length, strlen("<191>")))
					: NULL;
	const char *start = level_end ? level_end + 1 : line.bytes;

	if (!line.length)
		return;
	put_bytes(&log->lines, start, (size_t)(line.bytes + line.length - start));
	put_char(&log->lines, '\n');
	vector_push(&log->origins, origin);
}

bool pstore_add(struct pstore *pstore, struct input *input, const char *file)
{
	auto_text text bytes = { 0 };
	struct line_origin origin = { file };
	struct pstore_part part = { 0 };

	for (size_t size; (size = input_read(input, text_room(&bytes, BUFSIZ), BUFSIZ));)
		if (pstore->size + (bytes.count += size) > MAX_PSTORE_SIZE)
			return fail("pstore's files have more than the limit of %u MiB together",
				    MAX_PSTORE_SIZE >> 20);
	pstore->size += bytes.count;
	vector_push(&pstore->parts, part);
	for (size_t used = 0; used < bytes.count;) {
		struct line line = first_line(bytes.items + used, bytes.count - used);

		used += line.length;
		origin.line++;
		if (read_header(line, &part))
			vector_push(&pstore->parts, part);
		else if (!is_file_label(line) && !is_correction_notice(line))
			add_line(&vector_last(&pstore->parts)->log, line, origin);
	}
	return !input_problem(input) || fail("%s", input_problem(input));
}

static void log_deinit(struct pstore_log *log)
{
	text_free(&log->lines);
	vector_free(&log->origins);
}

static size_t count_lines(const char *bytes, size_t size)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++)
		count += bytes[i] == '\n';
	return count;
}

/* `start` and `end` are where lines start. */
static void append(struct pstore_log *log, const struct pstore_log *other, size_t start, size_t end)
{
	size_t first = count_lines(other->lines.items, start);
	size_t count = count_lines(other->lines.items + start, end - start);

	put_bytes(&log->lines, other->lines.items + start, end - start);
	for (size_t i = 0; i < count; i++)
		vector_push(&log->origins, other->origins.items[first + i]);
	log->lacks_part |= other->lacks_part;
}

static bool is_same_text(const text *a, const text *b)
{
	return a->count == b->count && memcmp(a->items, b->items, a->count) == 0;
}

/* Each boot counts its dumps from 1, so a part whose number has come already starts another boot's dump. */
static void find_dump(struct pstore *pstore, size_t index)
{
	struct pstore_part *parts = pstore->parts.items;
	struct pstore_part *part = &parts[index];
	const struct pstore_part *latest = NULL;
	bool is_new = !*part->dump;

	for (size_t i = index; i-- && index - i <= MAX_PARTS_APART;) {
		if (!parts[i].log.lines.count || !equal(parts[i].dump, part->dump))
			continue;
		if (is_same_text(&parts[i].log.lines, &part->log.lines)) {
			part->log.lines.count = 0;
			return;
		}
		latest = latest ?: &parts[i];
		is_new |= parts[i].first == latest->first && parts[i].number == part->number;
	}
	/* In systemd's dmesg.txt, Part1 is the last of its dump. */
	is_new |= !latest || (latest->number == 1 && latest->log.origins.items->file == part->log.origins.items->file &&
			      (parts[latest->first].number > 1 || part->number > 2));
	part->first = is_new ? index : latest->first;
}

/* Consoles come last, since they are fitted around the dumps. */
static int compare_parts(const void *left, const void *right)
{
	const struct pstore_part *a = left;
	const struct pstore_part *b = right;

	return (!*a->dump - !*b->dump) ?: (a->first > b->first) - (a->first < b->first) ?: (a->number < b->number) - (a->number > b->number);
}

/* Adds `later` to `log` if it starts within that, and has the same lines as far as both go. */
static bool add_overlapping(struct pstore_log *log, const struct pstore_log *later)
{
	struct line first = first_line(later->lines.items, later->lines.count);
	const char *end = log->lines.items + log->lines.count;
	const char *next = log->lines.items;

	for (int i = 0; i < MAX_TRIES && (next = memmem(next, (size_t)(end - next), first.bytes, first.length));
	     i++, next++) {
		size_t shared = min_u64((size_t)(end - next), later->lines.count);

		if (memcmp(next, later->lines.items, shared) == 0) {
			append(log, later, shared, later->lines.count);
			return true;
		}
	}
	return false;
}

/* The console lacks the lines of low levels, but may start earlier than a dump and end later. */
static bool add_around(struct pstore_log *console, const struct pstore_log *dump)
{
	const text *lines = &console->lines;
	const char *newline = memrchr(dump->lines.items, '\n', dump->lines.count - 1);
	struct span last = between(newline ? newline + 1 : dump->lines.items, dump->lines.items + dump->lines.count);
	const char *found = *last.start == '[' && last.length > STAMP_LENGTH
				    ? memmem(lines->items, lines->count, last.start, last.length)
				    : NULL;
	struct pstore_log whole = { 0 };
	const char *next = lines->items;

	if (!found)
		return false;
	while (next < found && memcmp(next, dump->lines.items, STAMP_LENGTH) < 0)
		next += first_line(next, (size_t)(found - next)).length;
	append(&whole, console, 0, (size_t)(next - lines->items));
	append(&whole, dump, 0, dump->lines.count);
	append(&whole, console, (size_t)(found - lines->items) + last.length, lines->count);
	log_deinit(console);
	*console = whole;
	return true;
}

static void add_log(struct pstore *pstore, struct pstore_log *log, bool is_of_console)
{
	size_t count = pstore->logs.count;

	for (size_t i = count; i-- && count - i <= MAX_JOINED_LOGS && pstore->searched < MAX_SEARCHED_BYTES;) {
		struct pstore_log *known = &pstore->logs.items[i];

		pstore->searched += known->lines.count;
		if (add_overlapping(known, log)) {
			log_deinit(log);
			return;
		}
		if (add_overlapping(log, known) || (is_of_console && add_around(log, known))) {
			log_deinit(known);
			*known = *log;
			return;
		}
	}
	vector_push(&pstore->logs, *log);
}

void pstore_join(struct pstore *pstore)
{
	struct pstore_log log = { 0 };
	const struct pstore_part *previous = NULL;

	for (size_t i = 0; i < pstore->parts.count; i++)
		if (pstore->parts.items[i].log.lines.count)
			find_dump(pstore, i);
	if (pstore->parts.count)
		qsort(pstore->parts.items, pstore->parts.count, sizeof(*previous), compare_parts);
	vector_each (part, &pstore->parts) {
		if (!part->log.lines.count)
			continue;
		if (previous && previous->first != part->first) {
			add_log(pstore, &log, !*previous->dump);
			log = (struct pstore_log){ 0 };
		} else if (previous) {
			log.lacks_part |= previous->number != part->number + 1;
		}
		append(&log, &part->log, 0, part->log.lines.count);
		previous = part;
	}
	if (previous)
		add_log(pstore, &log, !*previous->dump);
}

struct line_origin origin_of_line(const struct pstore_log *log, uint64_t line)
{
	return log->origins.items[min_u64(line, log->origins.count) - 1];
}

void pstore_deinit(struct pstore *pstore)
{
	vector_each (part, &pstore->parts)
		log_deinit(&part->log);
	vector_each (log, &pstore->logs)
		log_deinit(log);
	vector_free(&pstore->parts);
	vector_free(&pstore->logs);
	pstore->size = pstore->searched = 0;
}
