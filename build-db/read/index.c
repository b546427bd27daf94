/* An index, back into the model, so that a later source can add to it. */
#include "query/lib/index.h"
#include "build-db/model/component.h"
#include "build-db/read/read.h"

static bool require(const struct symq_index *index, bool condition)
{
	return condition || index_damaged(index, "its tables contradict each other");
}

static bool take_description(const struct symq_index *index, struct object *object)
{
	for (enum object_column which = 0; which < OBJECT_STRING_COUNT; which++)
		object->strings[which] = object_string(object, index_text(index, which));
	object->kind = index_kind(index);
	object->flags = index_flags(index);
	object->name_rank = (enum name_rank)index_name_rank(index);
	object->revision = index_revision(index);
	return require(index, object->strings[OBJECT_ID]);
}

static bool take_section(const struct symq_index *index, uint32_t number, struct object *object)
{
	struct section_info section;

	if (!index_section(index, number, &section))
		return false;
	vector_push(&object->sections, (struct section){ .name = object_string(object, section.name) ?: "",
							 .key = section.key,
							 .address = section.address,
							 .size = section.size,
							 .alignment = section.alignment,
							 .flags = section.flags & SECTION_SOURCE_FLAGS });
	return require(index, section.key + section.size >= section.key);
}

static bool take_segment(const struct symq_index *index, uint32_t number, struct object *object)
{
	struct segment_info segment;

	if (!index_segment(index, number, &segment))
		return false;
	vector_push(&object->segments, (struct segment){ .address = segment.address,
							 .memory_size = segment.memory_size,
							 .file_offset = segment.file_offset,
							 .file_size = segment.file_size,
							 .executable = segment.executable });
	return true;
}

static bool take_symbol(const struct symq_index *index, uint32_t number, struct object *object)
{
	const char *version = index_symbol_version(index, number);
	struct symbol_info symbol;

	if (!version || !index_symbol(index, number, &symbol))
		return false;
	if (symbol.origin != ORIGIN_DWARF)
		vector_push(&object->symbols, (struct symbol){ .key = symbol.key,
							       .size = symbol.flags & SYMBOL_SIZELESS ? 0 : symbol.size,
							       .name = object_string(object, symbol.name),
							       .version = object_string(object, version),
							       .section = symbol.section,
							       .flags = symbol.flags & SYMBOL_SOURCE_FLAGS,
							       .rank = symbol.rank,
							       .origin = symbol.origin });
	return require(index, *symbol.name && symbol.section && symbol.section <= object->sections.count);
}

static bool take_fact(const struct symq_index *index, uint32_t number, struct object *object)
{
	struct fact_info fact;

	if (!index_fact(index, number, &fact))
		return false;
	vector_push(&object->facts, (struct fact){ .kind = fact.kind,
						   .key = fact.key,
						   .size = fact.size,
						   .target = fact.target,
						   .text = object_string(object, fact.text) });
	return true;
}

static bool take_function(const struct symq_index *index, uint32_t number, struct object *object)
{
	struct function_info function;

	if (!index_function(index, number, &function))
		return false;
	vector_push(&object->lines.functions, (struct function){ .name = object_string(object, function.name),
								 .file = object_string(object, function.file),
								 .declared_line = function.declared_line,
								 .unmangled = function.is_unmangled,
								 .never_returns = function.never_returns });
	return true;
}

static bool take_scope(const struct symq_index *index, uint32_t number, struct object *object)
{
	struct scope_info scope;

	if (!index_scope(index, number, &scope))
		return false;
	vector_push(&object->lines.scopes, (struct call_scope){ .function = scope.function,
								.caller = scope.caller,
								.call_line = scope.call_line,
								.call_column = scope.call_column });
	return true;
}

static bool are_chains_within_limit(const struct lines *lines)
{
	auto_free uint32_t *frame_counts = must_allocate(lines->scopes.count + 1, sizeof(uint32_t));

	for (size_t i = 0; i < lines->scopes.count; i++) {
		frame_counts[i + 1] = frame_counts[lines->scopes.items[i].caller] + 1;
		if (frame_counts[i + 1] > MAX_INLINE_DEPTH + 1)
			return false;
	}
	return true;
}

static bool take_range(void *rows, uint64_t key, const uint32_t values[MAP_VALUE_COUNT])
{
	struct map_row row = { .key = key };

	memcpy(row.values, values, sizeof(row.values));
	map_append(rows, row);
	return true;
}

bool read_index_map(const struct symq_index *index, enum chunk_type type, map_rows *rows)
{
	return index_each_range(index, type, take_range, rows);
}

bool read_index(const struct symq_index *index, struct object *object)
{
	const struct {
		uint32_t count;
		bool (*take)(const struct symq_index *index, uint32_t number, struct object *object);
	} tables[] = {
		{ index_section_count(index), take_section },   { index_segment_count(index), take_segment },
		{ index_symbol_count(index), take_symbol },     { index_fact_count(index), take_fact },
		{ index_function_count(index), take_function }, { index_scope_count(index), take_scope },
	};

	if (!index_verify(index) || !take_description(index, object))
		return false;
	array_each (table, tables)
		for (uint32_t taken = 0; taken < table->count; taken++)
			if (!table->take(index, taken + 1, object))
				return false;
	if (!require(index, are_chains_within_limit(&object->lines)) ||
	    !index_each_line(index, take_range, &object->lines.rows))
		return false;
	each_component (component)
		if (!component->read_back(index, object))
			return false;
	return true;
}
