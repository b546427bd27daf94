/*
 * What this project's programs know of an index, beyond symq.h. The stored form stays behind these calls. Any that
 * returns false or SYMQ_ERROR has met damage, and has set the error. Strings live until the index is closed.
 */
#pragma once

#include "common/bytes.h"
#include "common/error.h"
#include "query/lib/symq.h"
#include "schema/index.h"

static inline void cleanup_index(struct symq_index **index)
{
	symq_index_close(*index);
}
#define auto_index CLEANUP(cleanup_index)

/* The file. */

const char *index_path(const struct symq_index *index);
/* All of its bytes, unchecked. */
const void *index_file_bytes(const struct symq_index *index);
size_t index_file_size(const struct symq_index *index);
/* Checks every block. */
bool index_verify(const struct symq_index *index);
/* The hash of all checksums, which is part of the file's name in a database. */
uint64_t index_content_hash(const struct symq_index *index);

/* Sets the error for a file whose checksums hold but whose content makes no sense. */
void index_report_damage(const struct symq_index *index, const char *what) __attribute__((cold));
#define index_damaged(index, what) (index_report_damage(index, what), false)

/* Whether the file has no chunk and no column beyond these. A type's count is -1 if its chunk is unknown. */
bool index_has_only(const struct symq_index *index, const int column_counts[CHUNK_TYPE_COUNT]);

/* The object. */

/* One of the strings from OBJECT_ID to OBJECT_SOURCE_FOLDER. It is empty if unknown, and never NULL. */
const char *index_text(const struct symq_index *index, enum object_column which);
enum object_kind index_kind(const struct symq_index *index);
/* Of enum object_flag. */
uint32_t index_flags(const struct symq_index *index);
uint32_t index_name_rank(const struct symq_index *index);
uint32_t index_revision(const struct symq_index *index);

static inline bool index_is_linked(const struct symq_index *index)
{
	return index_kind(index) == KIND_BINARY || index_kind(index) == KIND_KERNEL;
}

static inline bool index_is_kernel_code(const struct symq_index *index)
{
	return index_kind(index) == KIND_KERNEL || index_kind(index) == KIND_MODULE;
}

enum component_state {
	COMPONENT_STORED,   /* a source gave it, though it may be empty */
	COMPONENT_PREDATED, /* the index is older than the component: its sources must be added again */
	COMPONENT_LEFT_OUT, /* by a lean reading of its DWARF */
	COMPONENT_NOT_READ, /* none of the sources that were added could give it */
};

/* Of the component that has this chunk. */
enum component_state index_component_state(const struct symq_index *index, enum chunk_type chunk);

/* The tables. Each is numbered from 1 to its count. */

struct section_info {
	const char *name;
	uint64_t key, address, size, alignment, load_offset;
	uint32_t flags;
};

uint32_t index_section_count(const struct symq_index *index);
bool index_section(const struct symq_index *index, uint32_t number, struct section_info *section);
/* Steps `*number` on to the next section of that name, from 0. */
enum symq_status next_section_named(const struct symq_index *index, const char *name, uint32_t *number,
				    struct section_info *section);
/* Whether some sections share their addresses. */
bool index_has_overlays(const struct symq_index *index);

struct segment_info {
	uint64_t address, memory_size, file_offset, file_size;
	bool executable;
};

uint32_t index_segment_count(const struct symq_index *index);
bool index_segment(const struct symq_index *index, uint32_t number, struct segment_info *segment);

/* Symbols are in the order of their keys. */
struct symbol_info {
	const char *name;
	uint64_t key, size, kernel_size;
	uint32_t number, section, flags, rank;
	enum symbol_origin origin;
};

uint32_t index_symbol_count(const struct symq_index *index);
bool index_symbol(const struct symq_index *index, uint32_t number, struct symbol_info *symbol);
/* Empty if the symbol has none, and NULL after damage. */
const char *index_symbol_version(const struct symq_index *index, uint32_t number);

/* A gap that has a mapping symbol or an owner. */
struct region_info {
	uint64_t key;
	uint32_t owner; /* the symbol that branches to it, or 0 */
	enum region_kind kind;
};

bool index_region(const struct symq_index *index, uint32_t number, struct region_info *region);

struct fact_info {
	const char *text;
	uint64_t key, size, target;
	enum fact_kind kind;
};

uint32_t index_fact_count(const struct symq_index *index);
bool index_fact(const struct symq_index *index, uint32_t number, struct fact_info *fact);

/* A function with lines in two files is two of these. */
struct function_info {
	const char *name, *file; /* empty if unknown */
	uint32_t declared_line;
	bool is_unmangled;  /* C++ without a linkage name */
	bool never_returns; /* it is declared so */
};

uint32_t index_function_count(const struct symq_index *index);
bool index_function(const struct symq_index *index, uint32_t number, struct function_info *function);

/* A function, and the call through which it was inlined. A caller's number is lower than its callee's. */
struct scope_info {
	uint32_t function, caller; /* `caller` is a scope, or 0 */
	uint32_t call_line, call_column;
};

uint32_t index_scope_count(const struct symq_index *index);
bool index_scope(const struct symq_index *index, uint32_t number, struct scope_info *scope);

/*
 * A visitor sees a map's ranges in the order of their keys. Each holds up to the next one's key, and differs from it.
 * The visitor returns false to stop, and then so does the walk. A missing map has no ranges.
 */
typedef bool range_visitor(void *context, uint64_t key, const uint32_t values[MAP_VALUE_COUNT]);
bool index_each_range(const struct symq_index *index, enum chunk_type map, range_visitor *visit, void *context);
/* The same, but a stretch is passed as all zeros where the filter wants no first value within its bounds. */
typedef bool leaf_filter(void *context, uint64_t lowest, uint64_t highest);
bool index_each_wanted_range(const struct symq_index *index, enum chunk_type map, leaf_filter *may_want,
			     range_visitor *visit, void *context);
/* The values are those of enum line_map_value, with real line numbers. Scope 0 is code without lines. */
bool index_each_line(const struct symq_index *index, range_visitor *visit, void *context);
