/* From a name to its symbols. */
#include "common/hash.h"
#include "query/lib/container.h"
#include "query/lib/lookup.h"

static bool enter_bucket(const struct symq_index *index, struct name_search *search)
{
	uint64_t hash = hash_bytes(search->name, search->name_length, 0);
	uint32_t bucket = NAME_BUCKET(hash, index_row_count(index, CHUNK_NAME_BUCKETS));
	struct row row;

	search->tag = NAME_TAG(hash);
	search->next = 0;
	if (bucket) {
		if (!index_row(index, CHUNK_NAME_BUCKETS, bucket, &row))
			return false;
		search->next = (uint32_t)cell(row, NAME_BUCKET_END);
	}
	if (!index_row(index, CHUNK_NAME_BUCKETS, bucket + 1, &row))
		return false;
	search->end = (uint32_t)cell(row, NAME_BUCKET_END);
	return true;
}

bool name_search_begin(const struct symq_index *index, const char *name, struct name_search *search)
{
	const char *at = strchr(name, '@');

	if (name[0] == '.' && index->flags & OBJECT_HAS_DESCRIPTORS)
		name++;
	*search = (struct name_search){ .name = name, .name_length = strlen(name) };
	if (at && at > name && !equal(at, "@plt")) {
		search->name_length = (size_t)(at - name);
		search->version = at + strspn(at, "@");
	}
	return !index_row_count(index, CHUNK_NAME_BUCKETS) || enter_bucket(index, search);
}

static enum symq_status match_symbol(const struct symq_index *index, const struct name_search *search,
				     const struct symbol_info *symbol)
{
	if (strncmp(symbol->name, search->name, search->name_length) != 0 || symbol->name[search->name_length] ||
	    (search->found_count && symbol->key == search->found_key))
		return SYMQ_ABSENT;
	if (!search->version)
		return SYMQ_FOUND;

	const char *version = index_symbol_version(index, symbol->number);

	if (!version)
		return SYMQ_ERROR;
	return equal(version, search->version) ? SYMQ_FOUND : SYMQ_ABSENT;
}

enum symq_status name_search_next(const struct symq_index *index, struct name_search *search,
				  struct symbol_info *symbol)
{
	while (search->next < search->end) {
		struct row entry;

		if (!index_row(index, CHUNK_NAME_ENTRIES, ++search->next, &entry))
			return SYMQ_ERROR;
		if (cell(entry, NAME_ENTRY_TAG) != search->tag)
			continue;
		if (!index_symbol(index, (uint32_t)cell(entry, NAME_ENTRY_SYMBOL), symbol))
			return SYMQ_ERROR;

		enum symq_status status = match_symbol(index, search, symbol);

		if (status == SYMQ_ABSENT)
			continue;
		search->found_count++;
		search->found_key = symbol->key;
		return status;
	}
	return SYMQ_ABSENT;
}

enum symq_status symq_lookup_name(const struct symq_index *index, const char *name, uint64_t offset,
				  struct symq_location *locations, size_t capacity, size_t *count)
{
	struct name_search search;
	struct symbol_info symbol;
	enum symq_status status;

	*count = 0;
	if (!name_search_begin(index, name, &search))
		return SYMQ_ERROR;
	while ((status = name_search_next(index, &search, &symbol)) == SYMQ_FOUND) {
		if (offset && offset >= symbol.size)
			continue;
		if (*count < capacity && lookup_from_symbol(index, &symbol, offset, &locations[*count]) == SYMQ_ERROR)
			return SYMQ_ERROR;
		++*count;
	}
	if (status == SYMQ_ERROR || !*count)
		return status;
	return *count == 1 ? SYMQ_FOUND : SYMQ_AMBIGUOUS;
}

enum symq_status only_symbol_named(const struct symq_index *index, const char *name, struct symbol_info *symbol)
{
	struct name_search search;
	struct symbol_info other;
	enum symq_status status =
		name_search_begin(index, name, &search) ? name_search_next(index, &search, symbol) : SYMQ_ERROR;

	if (status != SYMQ_FOUND)
		return status;
	status = name_search_next(index, &search, &other);
	if (status == SYMQ_ERROR)
		return status;
	return status == SYMQ_FOUND ? SYMQ_AMBIGUOUS : SYMQ_FOUND;
}
