/* One frame of an inline chain. */
#pragma once

#include "common/bounds.h"
#include "query/lib/cells.h"

/* Assembly has lines but no functions, and gcc gives a static C++ function no linkage name. */
static __attribute__((noinline)) enum symq_status name_by_symbol(struct symq_frame *frame, const char *symbol)
{
	if (!frame->function || (symbol && starts_with(symbol, "_Z") && !strchr(symbol, '.')))
		frame->function = symbol;
	return SYMQ_FOUND;
}

/* Uses up the row that a batch has read, or reads it. The next frame waits for it, and a vector would take longer. */
static ALWAYS_INLINE bool take_scope(const struct symq_index *index, uint32_t *cursor,
				     uint32_t scope[SCOPE_COLUMN_COUNT])
{
	struct row row;

	memcpy(scope, cursor + AT_SCOPE_ROW, SCOPE_COLUMN_COUNT * sizeof(*scope));
	cursor[AT_SCOPE_ROW + SCOPE_FUNCTION] = 0;
	if (scope[SCOPE_FUNCTION])
		return true;
	if (!index_row(index, CHUNK_SCOPES, cursor[AT_SCOPE], &row))
		return false;
#pragma GCC unroll 4
	for (unsigned i = 0; i < SCOPE_COLUMN_COUNT; i++)
		scope[i] = (uint32_t)cell(row, i);
	return true;
}

/* The location has a scope. */
static inline enum symq_status read_frame(const struct symq_index *index, struct symq_location *location,
					  struct symq_frame *frame)
{
	uint32_t *cursor = location->internal;
	uint32_t scope[SCOPE_COLUMN_COUNT];
	struct cells function;

	if (!take_scope(index, cursor, scope) || !index_cells(index, CHUNK_FUNCTIONS, scope[SCOPE_FUNCTION], &function))
		return SYMQ_ERROR;

	uint64_t name_offset = function.at[FUNCTION_NAME];
	uint64_t file_offset = function.at[FUNCTION_FILE];
	const char *name = index_string(index, name_offset);
	const char *file = name ? index_string(index, file_offset) : NULL;

	if (unlikely(!file))
		return SYMQ_ERROR;
	if (unlikely(++cursor[AT_DEPTH] > MAX_INLINE_DEPTH + 1)) {
		index_report_damage(index, "an inline chain has no end");
		return SYMQ_ERROR;
	}
	frame->function = name_offset ? name : NULL;
	frame->file = file_offset ? file : NULL;
	frame->line = cursor[AT_LINE] ? cursor[AT_LINE] + function.at[FUNCTION_BASE_LINE] : 0;
	frame->column = cursor[AT_COLUMN];
	frame->declared_line = function.at[FUNCTION_DECLARED_LINE];
	cursor[AT_SCOPE] = scope[SCOPE_CALLER];
	cursor[AT_LINE] = scope[SCOPE_CALL_LINE];
	cursor[AT_COLUMN] = scope[SCOPE_CALL_COLUMN];
	frame->inlined = cursor[AT_SCOPE] != 0;
	if (unlikely(!name_offset || function.at[FUNCTION_UNMANGLED]) && !frame->inlined)
		return name_by_symbol(frame, location->symbol);
	return SYMQ_FOUND;
}
