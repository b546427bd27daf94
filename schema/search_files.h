/*
 * The files under search/, which spare an unscoped query a visit to every object. They are derived from the indexes
 * and the catalog, and a reader does without one that is missing or damaged. docs/catalog.md describes them.
 */
#pragma once

#include <inttypes.h>

#include "common/bounds.h"
#include "common/hash.h"

#define SEARCH_FOLDER "search"
#define SEARCH_SUFFIX ".words"
/* A file is known by a number that follows from its content. */
#define SEARCH_FILE_FORMAT "%016" PRIx64 SEARCH_SUFFIX

/* A file is an array of little-endian 64-bit words. Each page of it ends with a checksum. */
#define WORD_SIZE 8
#define WORD_PAGE_SIZE 4096
#define WORDS_PER_PAGE (WORD_PAGE_SIZE / WORD_SIZE - 1)

/* The seed ties a page to its file and its place, so that a swapped or stale one does not pass. */
static inline uint64_t word_page_checksum(const uint8_t *page, uint64_t file, uint64_t page_number)
{
	return hash_bytes(page, WORD_PAGE_SIZE - WORD_SIZE, file + page_number);
}

/* Raise this when the keys of an index change. A writer makes a filter of another revision again. */
#define FILTER_REVISION 3
/* A reader uses that one too, which lacks only the source files. */
#define FILTER_REVISION_WITHOUT_FILES 2

/*
 * One file of the filter of names has three parts: the IDs of its objects, padded with zeros to `id_words` each; its
 * entries, sorted; and for each bucket the number of entries up to that bucket's end.
 */
struct filter_part {
	uint64_t file;
	uint64_t object_count, id_words, entry_count, bucket_bits;
};

/* An entry is the high bits of a key's hash, above the number of an object that has the key. */
#define FILTER_OBJECT_BITS 24
#define FILTER_OBJECT_MASK ((1ULL << FILTER_OBJECT_BITS) - 1)
#define MAX_FILTER_BUCKET_BITS 32
#define MAX_ID_WORDS (MAX_ID_LENGTH / WORD_SIZE)

static inline uint64_t filter_bucket(const struct filter_part *part, uint64_t entry)
{
	return part->bucket_bits ? entry >> (64 - part->bucket_bits) : 0;
}

static inline uint64_t filter_entries_start(const struct filter_part *part)
{
	return part->object_count * part->id_words;
}

static inline uint64_t filter_buckets_start(const struct filter_part *part)
{
	return filter_entries_start(part) + part->entry_count;
}

static inline uint64_t filter_key_of_word(const char *word, size_t length)
{
	return hash_bytes(word, length, 0) & ~FILTER_OBJECT_MASK;
}

/* A name's key leaves out leading dots, a version and a clone's suffix, so that all its spellings share one. */
static inline uint64_t filter_key(const char *name)
{
	name += strspn(name, ".");
	return filter_key_of_word(name, strcspn(name, ".@"));
}
