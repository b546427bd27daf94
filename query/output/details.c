#include "query/output/details.h"

bool read_frames(const struct answer *answer, struct frames *frames)
{
	struct symq_location cursor = answer->location;
	enum symq_status status = SYMQ_ABSENT;
	size_t count = 0;

	while (!answer->mismatch && location_has_frames(&cursor) &&
	       (status = symq_next_frame(answer->target->index, &cursor, &frames->list[count])) == SYMQ_FOUND)
		count++;
	frames->count = count;
	return status != SYMQ_ERROR;
}

const char *why_no_frames(const struct answer *answer)
{
	const struct symq_index *index = answer->target->index;
	struct section_info section;

	if (answer->location.status == SYMQ_GAP)
		return "no symbol covers this address";
	if (read_section_of(answer, &section) && !(section.flags & SECTION_EXECUTABLE))
		return "data has no line information";
	if (*index_text(index, OBJECT_NOTE))
		return index_text(index, OBJECT_NOTE);
	return index_flags(index) & OBJECT_HAS_LINES
		       ? "the debug information has no line for this address"
		       : "no debug information is indexed; `symdb add` its debug file or package";
}

bool is_shared_code(const struct answer *answer)
{
	const struct symq_index *index = answer->target->index;
	struct symbol_info symbol;

	return answer->location.symbol && index_flags(index) & OBJECT_HAS_SHARED_CODE &&
	       index_symbol(index, location_symbol(&answer->location), &symbol) && symbol.flags & SYMBOL_SHARED;
}

const char *doubt_about_frames(const struct answer *answer, const struct frames *frames)
{
	/* A line that was read without its function has no declaration. */
	if (frames->count == 1 && !frames->list->declared_line && *index_text(answer->target->index, OBJECT_NOTE))
		return index_text(answer->target->index, OBJECT_NOTE);
	return frames->count && is_shared_code(answer)
		       ? "the linker folded identical functions into this code; the lines are those of one of them"
		       : NULL;
}

static bool key_of(const struct answer *answer, struct section_info *section, uint64_t *key)
{
	if (!read_section_of(answer, section))
		return false;
	*key = section->key + answer->location.section_offset + answer->is_return;
	return true;
}

bool read_gap(const struct answer *answer, struct gap_details *gap)
{
	const struct symq_index *index = answer->target->index;
	uint32_t before = location_symbol(&answer->location);
	struct section_info section;
	struct symbol_info symbol = { 0 };
	struct region_info region;
	uint64_t key;

	*gap = (struct gap_details){ 0 };
	if (!key_of(answer, &section, &key) || (before && !index_symbol(index, before, &symbol)))
		return false;
	if (before) {
		gap->after = symbol.name;
		gap->distance = key - symbol.key - symbol.size;
	}
	if (!location_region(&answer->location))
		return true;
	if (!index_region(index, location_region(&answer->location), &region) ||
	    (region.owner && !index_symbol(index, region.owner, &symbol)))
		return false;
	gap->owner = region.owner ? symbol.name : NULL;
	gap->region = region.kind;
	gap->region_offset = region.key - section.key;
	return true;
}

bool read_kernel_form(const struct answer *answer, struct kernel_form *form)
{
	const struct symq_index *index = answer->target->index;
	const struct symq_location *location = &answer->location;
	struct kernel_symbol_offset symbol;

	*form = (struct kernel_form){ .module.start = "" };
	if (!location_kernel_symbol(location))
		return true;
	if (!location_as_kernel(index, location, &symbol))
		return false;
	form->name = symbol.name;
	form->offset = symbol.offset + answer->is_return;
	form->size = symbol.size;
	if (index_kind(index) == KIND_MODULE)
		form->module = (struct span){ index_text(index, OBJECT_NAME), strlen(index_text(index, OBJECT_NAME)) };
	else if (index_flags(index) & OBJECT_NAMES_ONLY && *location->section == '[')
		form->module = (struct span){ location->section + 1, strcspn(location->section + 1, "]") };
	return true;
}

bool next_alias(const struct answer *answer, struct alias_search *search, const char **name)
{
	const struct symq_index *index = answer->target->index;
	bool is_first = !search->next;
	struct symbol_info symbol;

	*name = NULL;
	if (is_first && !location_may_have_aliases(index, &answer->location))
		return true;
	/* A search by glob may have led to an alias, which is in the middle of its group. */
	for (search->next = search->next ?: location_symbol(&answer->location); is_first; search->next--) {
		if (!index_symbol(index, search->next, &symbol))
			return false;
		if (!(symbol.flags & SYMBOL_ALIAS))
			break;
	}
	for (; !*name && search->next <= index_symbol_count(index); is_first = false) {
		if (!index_symbol(index, search->next, &symbol))
			return false;
		if (!is_first && !(symbol.flags & SYMBOL_ALIAS))
			break;
		search->next++;
		/* Versions of a symbol share its name. */
		if (symbol.name != answer->location.symbol && symbol.name != search->latest)
			*name = search->latest = symbol.name;
	}
	return true;
}

static const char *below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return length && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

const char *short_path(const struct symq_index *index, const char *path)
{
	if (!index_is_kernel_code(index))
		return path;

	const char *source = index_text(index, OBJECT_SOURCE_FOLDER);
	const char *build = index_text(index, OBJECT_BUILD_FOLDER);
	const char *in_source = below(path, source);
	const char *in_build = build == source ? NULL : below(path, build);
	const char *rest = (uintptr_t)in_source > (uintptr_t)in_build ? in_source : in_build;

	/* Assembly files escape the compiler's path mapping. */
	if (!rest || *rest == '/')
		rest = strstr(path, "/arch/") ? strstr(path, "/arch/") + 1 : path;
	while (rest[0] == '.' && rest[1] == '/')
		rest += 2;
	return rest;
}
