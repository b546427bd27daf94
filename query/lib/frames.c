/* From a location to its inline chain. */
#include "common/bounds.h"
#include "query/lib/container.h"

/* Assembly has lines but no functions, and gcc gives a static C++ function no linkage name. */
static const char *outermost_name(const char *name, bool unmangled, const char *symbol)
{
	if (!name || (unmangled && symbol && starts_with(symbol, "_Z") && !strchr(symbol, '.')))
		return symbol;
	return name;
}

enum symq_status symq_next_frame(const struct symq_index *index, struct symq_location *location,
				 struct symq_frame *frame)
{
	uint32_t *cursor = location->internal;
	struct row scope;
	struct row function;

	if (!cursor[AT_SCOPE])
		return SYMQ_ABSENT;
	if (!index_row(index, CHUNK_SCOPES, cursor[AT_SCOPE], &scope) ||
	    !index_row(index, CHUNK_FUNCTIONS, cell(scope, SCOPE_FUNCTION), &function))
		return SYMQ_ERROR;

	uint64_t name_offset = cell(function, FUNCTION_NAME);
	uint64_t file_offset = cell(function, FUNCTION_FILE);
	const char *name = index_string(index, name_offset);
	const char *file = index_string(index, file_offset);

	if (unlikely(!name || !file))
		return SYMQ_ERROR;
	if (unlikely(++cursor[AT_DEPTH] > MAX_INLINE_DEPTH + 1)) {
		index_report_damage(index, "an inline chain has no end");
		return SYMQ_ERROR;
	}
	frame->function = name_offset ? name : NULL;
	frame->file = file_offset ? file : NULL;
	frame->line = cursor[AT_LINE] ? cursor[AT_LINE] + (uint32_t)cell(function, FUNCTION_BASE_LINE) : 0;
	frame->column = cursor[AT_COLUMN];
	frame->declared_line = (uint32_t)cell(function, FUNCTION_DECLARED_LINE);
	cursor[AT_SCOPE] = (uint32_t)cell(scope, SCOPE_CALLER);
	cursor[AT_LINE] = (uint32_t)cell(scope, SCOPE_CALL_LINE);
	cursor[AT_COLUMN] = (uint32_t)cell(scope, SCOPE_CALL_COLUMN);
	frame->inlined = cursor[AT_SCOPE] != 0;
	if (unlikely(!name_offset || cell(function, FUNCTION_UNMANGLED)) && !frame->inlined)
		frame->function = outermost_name(frame->function, name_offset, location->symbol);
	return SYMQ_FOUND;
}
