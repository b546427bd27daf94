/* A search marks the functions that it wants, then their scopes, and then walks the line map for the marked scopes. */
#include "query/lib/code_search.h"

#include "query/lib/container.h"
#include "query/lib/lookup.h"
#include "query/lib/source_path.h"

/* Scopes are numbered in the order of their code, so most leaves of the line map have none of the marked ones. */
#define SCOPE_GROUP 32
#define REMEMBERED_FILES 1021

/* In a search for a line. A scope that was inlined at the line is wanted whole. */
enum line_mark {
	IN_FILE = 1,
	WANTED_WHOLE = 2
};

struct scan {
	const struct symq_index *index;
	bool *functions;  /* by number: whether it is wanted */
	uint32_t *scopes; /* by number: line marks, or the copy that holds it; 0 where none of its code is wanted */
	uint32_t *marked_before;  /* by group of scopes: how many earlier groups may have a marked scope */
	struct line_search *line; /* NULL in a search for inlined copies */
	run_visitor *visit;
	void *context;
	/* The run that the walk is in. */
	uint64_t start;
	uint32_t copy;
	bool is_in_run;
};

static void scan_deinit(struct scan *scan)
{
	free(scan->functions);
	free(scan->scopes);
	free(scan->marked_before);
}

static bool scan_init(struct scan *scan)
{
	scan->functions = calloc((size_t)index_function_count(scan->index) + 1, sizeof(*scan->functions));
	scan->scopes = calloc((size_t)index_scope_count(scan->index) + 1, sizeof(*scan->scopes));
	scan->marked_before = calloc(index_scope_count(scan->index) / SCOPE_GROUP + 2, sizeof(*scan->marked_before));
	return (scan->functions && scan->scopes && scan->marked_before) ||
	       fail_errno("%s: cannot search it", scan->index->path);
}

static bool is_same_place(const struct symq_location *a, const struct symq_location *b)
{
	return a->status == b->status && location_section(a) == location_section(b) &&
	       location_symbol(a) == location_symbol(b) && location_region(a) == location_region(b);
}

/* Shortens a run to the symbol or gap that it starts in. Its last byte is tried first, and nearly always settles it. */
static bool cut_at_next_place(const struct symq_index *index, uint64_t key, struct code_run *run)
{
	struct symq_location probe;
	uint64_t least = 1;

	for (uint64_t tried = run->length; least < run->length; tried = run->length - (run->length - least) / 2) {
		if (lookup_key(index, key + tried - 1, &probe) == SYMQ_ERROR)
			return false;
		if (is_same_place(&run->start, &probe))
			least = tried;
		else
			run->length = tried - 1;
	}
	return true;
}

/* The line map runs on through padding and into the next function, but a run does not. */
static bool finish_run(const struct scan *scan, uint64_t end)
{
	struct code_run run = { .copy = scan->copy };

	for (uint64_t key = scan->start; key < end; key += run.length) {
		run.length = end - key;
		if (lookup_key(scan->index, key, &run.start) == SYMQ_ERROR ||
		    !cut_at_next_place(scan->index, key, &run))
			return false;

		/* A stub has the frames of the branch to it, whatever the map says of its own bytes. */
		struct region_info region = { 0 };

		if (location_region(&run.start) && !index_region(scan->index, location_region(&run.start), &region))
			return false;
		if (location_has_frames(&run.start) && !region.owner && !scan->visit(scan->context, &run))
			return false;
	}
	return true;
}

/* Meets a stored line of a function in the wanted file. */
static bool is_wanted_line(const struct scan *scan, uint64_t scope, uint64_t stored_line, bool *is_wanted)
{
	struct line_search *search = scan->line;
	struct row row;

	if (!index_row(scan->index, CHUNK_SCOPES, scope, &row) ||
	    !index_row(scan->index, CHUNK_FUNCTIONS, cell(row, SCOPE_FUNCTION), &row))
		return false;

	uint32_t line = stored_line ? (uint32_t)(stored_line + cell(row, FUNCTION_BASE_LINE)) : 0;

	if (line > search->line && (!search->next_line || line < search->next_line))
		search->next_line = line;
	*is_wanted |= line == search->line;
	return true;
}

static bool visit_range(void *context, uint64_t key, const uint32_t values[MAP_VALUE_COUNT])
{
	struct scan *scan = context;

	if (values[MAP_SCOPE] > index_row_count(scan->index, CHUNK_SCOPES))
		return index_damaged(scan->index, "a row number is out of range");

	uint32_t mark = scan->scopes[values[MAP_SCOPE]];
	uint32_t copy = scan->line ? 0 : mark;
	bool is_wanted = scan->line ? mark & WANTED_WHOLE : mark;

	if (scan->line && mark & IN_FILE && !is_wanted_line(scan, values[MAP_SCOPE], values[MAP_LINE], &is_wanted))
		return false;
	if (is_wanted == scan->is_in_run && copy == scan->copy)
		return true;
	if (scan->is_in_run && !finish_run(scan, key))
		return false;
	scan->start = key;
	scan->copy = copy;
	scan->is_in_run = is_wanted;
	return true;
}

/* A caller has a lower number than its callees, so its mark is known by then. */
static bool mark_scope(struct scan *scan, uint32_t number, struct row row)
{
	uint64_t function = cell(row, SCOPE_FUNCTION);
	uint64_t caller = cell(row, SCOPE_CALLER);

	if (function > index_row_count(scan->index, CHUNK_FUNCTIONS) || caller >= number)
		return index_damaged(scan->index, "its tables contradict each other");
	/* Most scopes need no mark, and their pages of the array are then never written. */
	if (!scan->functions[function] && !scan->scopes[caller])
		return true;
	scan->marked_before[number / SCOPE_GROUP + 1] = 1;
	if (!scan->line) {
		scan->scopes[number] = caller && scan->functions[function] ? number : scan->scopes[caller];
		return true;
	}

	bool is_whole = scan->scopes[caller] & WANTED_WHOLE;

	if (scan->scopes[caller] & IN_FILE && !is_wanted_line(scan, caller, cell(row, SCOPE_CALL_LINE), &is_whole))
		return false;
	scan->scopes[number] = (scan->functions[function] ? IN_FILE : 0U) | (is_whole ? WANTED_WHOLE : 0U);
	return true;
}

static bool may_have_marked(void *context, uint64_t lowest, uint64_t highest)
{
	const struct scan *scan = context;
	uint64_t last = index_row_count(scan->index, CHUNK_SCOPES);

	return scan->marked_before[min_u64(highest, last) / SCOPE_GROUP + 1] !=
	       scan->marked_before[min_u64(lowest, last) / SCOPE_GROUP];
}

static bool visit_runs(struct scan *scan)
{
	const struct chunk scopes = scan->index->chunks[CHUNK_SCOPES];
	struct row row = { index_check_bytes(scan->index, scopes.offset, scopes.size), scopes.columns };

	if (!row.bytes)
		return false;
	for (uint32_t number = 1; number <= scopes.row_count; number++, row.bytes += scopes.row_size)
		if (!mark_scope(scan, number, row))
			return false;
	for (uint32_t group = 0; group <= scopes.row_count / SCOPE_GROUP; group++)
		scan->marked_before[group + 1] += scan->marked_before[group];
	return index_each_wanted_range(scan->index, CHUNK_LINE_MAP, may_have_marked, visit_range, scan);
}

static const char *function_text(const struct symq_index *index, uint32_t number, enum function_column column)
{
	struct row row;

	return index_row(index, CHUNK_FUNCTIONS, number, &row) ? index_string(index, cell(row, column)) : NULL;
}

bool index_each_run_of_line(const struct symq_index *index, struct line_search *search, run_visitor *visit,
			    void *context)
{
	CLEANUP(scan_deinit) struct scan scan = { .index = index, .line = search, .visit = visit, .context = context };
	/* Functions of one file share its string. */
	const char *other_files[REMEMBERED_FILES] = { 0 };
	bool has_file = false;

	if (!scan_init(&scan))
		return false;
	for (uint32_t number = 1; number <= index_row_count(index, CHUNK_FUNCTIONS); number++) {
		const char *file = function_text(index, number, FUNCTION_FILE);
		const char **other = &other_files[(uintptr_t)file % REMEMBERED_FILES];

		if (!file)
			return false;
		if (file != *other && path_ends_with(file, search->file))
			has_file = scan.functions[number] = true;
		else
			*other = file;
	}
	search->has_file |= has_file;
	return !has_file || visit_runs(&scan);
}

bool index_each_inlined_run(const struct symq_index *index, const struct inlined_search *search, run_visitor *visit,
			    void *context)
{
	CLEANUP(scan_deinit) struct scan scan = { .index = index, .visit = visit, .context = context };
	bool has_function = false;

	if (!scan_init(&scan))
		return false;
	for (uint32_t number = 1; number <= index_row_count(index, CHUNK_FUNCTIONS); number++) {
		const char *name = function_text(index, number, FUNCTION_NAME);

		if (!name)
			return false;
		has_function |= scan.functions[number] = search->is_wanted(search->context, name);
	}
	return !has_function || visit_runs(&scan);
}

enum symq_status index_has_text(const struct symq_index *index, const char *part)
{
	const struct chunk *strings = &index->chunks[CHUNK_STRINGS];
	const uint8_t *bytes = index_check_bytes(index, strings->offset, strings->size);

	if (!bytes)
		return SYMQ_ERROR;
	return memmem(bytes, strings->size, part, strlen(part)) ? SYMQ_FOUND : SYMQ_ABSENT;
}
