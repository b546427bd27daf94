#include "query/cache/loose_file.h"

#include "common/debug_search.h"
#include "common/elf_file.h"
#include "common/hash.h"
#include "common/text.h"
#include "query/cache/cache.h"
#include "query/cache/local_files.h"

/* NULL if the build is not there. A missing database is no error, since the file can be indexed instead. */
static struct target *find_in_database(struct targets *targets, const char *id)
{
	auto_vector target_list known = { 0 };

	if (targets_search(targets, WITH_ID_PREFIX, (struct catalog_key){ .text = id }, &known))
		vector_each (target, &known)
			if (equal((*target)->entry.id, id))
				return *target;
	return NULL;
}

/* How much of its build an object or a file can tell, from least to most. */
enum detail {
	DETAIL_EXPORTS,
	DETAIL_SYMBOLS,
	DETAIL_LINES,
	DETAIL_VARIABLES
};

static enum detail detail_of_index(const struct symq_index *index)
{
	struct symbol_info symbol;

	if (index_flags(index) & OBJECT_HAS_LINES)
		return index_component_state(index, CHUNK_VARIABLES) == COMPONENT_STORED ? DETAIL_VARIABLES
											 : DETAIL_LINES;
	for (uint32_t number = 1; number <= index_symbol_count(index); number++)
		if (index_symbol(index, number, &symbol) && symbol.origin == ORIGIN_SYMTAB)
			return DETAIL_SYMBOLS;
	return DETAIL_EXPORTS;
}

static enum detail detail_hoped_for(const struct elf_file *file, bool has_debug_file)
{
	struct elf_section section;

	if (file->has_dwarf || has_debug_file)
		return DETAIL_VARIABLES;
	return elf_section_named(file, ".symtab", &section) ? DETAIL_SYMBOLS : DETAIL_EXPORTS;
}

static bool adds_runtime_half(const struct elf_file *file, const struct target *known)
{
	struct elf_section section = { 0 };

	if (known->entry.kind != KIND_BINARY || known->entry.flags & OBJECT_HAS_FILE_OFFSETS)
		return false;
	while (elf_next_section(file, &section))
		if (section.header.sh_flags & SHF_EXECINSTR && section.header.sh_type == SHT_NOBITS)
			return false;
	return true;
}

/* prelink moves a library and keeps its build ID. */
static bool has_code_elsewhere(const struct elf_file *file, const struct symq_index *index)
{
	struct elf_section own;
	struct section_info indexed;
	uint32_t number = 0;

	return elf_section_named(file, ".text", &own) && own.header.sh_type != SHT_NOBITS &&
	       next_section_named(index, ".text", &number, &indexed) == SYMQ_FOUND &&
	       indexed.address != own.header.sh_addr;
}

/* `known` is the database's object, or NULL. */
static struct target *open_cached(struct targets *targets, const struct cache_request *request, struct target *known)
{
	struct symq_index *index = cache_open_index(request);

	if (!index) {
		error_prefix("%s", request->path);
		if (known)
			say("%s; answering from the database, without %s", error_message(),
			    request->joined || known->entry.flags & OBJECT_HAS_LINES ? "what this file adds" : "lines");
		return known;
	}
	if (known && !request->joined && detail_of_index(index) <= detail_of_index(known->index)) {
		symq_index_close(index);
		return known;
	}
	return targets_adopt_index(targets, index);
}

enum purpose {
	FOR_LINES,  /* of a drop-in */
	FOR_CHOICE, /* the user has named the file */
	FOR_CRASH,  /* a crash has; where the database is lean, that is what its owner wants */
};

static struct target *open_file(struct targets *targets, const char *path, enum purpose purpose)
{
	bool is_for_lines_only = purpose == FOR_LINES;
	bool needs_cold_chunks = purpose == FOR_CHOICE && targets->services.needs_cold_chunks;
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	char id[MAX_ID_LENGTH + 1];

	if (!elf_file_open(path, &file)) {
		error_prefix("%s", path);
		return NULL;
	}
	elf_file_id(&file, id);

	struct target *known = find_in_database(targets, id);

	/* A damaged index is returned as it is, so that each query reports the error in its own line of output. */
	if (known && !target_index(targets, known))
		return known;

	bool is_moved = known && known->entry.kind == KIND_BINARY && has_code_elsewhere(&file, known->index);
	bool must_join = known && (!is_for_lines_only || is_moved) && adds_runtime_half(&file, known);

	if (is_moved && !must_join)
		known = NULL;
	if (known && !must_join && known->entry.flags & OBJECT_HAS_LINES && !needs_cold_chunks)
		return known;

	uint64_t debug_stamp = file.has_dwarf ? 0 : debug_files_stamp(path, file.build_id, file.debuglink);

	if (known && !must_join && detail_of_index(known->index) >= detail_hoped_for(&file, debug_stamp))
		return known;

	/* The file may be only a debug file, and the database have the unwind rules. */
	must_join |= known && purpose == FOR_CRASH;

	struct cache_request request = { path,
					 id,
					 debug_stamp,
					 must_join ? known->index : NULL,
					 .is_lean = is_for_lines_only,
					 .may_bypass_cache = purpose == FOR_CRASH };

	return open_cached(targets, &request, is_moved ? NULL : known);
}

struct target *target_of_file(struct targets *targets, const char *path)
{
	return open_file(targets, path, FOR_LINES);
}

struct target *target_of_runtime_file(struct targets *targets, const char *path)
{
	return open_file(targets, path, FOR_CHOICE);
}

struct target *target_of_local_file(struct targets *targets, const char *path, const char *build_id)
{
	auto_free char *local = find_local_file(path, build_id);
	struct target *build = local ? open_file(targets, local, FOR_CRASH) : NULL;

	if (local && !build)
		say("%s", error_message());
	if (build && build->is_cached)
		build->local_file = must_copy(local);
	return build;
}

struct target *target_of_bytes(struct targets *targets, const char *name, const void *bytes, size_t size)
{
	struct symq_index *index = index_of_bytes(
		(struct cache_request){ .id = name, .content_hash = hash_bytes(bytes, size, 0) }, bytes, size);

	return index ? targets_adopt_index(targets, index) : NULL;
}
