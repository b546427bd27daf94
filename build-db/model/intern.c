#include "build-db/model/intern.h"

#include "common/hash.h"

#define POOL_BLOCK_SIZE (64U << 10)

static void make_room(struct hash_slots *table)
{
	if (table->count < table->capacity / 2)
		return;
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

uint32_t record_set_add(struct record_set *set, const void *record, size_t size)
{
	uint32_t hash = (uint32_t)hash_bytes(record, size, 0);
	uint32_t known = set->table.count;
	uint32_t probe = 0;
	uint32_t number;

	make_room(&set->table);
	while ((number = next_candidate(&set->table, hash, &probe)) <= known)
		if (memcmp(set->bytes.items + (number - 1) * size, record, size) == 0)
			return number;
	vector_reserve(&set->bytes, size);
	memcpy(set->bytes.items + set->bytes.count, record, size);
	set->bytes.count += size;
	return number;
}

void record_set_freeze(struct record_set *set)
{
	free(set->table.slots);
	set->table.slots = NULL;
	vector_shrink(&set->bytes);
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

	make_room(&pool->table);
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
