/* Sets that give equal things one identity. Neither is thread-safe. */
#pragma once

#include "common/memory.h"

/* Open addressing over numbers; the set that holds the table knows what each stands for. */
struct hash_slots {
	uint64_t *slots; /* 32 bits of hash, then the number */
	uint32_t count, capacity;
};

/* Records of one size, without padding, numbered from 1 in the order in which they were first added. */
struct record_set {
	struct hash_slots table;
	VECTOR(uint8_t) bytes;
};

uint32_t record_set_add(struct record_set *set, const void *record, size_t size);
/* 0 if the set lacks the record. */
uint32_t record_set_find(const struct record_set *set, const void *record, size_t size);
/* Empties the set, and keeps its memory. */
void record_set_clear(struct record_set *set);
void record_set_deinit(struct record_set *set);

static inline uint32_t record_set_count(const struct record_set *set)
{
	return set->table.count;
}

/* The records as an array, valid until the next addition. */
static inline void *record_set_items(const struct record_set *set)
{
	return set->bytes.items;
}

/* Strings that keep their place until the pool goes. Equal strings share a pointer. */
struct string_pool {
	struct hash_slots table;
	VECTOR(const char *) strings;
	string_list blocks;
	char *free_space;
	size_t free_size;
};

const char *string_pool_add(struct string_pool *pool, const char *string, size_t length);
void string_pool_deinit(struct string_pool *pool);
