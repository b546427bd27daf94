/*
 * A node cuts its keys into equal buckets, sized to their density. A bucket with few rows is a leaf, and a
 * crowded one is another node.
 */
#include "build-db/write/range_map.h"

/* Fuller leaves make a smaller file, and emptier ones fit fewer cache lines. */
#define WANTED_LEAF_ROWS 20
#define MIN_FAN_OUT 16

/* Rows `first` to `end` start inside a slot that starts at `start`; the row before them reaches into it. */
struct bucket {
	uint64_t start;
	size_t first, end;
};

struct map_encoder {
	const map_rows *rows;
	struct table *chunk;
	bool measuring; /* the first round only sizes the leaves' heads */
};

static const uint32_t *values_before(const struct map_encoder *encoder, size_t row)
{
	static const uint32_t nothing[MAP_VALUE_COUNT];

	return row ? encoder->rows->items[row - 1].values : nothing;
}

static void describe_leaf(const struct map_encoder *encoder, struct bucket bucket, uint64_t head[LEAF_COLUMN_COUNT])
{
	head[LEAF_KEY_COUNT] = bucket.end - bucket.first;
	head[LEAF_KEY_WIDTH] =
		head[LEAF_KEY_COUNT] ? bit_width(encoder->rows->items[bucket.end - 1].key - bucket.start) : 0;
	for (unsigned i = 0; i < MAP_VALUE_COUNT; i++) {
		uint32_t base = UINT32_MAX; /* one below the lowest value but 0 */
		uint32_t highest = 0;

		for (size_t row = bucket.first; row <= bucket.end; row++) {
			base = (uint32_t)min_u64(base, values_before(encoder, row)[i] - 1);
			highest = (uint32_t)max_u64(highest, values_before(encoder, row)[i]);
		}
		head[LEAF_VALUE_BASE + i] = highest ? base : 0;
		head[LEAF_VALUE_WIDTH + i] = highest ? bit_width(highest - base) : 0;
	}
}

static uint64_t put_leaf(struct map_encoder *encoder, struct bucket bucket)
{
	struct bit_writer writer = { .bytes = &encoder->chunk->bytes };
	uint64_t slot = writer.bytes->count << 1;
	uint64_t head[MAX_COLUMNS];

	describe_leaf(encoder, bucket, head);
	if (encoder->measuring) {
		table_measure(encoder->chunk, head);
		return slot;
	}
	table_put(encoder->chunk, head);
	for (size_t row = bucket.first; row < bucket.end; row++)
		put_bits(&writer, encoder->rows->items[row].key - bucket.start, (unsigned)head[LEAF_KEY_WIDTH]);
	for (size_t row = bucket.first; row <= bucket.end; row++)
		for (unsigned i = 0; i < MAP_VALUE_COUNT; i++) {
			uint32_t value = values_before(encoder, row)[i];

			put_bits(&writer, value ? value - head[LEAF_VALUE_BASE + i] : 0,
				 (unsigned)head[LEAF_VALUE_WIDTH + i]);
		}
	finish_bits(&writer);
	return slot;
}

/* The widest bucket in which a typical row has about WANTED_LEAF_ROWS around it, if that needs few enough slots. */
static unsigned choose_shift(const struct map_row *rows, size_t count)
{
	uint64_t span = rows[count - 1].key - rows[0].key;
	unsigned coarsest = bit_width(span) > bit_width(MIN_FAN_OUT) ? bit_width(span) - bit_width(MIN_FAN_OUT) : 0;
	size_t widths[65] = { 0 };
	size_t samples = 0;
	unsigned shift = 0;

	for (size_t i = WANTED_LEAF_ROWS; i < count; i += WANTED_LEAF_ROWS, samples++)
		widths[bit_width(rows[i].key - rows[i - WANTED_LEAF_ROWS].key)]++;
	for (size_t seen = widths[0] + widths[1]; shift < coarsest && seen <= samples / 3; shift++)
		seen += widths[shift + 2];
	/* Far-flung keys: a coarse node first, and dense ones below it. */
	for (unsigned tried = shift; tried <= shift + 1 && tried < coarsest; tried++)
		if (span >> tried < count / 2)
			return tried;
	return coarsest;
}

static uint64_t put_node(struct map_encoder *encoder, struct bucket keys);

static uint64_t put_bucket(struct map_encoder *encoder, struct bucket bucket) // NOLINT(misc-no-recursion): keys narrow
{
	if (bucket.first == bucket.end || (bucket.end - bucket.first < MAP_LEAF_ROWS &&
					   encoder->rows->items[bucket.end - 1].key - bucket.start <= UINT32_MAX))
		return put_leaf(encoder, bucket);
	return put_node(encoder, bucket);
}

static uint64_t put_node(struct map_encoder *encoder, struct bucket keys) // NOLINT(misc-no-recursion): keys narrow
{
	const struct map_row *rows = encoder->rows->items;
	text *bytes = &encoder->chunk->bytes;
	bool is_empty = keys.first == keys.end;
	uint64_t base = is_empty ? 0 : rows[keys.first].key;
	unsigned shift = is_empty ? 0 : choose_shift(rows + keys.first, keys.end - keys.first);
	uint64_t bucket_count = is_empty ? 1 : ((rows[keys.end - 1].key - base) >> shift) + 1;
	size_t node = bytes->count;
	struct bucket bucket = { .first = keys.first, .end = keys.first };
	uint64_t slot = 0;

	put_integer(bytes, 8, base);
	put_integer(bytes, 4, bucket_count);
	put_integer(bytes, 1, shift);
	put_repeated(bytes, 0, (bucket_count + 1) * MAP_SLOT_SIZE);
	for (uint64_t number = 0; number <= bucket_count; number++) {
		struct bucket before = bucket;

		if (number) {
			bucket.start = base + ((number - 1) << shift);
			bucket.first = bucket.end + (bucket.end < keys.end && rows[bucket.end].key == bucket.start);
			for (bucket.end = bucket.first;
			     bucket.end < keys.end && (rows[bucket.end].key - base) >> shift < number;)
				bucket.end++;
		}
		/* Buckets inside one long row share a leaf. */
		if (!number || before.first != bucket.end)
			slot = put_bucket(encoder, bucket);
		store_integer((uint8_t *)bytes->items + node + NODE_SIZE + number * MAP_SLOT_SIZE, MAP_SLOT_SIZE, false,
			      slot);
	}
	return node << 1 | MAP_SLOT_IS_NODE;
}

bool encode_range_map(const map_rows *rows, struct table *chunk)
{
	struct map_encoder encoder = { rows, chunk, true };
	struct bucket all = { .end = rows->count };

	chunk->column_count = LEAF_COLUMN_COUNT;
	put_node(&encoder, all);
	table_lay_out(chunk);
	chunk->bytes.count = 0;
	encoder.measuring = false;
	put_node(&encoder, all);
	return chunk->bytes.count <= INT32_MAX;
}
