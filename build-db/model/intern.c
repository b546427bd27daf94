#include "build-db/model/intern.h"

#include "common/bytes.h"
#include "common/hash.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL
#define POOL_BLOCK_SIZE (64U << 10)

static void grow(struct hash_slots *table)
{
	uint32_t capacity = table->capacity ? 2 * table->capacity : 64;
	uint64_t *slots = must_allocate(capacity, sizeof(*slots));

	for (uint32_t i = 0; i < table->capacity; i++) {
		uint32_t place = (uint32_t)(table->slots[i] >> 32);

		while (table->slots[i] && slots[place & (capacity - 1)])
			place++;
		if (table->slots[i])
			slots[place & (capacity - 1)] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->capacity = capacity;
}

/* The next number stored under `hash`, from `*probe` = 0. Where there is none, a new one is stored. */
static uint32_t next_candidate(struct hash_slots *table, uint32_t hash, uint32_t *probe)
{
	for (;;) {
		uint64_t *slot = &table->slots[(hash + (*probe)++) & (table->capacity - 1)];

		if (!*slot)
			*slot = (uint64_t)hash << 32 | ++table->count;
		if (*slot >> 32 == hash)
			return (uint32_t)*slot;
	}
}

/* Records are a few words, for which a multiplication each is several times faster than a general hash. */
static ALWAYS_INLINE uint32_t hash_record(const uint8_t *record, size_t size)
{
	uint64_t hash = 0;
	size_t at = 0;

	for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
		hash = (hash ^ load_le64(record + at)) * GOLDEN_RATIO;
		hash ^= hash >> 32;
	}
	for (; at < size; at++)
		hash = (hash ^ record[at]) * GOLDEN_RATIO;
	return (uint32_t)(hash * GOLDEN_RATIO >> 32);
}

/* The slot that holds the record, else the empty one where it belongs. */
static ALWAYS_INLINE uint64_t *find_slot(const struct record_set *set, const void *record, size_t size, uint32_t hash)
{
	for (uint32_t place = hash;; place++) {
		uint64_t *slot = &set->table.slots[place & (set->table.capacity - 1)];

		if (!*slot ||
		    (*slot >> 32 == hash && memcmp(set->bytes.items + ((uint32_t)*slot - 1) * size, record, size) == 0))
			return slot;
	}
}

static ALWAYS_INLINE uint32_t add_record(struct record_set *set, const void *record, size_t size)
{
	uint32_t hash = hash_record(record, size);

	if (unlikely(set->table.count >= set->table.capacity / 2))
		grow(&set->table);

	uint64_t *slot = find_slot(set, record, size, hash);

	if (!*slot) {
		*slot = (uint64_t)hash << 32 | ++set->table.count;
		vector_reserve(&set->bytes, size);
		memcpy(set->bytes.items + set->bytes.count, record, size);
		set->bytes.count += size;
	}
	return (uint32_t)*slot;
}

/* With a constant size, comparing and copying need no call. */
uint32_t record_set_add(struct record_set *set, const void *record, size_t size)
{
	switch (size) {
	case 8:
		return add_record(set, record, 8);
	case 16:
		return add_record(set, record, 16);
	case 24:
		return add_record(set, record, 24);
	default:
		return add_record(set, record, size);
	}
}

uint32_t record_set_find(const struct record_set *set, const void *record, size_t size)
{
	return set->table.slots ? (uint32_t)*find_slot(set, record, size, hash_record(record, size)) : 0;
}

void record_set_clear(struct record_set *set)
{
	/* Wiping a table that one large use left behind would cost each small use after it. */
	if (set->table.count < set->table.capacity / 64)
		record_set_deinit(set);
	else if (set->table.slots)
		memset(set->table.slots, 0, set->table.capacity * sizeof(*set->table.slots));
	set->table.count = 0;
	set->bytes.count = 0;
}

void record_set_deinit(struct record_set *set)
{
	free(set->table.slots);
	free(set->bytes.items);
	*set = (struct record_set){ 0 };
}

static const char *store(struct string_pool *pool, const char *string, size_t length)
{
	if (length >= pool->free_size) {
		pool->free_size = max_u64(length + 1, POOL_BLOCK_SIZE);
		pool->free_space = must_resize(NULL, pool->free_size, 1);
		vector_push(&pool->blocks, pool->free_space);
	}
	char *copy = memcpy(pool->free_space, string, length);

	copy[length] = 0;
	pool->free_space += length + 1;
	pool->free_size -= length + 1;
	return copy;
}

const char *string_pool_add(struct string_pool *pool, const char *string, size_t length)
{
	uint32_t hash = (uint32_t)hash_bytes(string, length, 0);
	uint32_t probe = 0;
	uint32_t number;

	if (pool->table.count >= pool->table.capacity / 2)
		grow(&pool->table);
	while ((number = next_candidate(&pool->table, hash, &probe)) <= pool->strings.count) {
		const char *known = pool->strings.items[number - 1];

		if (strncmp(known, string, length) == 0 && !known[length])
			return known;
	}
	vector_push(&pool->strings, store(pool, string, length));
	return *vector_last(&pool->strings);
}

void string_pool_deinit(struct string_pool *pool)
{
	free(pool->table.slots);
	free(pool->strings.items);
	string_list_free(&pool->blocks);
	*pool = (struct string_pool){ 0 };
}
