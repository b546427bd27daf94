#include "build-db/catalog/name_keys.h"

#include <ctype.h>

#include "query/lib/source_path.h"
#include "schema/search_files.h"

struct keys {
	word_list *entries;
	uint64_t object;
};

static void add_identifier(const struct keys *keys, const char *start, const char *end, uint64_t length)
{
	if (length && length <= (uint64_t)(end - start))
		vector_push(keys->entries, filter_key_of_word(start, length) | keys->object);
}

/*
 * C++, Rust and D spell each identifier after its length. Which digits are a length takes a demangler to tell, so
 * every end of a run of digits is taken for one: a key too many costs only room.
 */
static void add_identifiers(const struct keys *keys, const char *name)
{
	const char *end = name + strlen(name);

	for (const char *start = name + 1; start < end; start++) {
		uint64_t length = 0;
		uint64_t weight = 1;

		if (isdigit((unsigned char)*start))
			continue;
		for (const char *digit = start - 1;
		     digit > name && isdigit((unsigned char)*digit) && weight < MAX_NAME_LENGTH;
		     digit--, weight *= 10) {
			length += weight * (uint64_t)(*digit - '0');
			add_identifier(keys, start, end, length);
			/* Rust puts an underscore before an identifier that starts with one, or with a digit. */
			if (*start == '_' && starts_with(name, "_R"))
				add_identifier(keys, start + 1, end, length);
		}
	}
}

static void add_name(const struct keys *keys, const char *name)
{
	const char *bare = name + strspn(name, ".");

	vector_push(keys->entries, filter_key(name) | keys->object);
	if (bare[0] == '_' && bare[1] && strchr("ZRD", bare[1]))
		add_identifiers(keys, bare);
}

bool add_name_keys(const struct symq_index *index, uint64_t object, word_list *entries)
{
	struct keys keys = { entries, object };
	struct function_info function;
	struct section_info section;
	struct symbol_info symbol;
	char file[SOURCE_FILE_NAME_SIZE];

	for (uint32_t number = 1; number <= index_section_count(index); number++) {
		if (!index_section(index, number, &section))
			return false;
		add_name(&keys, section.name);
	}
	for (uint32_t number = 1; number <= index_symbol_count(index); number++) {
		if (!index_symbol(index, number, &symbol))
			return false;
		add_name(&keys, symbol.name);
	}
	/* A function that was only ever inlined has no symbol. */
	for (uint32_t number = 1; number <= index_function_count(index); number++) {
		if (!index_function(index, number, &function))
			return false;
		add_name(&keys, function.name);
		name_source_file(function.file, file);
		add_name(&keys, file);
	}
	return true;
}
