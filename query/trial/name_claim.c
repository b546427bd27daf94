/* Demanglers and debuggers spell one function in many ways, so names are compared by the function's own word. */
#include "query/trial/name_claim.h"

#include "query/output/details.h"

#define MAX_SYMBOLS_BACK 16384
/* The most that a compiler adds before a function's own word in a mangled name: its length. */
#define LENGTH_DIGITS 24

/* How like a claim the names at a place are, from least to most. */
enum likeness {
	UNLIKE,
	ALIKE, /* one has the other in it, as a wrapper's or a variant's name does */
	SAME
};

static bool is_mangled(const char *name)
{
	return starts_with(name, "_Z") || starts_with(name, "_R");
}

/* `price` in `int shop::price<int>(int) const`, and `f` in `f.cold` or `f@@V1`. Empty if it is in doubt. */
static struct span own_word(const char *name)
{
	struct span word = { name, 0 };
	size_t depth = 0;

	if (strstr(name, "operator") || strpbrk(name, "{'$") || starts_with(name, "std::"))
		return word;
	for (const char *next = name; *next && (depth || !strchr(".@", *next)); next++) {
		if (strchr("<([", *next))
			depth++;
		else if (strchr(">)]", *next) && depth)
			depth--;
		else if (depth || !is_word_character(*next))
			continue;
		else if (next == word.start + word.length)
			word.length++;
		/* After the parameters, only a nested function's name goes on. */
		else if (!memchr(word.start, '(', (size_t)(next - word.start)) || !word.length || next[-1] == ':')
			word = (struct span){ next, 1 };
	}
	return depth || is_digit(*word.start) ? (struct span){ name, 0 } : word;
}

/* Mangling writes each word after its length. */
static bool spells_out(struct span mangled, struct span word)
{
	char length[LENGTH_DIGITS];
	size_t digits = (size_t)snprintf(length, sizeof(length), "%zu", word.length);
	const char *end = mangled.start + mangled.length;

	for (const char *at = mangled.start; (at = memmem(at, (size_t)(end - at), length, digits)); at++)
		if ((size_t)(end - at) >= digits + word.length && memcmp(at + digits, word.start, word.length) == 0)
			return true;
	return false;
}

static enum likeness compare_names(const char *claim, struct span claimed, const char *name)
{
	if (equal(claim, name))
		return SAME;
	scan_literal(&name, "__GI_");

	struct span own = own_word(name);

	if (!own.length)
		return strstr(name, claim) || memmem(name, strlen(name), claimed.start, claimed.length) ? ALIKE
													: UNLIKE;
	if (own.length == claimed.length && memcmp(own.start, claimed.start, own.length) == 0)
		return SAME;
	if (is_mangled(name) != is_mangled(claim) &&
	    (is_mangled(name) ? spells_out(own, claimed) : spells_out(claimed, own)))
		return SAME;
	/* A class's constructors differ in one digit, and DWARF may name another than the symbol does. */
	if (is_mangled(name) && is_mangled(claim) && own.length == claimed.length) {
		size_t differences = 0;

		for (size_t i = 0; i < own.length; i++)
			differences += own.start[i] == claimed.start[i] ? 0 : is_digit(own.start[i]) ? 1 : 2;
		return differences == 1 ? ALIKE : UNLIKE;
	}
	return memmem(name, strlen(name), claimed.start, claimed.length) ||
			       memmem(claim, strlen(claim), own.start, own.length)
		       ? ALIKE
		       : UNLIKE;
}

static bool compare_place(const struct answer *answer, const char *claim, struct span claimed, enum likeness *best)
{
	struct alias_search search = { 0 };
	struct frames frames;

	for (const char *name = answer->location.symbol; name;) {
		*best = (enum likeness)max_u64(*best, compare_names(claim, claimed, name));
		if (!next_alias(answer, &search, &name))
			return false;
	}
	if (!read_frames(answer, &frames))
		return false;
	for (size_t i = 0; i < frames.count; i++)
		if (frames.list[i].function)
			*best = (enum likeness)max_u64(*best, compare_names(claim, claimed, frames.list[i].function));
	return true;
}

/* Whether a tool that sees only exported symbols could have given the location's place this name. */
static enum verdict check_nearest_export(const struct symq_index *index, const struct symq_location *location,
					 const char *claim)
{
	struct span claimed = own_word(claim);
	struct symbol_info symbol;
	uint32_t number = location_symbol(location);
	bool is_library = strstr(index_text(index, OBJECT_NAME), ".so");
	uint64_t export_key = 0;
	uint64_t key;

	if (!location_key(index, location, &key))
		return VERDICT_ERROR;
	/* Labels and aliases follow the symbol that holds the place. */
	for (; number < index_symbol_count(index); number++) {
		if (!index_symbol(index, number + 1, &symbol))
			return VERDICT_ERROR;
		if (symbol.key > key)
			break;
	}
	for (uint32_t steps = 0; number && steps < MAX_SYMBOLS_BACK; number--, steps++) {
		if (!index_symbol(index, number, &symbol))
			return VERDICT_ERROR;
		if (symbol.key < export_key)
			return VERDICT_CONTRADICTS;
		if (symbol.flags & (SYMBOL_GLOBAL | SYMBOL_SIZELESS) &&
		    compare_names(claim, claimed, symbol.name) == SAME)
			return VERDICT_FITS;
		/* A library exports its global symbols, but a program seldom does. */
		if (symbol.origin == ORIGIN_DYNSYM ||
		    (is_library && symbol.flags & SYMBOL_GLOBAL && !(symbol.flags & SYMBOL_SIZELESS)))
			export_key = symbol.key;
	}
	return number ? VERDICT_UNKNOWN : VERDICT_CONTRADICTS;
}

/* Without lines, the claim may be an inlined function or a local one that the index does not know. */
static enum verdict check_without_lines(const struct symq_index *index, const char *claim)
{
	struct symbol_info symbol;
	enum symq_status status = only_symbol_named(index, claim, &symbol);

	if (status == SYMQ_ERROR)
		return VERDICT_ERROR;
	return status == SYMQ_FOUND && symbol.flags & SYMBOL_GLOBAL && !(symbol.flags & SYMBOL_WEAK) &&
			       symbol.origin == ORIGIN_DYNSYM
		       ? VERDICT_CONTRADICTS
		       : VERDICT_UNKNOWN;
}

enum verdict check_name_claim(const struct answer *answer, const char *claim)
{
	const struct symq_index *index = answer->target->index;
	struct span claimed = own_word(claim);
	struct answer after = *answer;
	enum likeness best = UNLIKE;
	uint64_t key;

	if (!claimed.length || ends_with(claim, "@plt"))
		return VERDICT_UNKNOWN;
	/* Some tools look a return address up as it is. */
	if (!compare_place(answer, claim, claimed, &best) || !location_key(index, &answer->location, &key) ||
	    (answer->is_return && (lookup_key(index, key + 1, &after.location) == SYMQ_ERROR ||
				   !compare_place(&after, claim, claimed, &best))))
		return VERDICT_ERROR;
	if (best != UNLIKE)
		return best == SAME ? VERDICT_FITS : VERDICT_UNKNOWN;

	enum verdict nearest = check_nearest_export(index, &answer->location, claim);

	if (nearest != VERDICT_CONTRADICTS)
		return nearest == VERDICT_ERROR ? VERDICT_ERROR : VERDICT_UNKNOWN;
	return location_has_frames(&answer->location) ? VERDICT_CONTRADICTS : check_without_lines(index, claim);
}
