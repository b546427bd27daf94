#include "build-db/write/strings.h"

struct tail {
	uint64_t key; /* eight of its bytes, from the end backwards */
	const char *string;
	uint32_t length, number;
};

uint32_t string_table_add(struct string_table *table, const char *string)
{
	return string && *string ? record_set_add(&table->strings, &string, sizeof(string)) : 0;
}

static uint64_t bytes_from_end(const struct tail *tail, size_t skipped)
{
	uint64_t key = 0;

	for (size_t i = skipped; i < skipped + sizeof(key); i++)
		key = key << 8 | (i < tail->length ? (unsigned char)tail->string[tail->length - 1 - i] : 0);
	return key;
}

static int compare_tails(const void *left, const void *right)
{
	const struct tail *a = left;
	const struct tail *b = right;

	for (uint32_t i = 1; i <= a->length && i <= b->length; i++)
		ORDER_BY((unsigned char)a->string[a->length - i], (unsigned char)b->string[b->length - i]);
	ORDER_BY(a->length, b->length);
	return 0;
}

/* Eight bytes a round: C++ names share tails so long that comparing them whole is the larger cost. */
static void sort_tails(struct tail *tails, size_t count, size_t skipped) // NOLINT(misc-no-recursion): 32 deep
{
	if (count < 32 || skipped == 256) {
		qsort(tails, count, sizeof(*tails), compare_tails);
		return;
	}
	for (size_t i = 0; i < count; i++)
		tails[i].key = bytes_from_end(&tails[i], skipped);
	sort_by_key(tails, count, sizeof(*tails));
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && tails[end].key == tails[first].key)
			end++;
		if (end - first > 1)
			sort_tails(tails + first, end - first, skipped + sizeof(uint64_t));
	}
}

/* For each string by number, the longest one that ends with it. */
static struct tail *find_hosts(const char *const *strings, uint32_t count)
{
	struct tail *hosts = must_allocate(count + 1, sizeof(*hosts));
	auto_free struct tail *tails = must_allocate(count, sizeof(*tails));
	const struct tail *host = NULL;

	for (uint32_t i = 0; i < count; i++)
		tails[i] =
			(struct tail){ .string = strings[i], .length = (uint32_t)strlen(strings[i]), .number = i + 1 };
	sort_tails(tails, count, 0);
	for (uint32_t i = count; i--;) {
		const struct tail *tail = &tails[i];

		if (!host || host->length < tail->length ||
		    !equal(host->string + host->length - tail->length, tail->string))
			host = tail;
		hosts[tail->number] = *host;
	}
	return hosts;
}

void string_table_lay_out(struct string_table *table, text *bytes)
{
	const char *const *strings = record_set_items(&table->strings);
	uint32_t count = record_set_count(&table->strings);
	auto_free struct tail *hosts = find_hosts(strings, count);

	table->offsets = must_allocate(count + 1, sizeof(*table->offsets));
	put_char(bytes, 0);
	for (uint32_t number = 1; number <= count; number++) {
		const struct tail *host = &hosts[number];

		if (!table->offsets[host->number]) {
			table->offsets[host->number] = bytes->count;
			put_bytes(bytes, host->string, host->length + 1);
		}
		table->offsets[number] = table->offsets[host->number] + host->length - strlen(strings[number - 1]);
	}
}

void string_table_deinit(struct string_table *table)
{
	record_set_deinit(&table->strings);
	free(table->offsets);
}
