#include "query/resolve/names.h"

#include <fnmatch.h>

enum size_fit {
	SIZE_DIFFERS,
	SIZE_POSSIBLE, /* the kernel's size for this symbol depends on what was loaded after it */
	SIZE_EQUAL
};

/* A symbol that has the query's name. */
struct named_symbol {
	struct symbol_info symbol;
	struct section_info section;
	uint64_t reach; /* how far an offset may go */
	enum size_fit fit;
};

/* The index has this size only for kernels and modules. */
static bool distance_to_next(const struct symq_index *index, const struct named_symbol *candidate, uint64_t *distance)
{
	struct symbol_info next = candidate->symbol;
	uint64_t end = candidate->section.key + candidate->section.size;

	*distance = candidate->symbol.kernel_size;
	if (*distance)
		return true;
	while (next.key == candidate->symbol.key && next.number < index_symbol_count(index))
		if (!index_symbol(index, next.number + 1, &next))
			return false;
	*distance = (next.key > candidate->symbol.key ? min_u64(next.key, end) : end) - candidate->symbol.key;
	return true;
}

static bool measure(const struct symq_index *index, const struct query *query, struct named_symbol *candidate)
{
	const struct symbol_info *symbol = &candidate->symbol;
	struct symq_location start;
	uint64_t distance;

	candidate->reach = max_u64(symbol->size, symbol->kernel_size);
	candidate->fit = SIZE_EQUAL;
	if (query->has_size) {
		if (!distance_to_next(index, candidate, &distance))
			return false;
		if (query->size != symbol->size && query->size != distance)
			candidate->fit = symbol->flags & SYMBOL_KERNEL_SIZE_UNSURE && query->size >= symbol->size
						 ? SIZE_POSSIBLE
						 : SIZE_DIFFERS;
		candidate->reach = query->size;
	} else if (symbol->flags & SYMBOL_SIZELESS && query->offset) {
		/* From a label, an offset may go on to the end of the function. */
		if (lookup_key(index, symbol->key, &start) == SYMQ_ERROR)
			return false;
		candidate->reach = max_u64(candidate->reach, start.size - start.offset);
	}
	return true;
}

/* A module's section may be loaded right after another, whose last call then returns to this one's start. */
static bool locate_before_section(const struct symq_index *index, const struct section_info *section,
				  struct symq_location *location)
{
	const uint32_t loaded = SECTION_CORE_TEXT | SECTION_INIT_TEXT;
	struct section_info other;

	location->status = SYMQ_ABSENT;
	for (uint32_t number = 1; section->flags & loaded && number <= index_section_count(index); number++) {
		if (!index_section(index, number, &other))
			return false;
		if ((other.flags & loaded) == (section->flags & loaded) && other.size &&
		    other.load_offset + other.size == section->load_offset)
			return lookup_key(index, other.key + other.size - 1, location) != SYMQ_ERROR;
	}
	return true;
}

static bool locate(const struct symq_index *index, const struct named_symbol *candidate, struct answer *answer,
		   uint64_t offset)
{
	const struct section_info *section = &candidate->section;
	uint64_t in_section = candidate->symbol.key + offset - section->key;
	bool has_neighbours = section->key == section->address && !(section->flags & SECTION_NO_ADDRESS);

	if (answer->is_return && !in_section && !has_neighbours)
		return locate_before_section(index, section, &answer->location);
	if (offset && in_section - answer->is_return >= section->size && !has_neighbours) {
		answer->location.status = SYMQ_ABSENT;
		return true;
	}
	return lookup_from_symbol(index, &candidate->symbol, offset - answer->is_return, &answer->location) !=
	       SYMQ_ERROR;
}

static bool answer_symbol(struct target *target, const struct query *query, const struct named_symbol *candidate,
			  struct answers *answers)
{
	struct answer answer = { .target = target, .is_return = query->is_return };

	if (names_other_build(query, target))
		answer.mismatch = OTHER_BUILD_ID;
	else if (candidate->fit == SIZE_DIFFERS)
		answer.mismatch = "the symbol has another size in this build";
	/* x86 prints a call that never returns as f+SIZE/SIZE. */
	else if (query->offset && query->offset - query->is_return >= candidate->reach)
		answer.mismatch = query->offset == candidate->reach
					  ? offset_at_end
					  : "the offset is past the symbol's end in this build";
	else if (!locate(target->index, candidate, &answer, query->offset))
		return false;
	else if (answer.location.status == SYMQ_ABSENT)
		answer.mismatch = "that place is outside the symbol's section in this build";
	if (answer.mismatch) {
		answer.is_return = false;
		if (lookup_from_symbol(target->index, &candidate->symbol, 0, &answer.location) == SYMQ_ERROR)
			return false;
	}
	vector_push(&answers->list, answer);
	return true;
}

/* A kernel made from a kallsyms copy has each module as a section, `[name]`. */
static bool is_in_module(const struct target *target, const struct section_info *section, const char *module)
{
	if (!module || !is_names_only(target))
		return true;
	if (*section->name != '[')
		return equal(module, "vmlinux");
	return starts_with(section->name + 1, module) && equal(section->name + 1 + strlen(module), "]");
}

static bool answer_symbols(struct target *target, const struct query *query, struct answers *answers)
{
	VECTOR(struct named_symbol) candidates = { 0 };
	struct named_symbol candidate;
	struct name_search search;
	enum symq_status status = name_search_begin(target->index, query->name, &search) ? SYMQ_FOUND : SYMQ_ERROR;
	bool has_equal_size = false;

	while (status == SYMQ_FOUND &&
	       (status = name_search_next(target->index, &search, &candidate.symbol)) == SYMQ_FOUND) {
		if (!index_section(target->index, candidate.symbol.section, &candidate.section) ||
		    !measure(target->index, query, &candidate))
			status = SYMQ_ERROR;
		else if (is_in_module(target, &candidate.section, query->module))
			vector_push(&candidates, candidate);
	}
	vector_each (each, &candidates)
		has_equal_size |= each->fit == SIZE_EQUAL;
	vector_each (each, &candidates)
		if (status != SYMQ_ERROR && (each->fit != SIZE_POSSIBLE || !has_equal_size) &&
		    !answer_symbol(target, query, each, answers))
			status = SYMQ_ERROR;
	vector_free(&candidates);
	return status != SYMQ_ERROR;
}

static bool answer_sections(struct target *target, const struct query *query, struct answers *answers, bool *exists)
{
	struct answer answer = { .target = target, .is_return = query->is_return };
	uint64_t offset = query->offset - query->is_return;
	struct section_info section;
	enum symq_status status;

	for (uint32_t number = 0;
	     (status = next_section_named(target->index, query->name, &number, &section)) == SYMQ_FOUND;) {
		*exists = true;
		if (offset >= section.size)
			continue;
		if (names_other_build(query, target))
			answers_add_mismatch(answers, target, OTHER_BUILD_ID);
		else if (lookup_key(target->index, section.key + offset, &answer.location) == SYMQ_ERROR)
			return false;
		else
			vector_push(&answers->list, answer);
	}
	return status != SYMQ_ERROR;
}

bool answer_name_in(struct targets *targets, struct target *target, const struct query *query, struct answers *answers)
{
	/* Searching the sections takes a pass over them, which only a name that looks like one's is worth. */
	bool may_be_section = !query->has_size && !query->has_address;
	size_t before = answers->list.count;
	bool is_section = false;

	if (!target_index(targets, target) ||
	    (may_be_section && *query->name == '.' && !answer_sections(target, query, answers, &is_section)) ||
	    (!is_section && !answer_symbols(target, query, answers)))
		return false;
	if (may_be_section && starts_with(query->name, "__") && answers->list.count == before && query->offset &&
	    !answer_sections(target, query, answers, &is_section))
		return false;
	if (answers->list.count == before)
		target_release(targets, target);
	return true;
}

bool answer_name(struct targets *targets, const target_list *candidates, const struct query *query,
		 struct answers *answers)
{
	vector_each (target, candidates)
		if (!answer_name_in(targets, *target, query, answers))
			return false;
	drop_needless_mismatches(answers);
	return true;
}

static bool matches(const struct targets *targets, const char *glob, const char *name)
{
	if (fnmatch(glob, name, 0) == 0)
		return true;

	const char *plain = plain_name(targets, name);

	return plain != name && fnmatch(glob, plain, 0) == 0;
}

/* The answer is under the name that matched, though that be an alias or a label. */
bool answer_glob(struct targets *targets, struct target *target, const char *glob, struct answers *answers)
{
	struct answer answer = { .target = target };
	struct symbol_info listed = { 0 };
	struct symbol_info symbol;

	if (!target_index(targets, target))
		return false;
	for (uint32_t number = 1; number <= index_symbol_count(target->index); number++) {
		if (!index_symbol(target->index, number, &symbol))
			return false;
		if (symbol.flags & SYMBOL_HIDDEN || (symbol.name == listed.name && symbol.key == listed.key) ||
		    !matches(targets, glob, symbol.name))
			continue;
		if (lookup_as_symbol(target->index, &symbol, &answer.location) == SYMQ_ERROR)
			return false;
		vector_push(&answers->list, answer);
		listed = symbol;
	}
	return true;
}
