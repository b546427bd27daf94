/*
 * A node cuts its keys into equal buckets, sized to their density. A bucket with few rows is a leaf, and a
 * crowded one is another node.
 */
#include "build-db/write/range_map.h"

#include "schema/map_node.h"

/* Fuller leaves make a smaller file, and emptier ones fit fewer cache lines. */
#define WANTED_LEAF_ROWS 20
#define MIN_FAN_OUT 16

/* Rows `first` to `end` start inside a slot that starts at `start`; the row before them reaches into it. */
struct bucket {
	uint64_t start;
	size_t first, end;
};

struct leaf_head {
	uint32_t cells[LEAF_COLUMN_COUNT];
};

/* The tree is walked twice, since a head's size depends on all heads. The first round only works them out. */
struct map_encoder {
	const map_rows *rows;
	struct table *chunk;
	bool is_first_round;
	VECTOR(struct leaf_head) heads;
	size_t next_head;
};

/* The values that hold where the bucket starts. */
static const uint32_t *first_values(const struct map_encoder *encoder, struct bucket bucket)
{
	static const uint32_t nothing[MAP_VALUE_COUNT];

	return bucket.first ? encoder->rows->items[bucket.first - 1].values : nothing;
}

static struct leaf_head describe_leaf(const struct map_encoder *encoder, struct bucket bucket)
{
	const struct map_row *rows = encoder->rows->items;
	struct leaf_head head = { { [LEAF_KEY_COUNT] = (uint32_t)(bucket.end - bucket.first) } };

	if (bucket.first < bucket.end)
		head.cells[LEAF_KEY_WIDTH] = bit_width(rows[bucket.end - 1].key - bucket.start);
	for (unsigned i = 0; i < MAP_VALUE_COUNT; i++) {
		uint32_t highest = first_values(encoder, bucket)[i];
		uint32_t base = highest - 1; /* one below the lowest value but 0 */

		for (size_t row = bucket.first; row < bucket.end; row++) {
			base = (uint32_t)min_u64(base, rows[row].values[i] - 1);
			highest = (uint32_t)max_u64(highest, rows[row].values[i]);
		}
		head.cells[LEAF_VALUE_BASE + i] = highest ? base : 0;
		head.cells[LEAF_VALUE_WIDTH + i] = highest ? bit_width(highest - base) : 0;
	}
	return head;
}

static ALWAYS_INLINE void put_values(struct bit_writer *writer, const struct leaf_head *head, const uint32_t *values)
{
#pragma GCC unroll 3
	for (unsigned i = 0; i < MAP_VALUE_COUNT; i++)
		put_bits(writer, (values[i] - head->cells[LEAF_VALUE_BASE + i]) & -(uint32_t)(values[i] != 0),
			 head->cells[LEAF_VALUE_WIDTH + i]);
}

static void put_leaf_rows(struct map_encoder *encoder, struct bucket bucket, struct leaf_head head)
{
	const struct map_row *rows = encoder->rows->items;
	struct bit_writer writer = begin_bits(&encoder->chunk->bytes, MAP_LEAF_ROWS * sizeof(*rows));

	for (size_t row = bucket.first; row < bucket.end; row++)
		put_bits(&writer, rows[row].key - bucket.start, head.cells[LEAF_KEY_WIDTH]);
	put_values(&writer, &head, first_values(encoder, bucket));
	for (size_t row = bucket.first; row < bucket.end; row++)
		put_values(&writer, &head, rows[row].values);
	finish_bits(&writer, &encoder->chunk->bytes);
}

static uint64_t put_leaf(struct map_encoder *encoder, struct bucket bucket)
{
	uint64_t slot = encoder->chunk->bytes.count << 1;
	uint64_t cells[MAX_COLUMNS];

	if (encoder->is_first_round)
		vector_push(&encoder->heads, describe_leaf(encoder, bucket));

	struct leaf_head head = encoder->heads.items[encoder->next_head++];

	for (unsigned column = 0; column < LEAF_COLUMN_COUNT; column++)
		cells[column] = head.cells[column];
	if (encoder->is_first_round) {
		table_measure(encoder->chunk, cells);
	} else {
		table_put(encoder->chunk, cells);
		put_leaf_rows(encoder, bucket, head);
	}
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
	encoder.is_first_round = false;
	encoder.next_head = 0;
	put_node(&encoder, all);
	vector_free(&encoder.heads);
	return chunk->bytes.count <= INT32_MAX;
}

uint64_t range_map_leaf_offset(const struct table *chunk, uint64_t key)
{
	uint32_t slot = MAP_SLOT_IS_NODE;

	while (slot & MAP_SLOT_IS_NODE) {
		const uint8_t *node = (const uint8_t *)chunk->bytes.items + (slot >> 1);
		uint64_t start;

		slot = load_le32(node + node_slot_offset(node, key, &start));
	}
	return slot >> 1;
}
