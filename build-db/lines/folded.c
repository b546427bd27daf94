#include "build-db/lines/folded.h"

#include "common/hash.h"

/* More lines than any function has. */
#define NO_FIT (1ULL << 20)

/* The name of the file that declares a function, or NULL. LTO and dwz leave that to another unit's table. */
static const char *declared_file(const struct line_table *table, const struct call_tree *tree,
				 const struct function_name *function)
{
	CLEANUP(line_table_deinit) struct line_table other = { 0 };

	if (!function->declaring_unit)
		return NULL;
	if (function->declaring_unit != tree->unit) {
		if (!read_source_files(function->declaring_unit, &other))
			return NULL;
		table = &other;
	}
	return function->declared_file < table->files.count ? table->files.items[function->declared_file].name : NULL;
}

/* Weighs rows against the call tree. Neighbouring rows are mostly of one function, so the latest is kept. */
struct line_scorer {
	const struct line_table *table;
	const struct call_tree *tree;
	const struct function_name *function;
	const char *file;
};

/* A function's rows are in its file, and not far below its declaration. */
static uint64_t distance_from(struct line_scorer *scorer, uint32_t call, const struct line_row *row)
{
	const struct call_tree *tree = scorer->tree;
	const struct function_name *function = &tree->names.items[tree->calls.items[call - 1].name - 1];
	const char *file = row->file < scorer->table->files.count ? scorer->table->files.items[row->file].name : NULL;

	if (scorer->function != function) {
		scorer->function = function;
		scorer->file = declared_file(scorer->table, tree, function);
	}
	if (!row->line)
		return 0;
	if (row->line < function->declared_line ||
	    (file && scorer->file && !equal(base_name(file), base_name(scorer->file))))
		return NO_FIT;
	return min_u64(row->line - function->declared_line, NO_FIT);
}

/* Of the functions that start at a key, the last covers the others. NULL if there is none. */
static const struct interval *function_starting_at(const struct call_tree *tree, uint64_t key)
{
	size_t count = vector_count_up_to(&tree->functions, key);

	return count && tree->functions.items[count - 1].start == key ? &tree->functions.items[count - 1] : NULL;
}

/* Most compilers open with the function's own line. Without a prologue, clang 19 may open in an inlined call. */
static uint64_t distance_of_opening(struct line_scorer *scorer, const struct interval *function,
				    const struct sequence *sequence)
{
	const struct interval *call = interval_at(&scorer->tree->ranges, sequence->start) ?: function;

	return min_u64(distance_from(scorer, function->value, &sequence->opening),
		       distance_from(scorer, call->value, &sequence->opening));
}

/* The opening row weighs as much as all the others, which only tell apart the copies of a template or a macro. */
static uint64_t distance_of_sequence(struct line_scorer *scorer, const struct interval *function,
				     const struct sequence *sequence)
{
	uint64_t sum = 0;

	if (sequence->end < function->end)
		return UINT64_MAX;
	for (size_t i = sequence->first_row; i < sequence->end_row; i++) {
		const struct line_row *row = &scorer->table->rows.items[i];
		const struct interval *call = interval_at(&scorer->tree->ranges, row->address);

		sum += call ? distance_from(scorer, call->value, row) : NO_FIT;
	}
	/* The mean is kept to a fraction of a line. */
	return (sum << 10) / (sequence->end_row - sequence->first_row) +
	       (distance_of_opening(scorer, function, sequence) << 10);
}

const struct sequence *choose_sequence(const struct line_table *table, const struct call_tree *tree,
				       const struct sequence *first, size_t count)
{
	const struct interval *function = count > 1 ? function_starting_at(tree, first->start) : NULL;
	struct line_scorer scorer = { .table = table, .tree = tree };
	const struct sequence *best = first;
	uint64_t least = UINT64_MAX;

	for (const struct sequence *sequence = first; function && sequence < first + count; sequence++) {
		uint64_t found = distance_of_sequence(&scorer, function, sequence);

		if (found < least) {
			least = found;
			best = sequence;
		}
	}
	return best;
}

void list_code_starts(const struct line_table *table, const struct call_tree *tree, code_starts *starts)
{
	vector_each (sequence, &table->sequences) {
		if (starts->count && vector_last(starts)->key == sequence->start) {
			vector_last(starts)->is_repeated = true;
		} else if (sequence->start) {
			const struct interval *function = function_starting_at(tree, sequence->start);
			const char *name =
				function ? tree->names.items[tree->calls.items[function->value - 1].name - 1].name
					 : NULL;

			vector_push(starts, (struct code_start){ sequence->start, name ? hash_string(name) : 0,
								 sequence->opening.line, false });
		}
	}
}

/* Each unit that uses an inline function may describe its one copy, but they then agree. */
void mark_shared_code(code_starts *starts, struct object *object)
{
	vector_sort_by_key(starts);
	for (size_t i = 0; i < starts->count; i++) {
		const struct code_start *start = &starts->items[i];
		const struct code_start *before = i && start[-1].key == start->key ? start - 1 : start;

		if (start->is_repeated || start->name_hash != before->name_hash ||
		    (!start->name_hash && start->line != before->line))
			vector_push(&object->facts, (struct fact){ .kind = FACT_SHARED_CODE, .key = start->key });
	}
}
