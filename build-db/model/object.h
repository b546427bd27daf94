/*
 * One object in memory: what `read` fills, `normalize` completes and `write` stores. Places are keys (see
 * docs/index-format.md), and references to sections, symbols, functions and scopes count from 1.
 */
#pragma once

#include "build-db/model/blocks.h"
#include "build-db/model/intern.h"
#include "build-db/model/unwind.h"
#include "schema/index.h"

struct section {
	uint64_t key, address, size, alignment, load_offset;
	const char *name;
	uint32_t flags;
};

struct segment {
	uint64_t address, memory_size, file_offset, file_size;
	bool executable;
};

struct symbol {
	uint64_t key, size, kernel_size;
	const char *name, *version;
	uint32_t section, flags;
	uint32_t rank; /* in a module's symbol table, whose order decides what the kernel prints */
	enum symbol_origin origin;
};

struct fact {
	uint64_t key, size, target;
	const char *text;
	enum fact_kind kind;
};

struct region {
	uint64_t key, branch_key;
	uint32_t section, after, owner;
	enum region_kind kind;
};

/* A function with lines in two files is two of these. */
struct function {
	const char *name, *file; /* NULL if unknown */
	uint32_t declared_line;
	uint16_t unmangled;     /* C++ without a linkage name */
	uint16_t never_returns; /* it is declared so */
};

/* A function, and the chain of calls through which it was inlined. A caller comes before its callees. */
struct call_scope {
	uint32_t function, caller, call_line, call_column;
};

/* Holds from its key up to the next row's. */
struct map_row {
	uint64_t key;
	uint32_t values[MAP_VALUE_COUNT];
};
typedef VECTOR(struct map_row) map_rows;

struct lines {
	VECTOR(struct function) functions;
	VECTOR(struct call_scope) scopes;
	map_rows rows;
};

struct call_sites {
	bool is_read;
	VECTOR(uint64_t) keys; /* of each call's last byte, sorted; there may be repeats */
};

/* Aligned blocks of code that follow each other. */
struct code_run {
	uint64_t key, first_hash, block_count;
};

struct code_hashes {
	bool is_read;
	VECTOR(struct code_run) runs; /* sorted */
	VECTOR(uint8_t) hashes;
};

/* Types, variables and calls. */
struct cold_chunks {
	struct blocks chunks[CHUNK_COLD_SHIFT - FIRST_COLD_CHUNK];
	uint64_t shift; /* of the object's keys above those in the blocks */
};

/* How far a name can be trusted. Stored, so the numbers stay. */
enum name_rank {
	NAMED_BY_BUILD_ID,
	NAMED_BY_DEBUG_FILE,
	NAMED_BY_FILE,
	NAMED_BY_CONTENT
};

struct stored_layout {
	const char *name;
	uint64_t offset, size;
};

struct object {
	struct string_pool *pool;                 /* holds every string; shared by an object's sources */
	const char *strings[OBJECT_STRING_COUNT]; /* NULL if unknown */
	enum object_kind kind;
	enum name_rank name_rank;
	uint32_t flags, revision;
	bool is_read_again; /* from a file that the object's index already holds an earlier reading of */
	VECTOR(struct section) sections;
	VECTOR(struct segment) segments;
	VECTOR(struct symbol) symbols;
	VECTOR(struct fact) facts;
	struct lines lines;
	/* The components: see component.h. */
	struct call_sites call_sites;
	struct code_hashes code_hashes;
	struct unwind_rules unwind;
	VECTOR(struct stored_layout) layouts; /* only from an index of format 1.1 */
	struct cold_chunks cold;

	/* Made by normalize. */
	VECTOR(struct region) regions;
	map_rows places;
};

void lines_deinit(struct lines *lines);
void object_deinit(struct object *object);
#define auto_object CLEANUP(object_deinit)

/* A lasting copy. NULL and the empty string give NULL. */
const char *object_string(struct object *object, const char *string);
/* Of a kernel or a module, as major * 1000 + minor; 0 if its release is not known. */
uint64_t kernel_version(const struct object *object);

static inline struct section *object_section(const struct object *object, uint32_t number)
{
	return &object->sections.items[number - 1];
}

static inline struct blocks *cold_blocks(struct object *object, enum chunk_type chunk)
{
	return &object->cold.chunks[chunk - FIRST_COLD_CHUNK];
}

static inline bool section_holds(const struct section *section, uint64_t key)
{
	return key - section->key < section->size;
}

static inline uint64_t section_end(const struct section *section)
{
	return section->key + section->size;
}

/* Keys are clear of each other by this much, so that a section's end is in no other. */
#define SECTION_KEY_GAP 16

/* Gives the sections their keys: their addresses where those are theirs alone, else spare ones. */
bool assign_section_keys(struct object *object);

/* Appends a row, unless it says what the last one does. It replaces a last row of the same key. */
static inline void map_append(map_rows *rows, struct map_row row)
{
	static const uint32_t nothing[MAP_VALUE_COUNT];

	if (rows->count && vector_last(rows)->key == row.key)
		rows->count--;
	if (memcmp(rows->count ? vector_last(rows)->values : nothing, row.values, sizeof(nothing)) != 0)
		vector_push(rows, row);
}
