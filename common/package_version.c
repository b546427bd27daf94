#include "common/package_version.h"

#include "common/scan.h"

enum {
	EPOCH,
	UPSTREAM,
	REVISION,
	PART_COUNT
};

static void split(const char *version, struct span parts[PART_COUNT])
{
	size_t digits = strspn(version, "0123456789");
	const char *upstream = version[digits] == ':' ? version + digits + 1 : version;
	const char *end = strrchr(upstream, '-') ?: strchr(upstream, 0);

	parts[EPOCH] = (struct span){ version, upstream == version ? 0 : digits };
	parts[UPSTREAM] = (struct span){ upstream, (size_t)(end - upstream) };
	parts[REVISION] = (struct span){ end + (*end != 0), strlen(end + (*end != 0)) };
}

/* A tilde sorts before the end of the text, which is 0; then come letters, and then the rest. */
static int take_character(struct span *part)
{
	if (!part->length || is_digit(*part->start))
		return 0;
	part->length--;

	char c = *part->start++;

	return c == '~' ? -1 : (uint8_t)c + (is_word_character(c) && c != '_' ? 0 : UINT8_MAX);
}

/* Without its leading zeros. It may be too long for any integer. */
static struct span take_number(struct span *part)
{
	struct span number = { part->start, 0 };

	for (; part->length && is_digit(*part->start); part->start++, part->length--)
		if (!number.length && *part->start == '0')
			number.start++;
		else
			number.length++;
	return number;
}

static int compare_parts(struct span a, struct span b)
{
	while (a.length || b.length) {
		int left = take_character(&a);
		int right = take_character(&b);

		ORDER_BY(left, right);
		if (left)
			continue;

		struct span left_number = take_number(&a);
		struct span right_number = take_number(&b);

		ORDER_BY(left_number.length, right_number.length);

		int order = memcmp(left_number.start, right_number.start, left_number.length);

		ORDER_BY(order, 0);
	}
	return 0;
}

int compare_package_versions(const char *a, const char *b)
{
	struct span left[PART_COUNT];
	struct span right[PART_COUNT];
	int order = 0;

	split(a, left);
	split(b, right);
	for (int part = 0; !order && part < PART_COUNT; part++)
		order = compare_parts(left[part], right[part]);
	return order ?: strcmp(a, b);
}
