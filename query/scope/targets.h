/* The objects that a run of symq has come to know, each opened when first needed. */
#pragma once

#include "common/vector.h"
#include "query/lib/search_files.h"

struct target {
	struct catalog_entry entry;
	const struct targets *owner;
	struct symq_index *index; /* NULL until opened */
	bool is_cached;           /* from the cache of loose files, not from the database */
	string_list renamed;      /* the names of symbols that LTO has given a suffix, once `knows_renamed` */
	bool knows_renamed;
	struct targets *evicted_from; /* NULL unless its index was once closed while answers might refer to it */
	uint64_t evicted_hash;        /* of that index */
	char *local_file;             /* the file of this machine that a crash has led to; else NULL */
	char *label;                  /* for text output, made on first use */
};
typedef VECTOR(struct target *) target_list;

struct targets;

/* What only a front end may do, because it takes a process or a signal. Each may be NULL. */
struct services {
	/* An ELF file that may not be in the database. NULL on an error. */
	struct target *(*open_file)(struct targets *targets, const char *path);
	/* The same, but NULL without an error unless this machine has a file with that build ID. */
	struct target *(*open_build)(struct targets *targets, const char *path, const char *build_id);
	/* An ELF file that is only in memory. Its name serves as that of an entry of the cache. NULL on an error. */
	struct target *(*open_bytes)(struct targets *targets, const char *name, const void *bytes, size_t size);
	/*
	 * The same for a snapshot of a dump, whose `key` stands for its content. Without bytes, it only looks for one
	 * that was opened before. Nothing else finds such a target, so one dump never changes what is said of another.
	 */
	struct target *(*open_snapshot)(struct targets *targets, const char *name, uint64_t key, const void *bytes,
					size_t size);
	/* The plain form of a mangled name, valid until the next call; else NULL. */
	const char *(*demangle)(const char *name);
	/* A file is then opened for its types and variables, even if the database has its lines. */
	bool needs_cold_chunks;
	bool needs_module_types; /* of a module that is read from a dump, which takes its kernel's too */
};

struct targets {
	const char *folder; /* NULL for the default */
	struct services services;
	struct symq_database *database;
	struct name_filter *filter; /* NULL until it is sought, or if there is none */
	bool has_sought_filter, has_sought_unnamed, has_unnamed;
	bool lacks_database; /* and works without, so that a search finds nothing */
	void *by_id;         /* a tsearch() tree */
	target_list all, cached;
	VECTOR(struct known_snapshot {
		uint64_t key;
		struct target *target;
	}) snapshots;
	size_t open_count;
	bool may_evict; /* whoever reads an answer calls reopen_answer() first */
	struct target *latest_opened;
};

void targets_deinit(struct targets *targets);
/* NULL on an error, as when there is none. */
struct symq_database *targets_database(struct targets *targets);
/* Appends the targets for these entries, which it empties. */
bool targets_adopt(struct targets *targets, struct catalog_entries *entries, target_list *list);
bool targets_search(struct targets *targets, enum catalog_search search, struct catalog_key key, target_list *list);
/*
 * What to add to the advice for a name that is not found: NULL, unless the database has debug files without their
 * runtime files, which hold the names.
 */
const char *unnamed_objects_hint(struct targets *targets);
/* Takes the index over. NULL on an error. */
struct target *targets_adopt_index(struct targets *targets, struct symq_index *index);
/* The same, but it is listed only among the snapshots, and only if `key` is not 0. */
struct target *targets_adopt_snapshot(struct targets *targets, struct symq_index *index, uint64_t key);

const struct symq_index *open_target(struct targets *targets, struct target *target);

/* NULL on an error. */
static inline const struct symq_index *target_index(struct targets *targets, struct target *target)
{
	return target->index ?: open_target(targets, target);
}

/* A process may have only so many mappings. Closes the index if many are open; no answer may still refer to it. */
void target_release(struct targets *targets, struct target *target);

static inline bool is_names_only(const struct target *target)
{
	return target->entry.flags & OBJECT_NAMES_ONLY;
}

static inline bool target_spans(const struct target *target, uint64_t address)
{
	return target->entry.low <= address && address <= target->entry.high;
}

/* Arithmetic on a 32-bit object's addresses wraps at 32 bits. */
static inline uint64_t wrap_address(const struct target *target, uint64_t address)
{
	return target->entry.flags & OBJECT_IS_64_BIT ? address : (uint32_t)address;
}

/* The plain form of a name, or the name itself. */
static inline const char *plain_name(const struct targets *targets, const char *name)
{
	return targets->services.demangle ? targets->services.demangle(name) ?: name : name;
}

/* A kernel pads a short build ID with zeros. */
bool has_build_id(const struct target *build, const char *stated);
/* One build may be in several versions of its package. Epochs are ignored. False on an error. */
bool target_has_version(struct targets *targets, const struct target *build, const char *version, bool *has_it);
bool list_has(const target_list *list, const struct target *target);
