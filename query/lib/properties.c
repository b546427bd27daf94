/* What an index says of itself and of its object. */
#include "query/lib/container.h"

const char *index_path(const struct symq_index *index)
{
	return index->path;
}

const void *index_file_bytes(const struct symq_index *index)
{
	return index->map;
}

size_t index_file_size(const struct symq_index *index)
{
	return index->map_size;
}

enum object_kind index_kind(const struct symq_index *index)
{
	return index->kind;
}

uint32_t index_flags(const struct symq_index *index)
{
	return index->flags;
}

uint32_t index_name_rank(const struct symq_index *index)
{
	return index->name_rank;
}

uint32_t index_revision(const struct symq_index *index)
{
	return index->revision;
}

const char *index_text(const struct symq_index *index, enum object_column which)
{
	return index->strings[which];
}

const char *symq_index_property(const struct symq_index *index, enum symq_property property)
{
	static const enum object_column columns[] = {
		[SYMQ_ID] = OBJECT_ID,     [SYMQ_BUILD_ID] = OBJECT_ID,     [SYMQ_NAME] = OBJECT_NAME,
		[SYMQ_ARCH] = OBJECT_ARCH, [SYMQ_RELEASE] = OBJECT_RELEASE, [SYMQ_NOTE] = OBJECT_NOTE,
	};

	if ((size_t)property >= ARRAY_COUNT(columns) ||
	    (property == SYMQ_BUILD_ID && !(index->flags & OBJECT_HAS_BUILD_ID)))
		return NULL;
	return *index->strings[columns[property]] ? index->strings[columns[property]] : NULL;
}

enum component_state index_component_state(const struct symq_index *index, enum chunk_type chunk)
{
	if (index->chunks[chunk].is_present)
		return COMPONENT_STORED;
	if (chunk < FIRST_COLD_CHUNK)
		return index->revision < first_revision_with(chunk) ? COMPONENT_PREDATED : COMPONENT_NOT_READ;
	/* Any DWARF that gave lines gives the cold chunks too, unless the reading was lean. */
	if ((index->flags & (OBJECT_HAS_LINES | OBJECT_LINES_FROM_GO)) != OBJECT_HAS_LINES)
		return COMPONENT_NOT_READ;
	return index->revision < first_revision_with(chunk) ? COMPONENT_PREDATED : COMPONENT_LEFT_OUT;
}

bool index_has_only(const struct symq_index *index, const int column_counts[CHUNK_TYPE_COUNT])
{
	for (unsigned type = 0; type < CHUNK_TYPE_COUNT; type++)
		if (index->chunks[type].is_present && (int)index->chunks[type].column_count > column_counts[type])
			return false;
	return !index->has_unknown_chunk;
}
