#include "build-db/lines/discarded.h"

/* No section is larger, so no offset in one reaches further. */
#define LOW_LIMIT UINT32_MAX

void find_low_functions(const struct object *object, struct dwarf_context *context)
{
	vector_each (symbol, &object->symbols)
		if (symbol->flags & SYMBOL_FUNCTION && symbol->key <= LOW_LIMIT)
			vector_push(&context->low_functions,
				    (struct function_symbol){ symbol->key, symbol->size, symbol->name });
	vector_sort_by_key(&context->low_functions);
}

void find_discarded_code(const struct line_table *table, struct discarded_code *discarded)
{
	discarded->doubtful.count = discarded->certain.count = 0;
	discarded->has_function_at_zero = false;
	vector_each (sequence, &table->sequences) {
		bool is_certain = sequence->start && interval_at(&discarded->context->code, sequence->start);
		interval_list *list = is_certain ? &discarded->certain : &discarded->doubtful;

		vector_push(list, (struct interval){ sequence->start, sequence->end, 1 });
	}
	if (!discarded->doubtful.count)
		return;
	flatten_intervals(&discarded->doubtful);
	flatten_intervals(&discarded->certain);
}

/* Best last. */
enum agreement {
	OTHER_FUNCTION,
	NO_SYMBOL,
	SAME_EXTENT,
	SAME_FUNCTION
};

/* A clone's symbol has a suffix, as in `f.cold`. */
static bool is_symbol_of(const char *symbol, const char *function)
{
	return starts_with(symbol, function) && (!symbol[strlen(function)] || symbol[strlen(function)] == '.');
}

static enum agreement compare_with_symbols(const struct dwarf_context *context, const struct interval *range,
					   const char *name)
{
	const struct function_symbol *symbols = context->low_functions.items;
	size_t count = vector_count_up_to(&context->low_functions, range->start);
	uint64_t nearest = count ? symbols[count - 1].key : 0;
	bool is_covered = false;
	bool has_same_extent = false;

	for (; count && symbols[count - 1].key == nearest; count--) {
		const struct function_symbol *symbol = &symbols[count - 1];
		bool fits = nearest == range->start && (!symbol->size || symbol->size == range->end - range->start);

		if (fits && (!name || is_symbol_of(symbol->name, name)))
			return SAME_FUNCTION;
		has_same_extent |= fits && symbol->size;
		is_covered |= range->start - nearest < max_u64(symbol->size, 1);
	}
	return has_same_extent ? SAME_EXTENT : is_covered ? OTHER_FUNCTION : NO_SYMBOL;
}

/* A symbol may have been renamed. In a file with nothing else that could be the code at 0, its size is enough. */
static bool is_live_at_zero(const struct discarded_code *discarded, enum agreement agreement)
{
	return agreement == SAME_FUNCTION ||
	       (agreement == SAME_EXTENT && discarded->context->file->units.count == 1 && !discarded->doubtful.count);
}

bool is_live_function(struct discarded_code *discarded, const struct interval *range, const char *symbol)
{
	if (range->start && !interval_at(&discarded->doubtful, range->start))
		return true;

	enum agreement agreement = compare_with_symbols(discarded->context, range, symbol);

	if (!range->start) {
		discarded->has_function_at_zero |= is_live_at_zero(discarded, agreement);
		return is_live_at_zero(discarded, agreement);
	}
	return agreement == SAME_FUNCTION ||
	       (agreement != OTHER_FUNCTION && interval_at(&discarded->certain, range->start));
}

bool may_be_code_at_zero(const struct dwarf_context *context, uint64_t end)
{
	size_t count = vector_count_up_to(&context->low_functions, 0);

	for (size_t i = 0; i < count; i++)
		if (context->low_functions.items[i].size > end)
			return false;
	return count;
}

void discarded_code_deinit(struct discarded_code *discarded)
{
	vector_free(&discarded->doubtful);
	vector_free(&discarded->certain);
}
