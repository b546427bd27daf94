/* The layout of an index file. docs/index-format.md is its specification. Numbers here never change meaning. */
#pragma once

#include <stdint.h>

#define INDEX_MAGIC "SYMQIDX\n"
#define INDEX_VERSION 1
#define INDEX_BLOCK_SHIFT 12
#define INDEX_BLOCK_SIZE (1U << INDEX_BLOCK_SHIFT)
#define INDEX_CHECKSUM_SIZE 8

/* Byte offsets in the header, in a chunk's entry and in a column's entry. */
enum {
	HEADER_VERSION = 8,
	HEADER_CHUNK_COUNT = 12,
	HEADER_BODY_SIZE = 16,
	HEADER_SIZE = 24
};
enum {
	ENTRY_TYPE = 0,
	ENTRY_ROW_COUNT = 4,
	ENTRY_OFFSET = 8,
	ENTRY_BYTES = 16,
	ENTRY_ROW_SIZE = 24,
	ENTRY_COLUMN_COUNT = 26,
	ENTRY_SIZE = 28
};
enum {
	COLUMN_BASE = 0,
	COLUMN_BIT_OFFSET = 8,
	COLUMN_WIDTH = 10,
	COLUMN_SIZE = 11
};

enum chunk_type {
	CHUNK_OBJECT,
	CHUNK_SECTIONS,
	CHUNK_OVERLAYS,
	CHUNK_SEGMENTS,
	CHUNK_STRINGS,
	CHUNK_SYMBOLS,
	CHUNK_REGIONS,
	CHUNK_FUNCTIONS,
	CHUNK_SCOPES,
	CHUNK_SYMBOL_MAP,
	CHUNK_LINE_MAP,
	CHUNK_NAME_BUCKETS,
	CHUNK_NAME_ENTRIES,
	CHUNK_FACTS,
	/* The chunks of components. One is missing unless a source gave its component, and may be there but empty. */
	CHUNK_CALL_SITES = 14,
	CHUNK_CODE_HASHES = 15,
	CHUNK_CODE_MAP = 16,
	/* 17 is not used. */
	CHUNK_UNWIND_MAP = 18, /* these three are laid out in schema/unwind.h */
	CHUNK_UNWIND_CLAUSES = 19,
	CHUNK_UNWIND_EXPRESSIONS = 20,
	CHUNK_LAYOUTS = 21, /* schema/layouts.h */

	CHUNK_GUIDE = 22,

	/* Cold chunks, which hold compressed blocks. */
	FIRST_COLD_CHUNK = 23,
	CHUNK_TYPES = 23,     /* see schema/types.h */
	CHUNK_VARIABLES = 30, /* see schema/variables.h */
	CHUNK_DECLARATIONS = 31,
	CHUNK_GLOBALS = 32,
	CHUNK_GLOBAL_NAMES = 33,
	CHUNK_COLD_SHIFT = 34, /* a table of one cell: how far the index's keys lie above those in the cold chunks */
	CHUNK_TYPE_COUNT
};

/* The first indexer revision that wrote this chunk of a component. */
static inline unsigned first_revision_with(enum chunk_type chunk)
{
	return chunk >= FIRST_COLD_CHUNK ? 3 : 2;
}

/* The columns of each table. A row number counts from 1, so that 0 can mean none. */
#define MAX_COLUMNS 16

enum object_column {
	OBJECT_ID,
	OBJECT_NAME,
	OBJECT_ARCH,
	OBJECT_RELEASE,
	OBJECT_BANNER,
	OBJECT_NOTE,
	OBJECT_BUILD_FOLDER,
	OBJECT_SOURCE_FOLDER,
	OBJECT_STRING_COUNT,
	OBJECT_KIND = OBJECT_STRING_COUNT,
	OBJECT_FLAGS,
	OBJECT_NAME_RANK,
	OBJECT_REVISION,
	OBJECT_COLUMN_COUNT
};

enum object_kind {
	KIND_BINARY, /* a program or a library */
	KIND_KERNEL,
	KIND_MODULE,
	KIND_RELOCATABLE,
	KIND_COUNT
};

static inline const char *object_kind_name(enum object_kind kind)
{
	static const char *const names[KIND_COUNT] = { "binary", "kernel", "module", "relocatable" };

	return names[kind];
}

enum object_flag {
	OBJECT_HAS_BUILD_ID = 1 << 0,
	OBJECT_IS_64_BIT = 1 << 1,
	OBJECT_HAS_LINES = 1 << 2,
	OBJECT_HAS_FILE_OFFSETS = 1 << 3, /* the segments come from the runtime file */
	OBJECT_NAMES_ONLY = 1 << 4,       /* made from a System.map or a kallsyms copy */
	OBJECT_MAY_BE_SLID = 1 << 5,      /* its addresses are those of one boot */
	OBJECT_HAS_DESCRIPTORS = 1 << 6,  /* ppc64 ELFv1: `.foo` is another spelling of `foo` */
	OBJECT_LINES_FROM_GO = 1 << 7,    /* its lines are those of Go's own table, not of DWARF */
	OBJECT_HAS_SHARED_CODE = 1 << 8,  /* some symbol is SYMBOL_SHARED */
};

enum section_column {
	SECTION_NAME,
	SECTION_KEY,
	SECTION_ADDRESS,
	SECTION_BYTES,
	SECTION_FLAGS,
	SECTION_ALIGNMENT,
	SECTION_LOAD_OFFSET,
	SECTION_COLUMN_COUNT
};

enum section_flag {
	SECTION_EXECUTABLE = 1 << 0,
	SECTION_NO_ADDRESS = 1 << 1, /* reached by name only: ET_REL and per-CPU sections */
	SECTION_OVERLAY = 1 << 2,    /* shares its addresses with another */
	SECTION_INVENTED = 1 << 3,   /* the source had no section headers */
	SECTION_CORE_TEXT = 1 << 4,  /* a module's code, at its load offset from the module's base */
	SECTION_INIT_TEXT = 1 << 5,  /* likewise from the base of its init code */
	SECTION_PLACE_UNSURE = 1 << 6,
};
#define SECTION_SOURCE_FLAGS (SECTION_CORE_TEXT - 1)

enum overlay_column {
	OVERLAY_SECTION,
	OVERLAY_COLUMN_COUNT
};

enum segment_column {
	SEGMENT_ADDRESS,
	SEGMENT_MEMORY_SIZE,
	SEGMENT_FILE_OFFSET,
	SEGMENT_FILE_SIZE,
	SEGMENT_EXECUTABLE,
	SEGMENT_COLUMN_COUNT
};

enum symbol_column {
	SYMBOL_KEY,
	SYMBOL_BYTES,
	SYMBOL_NAME,
	SYMBOL_SECTION,
	SYMBOL_FLAGS,
	SYMBOL_ORIGIN,
	SYMBOL_KERNEL_SIZE,
	SYMBOL_VERSION,
	SYMBOL_RANK,
	SYMBOL_COLUMN_COUNT
};

enum symbol_flag {
	SYMBOL_FUNCTION = 1 << 0,
	SYMBOL_GLOBAL = 1 << 1, /* or weak */
	SYMBOL_WEAK = 1 << 2,
	SYMBOL_SIZELESS = 1 << 3,
	/* Flags from here on are derived, and are worked out anew whenever a source is added. */
	SYMBOL_ALIAS = 1 << 4,   /* of the nearest row before it that is no alias */
	SYMBOL_OUTSIDE = 1 << 5, /* lies outside its section, as `_etext` does */
	SYMBOL_KERNEL_SIZE_UNSURE = 1 << 6,
	SYMBOL_HIDDEN = 1 << 7, /* points at a descriptor whose content is not known */
	SYMBOL_SHARED = 1 << 8, /* the linker folded different functions, this and its aliases, into one copy */
};
#define SYMBOL_SOURCE_FLAGS (SYMBOL_ALIAS - 1)

/* Best first. */
enum symbol_origin {
	ORIGIN_SYMTAB,
	ORIGIN_MINIDEBUGINFO,
	ORIGIN_DYNSYM,
	ORIGIN_PLT,
	ORIGIN_KALLSYMS,
	ORIGIN_DWARF,
	ORIGIN_GO_TABLE,
	ORIGIN_COUNT
};

enum region_column {
	REGION_KEY,
	REGION_KIND,
	REGION_SECTION,
	REGION_AFTER,
	REGION_OWNER,
	REGION_BRANCH_KEY,
	REGION_COLUMN_COUNT
};

enum region_kind {
	REGION_UNMARKED,
	REGION_CODE,
	REGION_DATA
};

enum function_column {
	FUNCTION_NAME,
	FUNCTION_FILE,
	FUNCTION_BASE_LINE,
	FUNCTION_UNMANGLED,
	FUNCTION_DECLARED_LINE,
	FUNCTION_NEVER_RETURNS,
	FUNCTION_COLUMN_COUNT
};

enum scope_column {
	SCOPE_FUNCTION,
	SCOPE_CALLER,
	SCOPE_CALL_LINE,
	SCOPE_CALL_COLUMN,
	SCOPE_COLUMN_COUNT
};

enum name_bucket_column {
	NAME_BUCKET_END,
	NAME_BUCKET_COLUMN_COUNT
};

enum name_entry_column {
	NAME_ENTRY_SYMBOL,
	NAME_ENTRY_TAG,
	NAME_ENTRY_COLUMN_COUNT
};
#define NAME_BUCKET(hash, bucket_count) ((uint32_t)(((hash) >> 32) * (bucket_count) >> 32))
#define NAME_TAG(hash) ((hash)&0x7f)

/* What only one source of an object can tell, kept so that its other sources can be added later. */
enum fact_column {
	FACT_KIND,
	FACT_KEY,
	FACT_BYTES,
	FACT_TARGET,
	FACT_TEXT,
	FACT_COLUMN_COUNT
};

enum fact_kind {
	FACT_CODE_MARK,         /* a mapping symbol that no symbol covers */
	FACT_DATA_MARK,         /* likewise */
	FACT_DESCRIPTOR,        /* the descriptor at key describes the code at target */
	FACT_STUB,              /* the code at key is branched to from target, and branches back */
	FACT_BANNER,            /* text that starts with "Linux version" */
	FACT_MODULE_PREFIX,     /* the kernel puts from this many bytes to `target` before the module's code */
	FACT_SHARED_CODE,       /* different functions have their code at key */
	FACT_NAMELESS_FUNCTION, /* by its unwind entry; no symbol covers its start */
	FACT_FATAL_CALL,        /* the call whose last byte is at key leads to target, which never returns */
};
#define MAX_FATAL_CALLS 16 /* that are kept for one target */

/* A range map gives up to three values for a key. Its columns describe the head of a leaf. */
#define MAP_VALUE_COUNT 3
#define MAP_LEAF_ROWS 64
#define MAP_MAX_DEPTH 17
#define MAP_SLOT_SIZE 4
#define MAP_SLOT_IS_NODE 1U

enum {
	NODE_BASE = 0,
	NODE_LAST_SLOT = 8,
	NODE_SHIFT = 12,
	NODE_SIZE = 13
};

enum leaf_column {
	LEAF_KEY_COUNT,
	LEAF_KEY_WIDTH,
	LEAF_VALUE_WIDTH,
	LEAF_VALUE_BASE = LEAF_VALUE_WIDTH + MAP_VALUE_COUNT,
	LEAF_COLUMN_COUNT = LEAF_VALUE_BASE + MAP_VALUE_COUNT
};

enum symbol_map_value {
	MAP_PLACE, /* a row number << PLACE_KIND_BITS | what kind of place it is */
	MAP_KALLSYMS,
	MAP_FUNCTION_HINT /* the function in which the range starts; only for prefetching */
};

#define PLACE_KIND_BITS 2
enum place_kind {
	PLACE_SYMBOL,
	PLACE_AFTER_SYMBOL,
	PLACE_SECTION_START,
	PLACE_REGION
};

enum line_map_value {
	MAP_SCOPE,
	MAP_LINE,
	MAP_COLUMN
};

/* The guide has a row for every 1 << GUIDE_SHIFT keys from its first. It is only for prefetching. */
#define GUIDE_SHIFT 11
enum guide_column {
	GUIDE_KEY,
	GUIDE_LINE_LEAF, /* offsets in their maps */
	GUIDE_SYMBOL_LEAF,
	GUIDE_SCOPE, /* the highest row numbers so far */
	GUIDE_SYMBOL,
	GUIDE_COLUMN_COUNT
};

/* A cold chunk is a table with a row for each block, and after it the blocks. Each is one zstd frame. */
enum cold_column {
	COLD_KEY,        /* of its first record */
	COLD_END,        /* of its frame, from the end of the table */
	COLD_BYTES,      /* unpacked */
	COLD_NAME_START, /* where records are sorted by name, name_start() of the first; else 0 */
	COLD_COLUMN_COUNT
};

/* A name's first eight bytes, as a number that sorts as the name does. */
static inline uint64_t name_start(const char *name)
{
	uint64_t start = 0;

	for (unsigned i = 0; i < sizeof(start); i++)
		start = start << 8 | (*name ? (uint8_t)*name++ : 0);
	return start;
}

enum call_sites_value {
	MAP_CALL_PARITY /* flips at the last byte of each call */
};

#define CODE_BLOCK_SIZE 16
#define CODE_HASH_UNKNOWN 0

/* For a run of hashed blocks. */
enum code_map_value {
	MAP_FIRST_HASH, /* its position among the code hashes, from 1 */
	MAP_FIRST_BLOCK /* the low 32 bits of its key divided by the block size */
};
