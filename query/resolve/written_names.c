#include "query/resolve/written_names.h"

#include "query/resolve/names.h"
#include "query/resolve/plain_name.h"
#include "query/resolve/source_lines.h"

/* How a symbol fits the written name, best first. Only the best that any symbol has answers. */
enum fit {
	FITS_AS_PRINTED,
	FITS_SHORTENED,
	FITS_AS_CLONE,
	FITS_NOT
};

struct written_name {
	const struct targets *targets;
	const char *text;
	struct plain_name parts;
	char *word; /* that any name which fits has in it */
};

struct match {
	struct target *target;
	char *name;
};

struct matches {
	VECTOR(struct match) list;
	enum fit fit;
};

static void matches_clear(struct matches *matches)
{
	vector_each (match, &matches->list)
		free(match->name);
	vector_free(&matches->list);
}

/* A number after a dot marks a static variable or a nested function. Any other word is part of a name, as in Go. */
static bool is_clone_of(const char *name, const char *origin)
{
	static const char *const kinds[] = { "cold", "constprop",  "isra",   "part",   "llvm",        "lto_priv",
					     "cfi",  "localalias", "__uniq", "__part", "specialized", "argprom" };

	if (!scan_literal(&name, origin) || !scan_literal(&name, "."))
		return false;
	array_each (kind, kinds)
		if (starts_with(name, *kind) && strchr(".", name[strlen(*kind)]))
			return true;
	return is_digit(*name);
}

static enum fit fit_of(const struct written_name *written, const char *name)
{
	if (!strstr(name, written->word))
		return FITS_NOT;
	if (is_clone_of(name, written->text))
		return FITS_AS_CLONE;

	const char *plain = plain_name(written->targets, name);

	if (equal(plain, written->text))
		return FITS_AS_PRINTED;
	/* Prose calls a C function `f()`. */
	if (plain == name)
		return starts_with(written->text, name) && equal(written->text + strlen(name), "()") ? FITS_SHORTENED
												     : FITS_NOT;

	struct plain_name full = split_plain_name(plain);

	if (!is_short_for(&written->parts, &full))
		return FITS_NOT;
	if (equal(full.suffix.start, written->parts.suffix.start))
		return FITS_SHORTENED;
	return !written->parts.suffix.length && *full.suffix.start != '@' ? FITS_AS_CLONE : FITS_NOT;
}

static bool match_symbols(const struct written_name *written, struct target *target, struct matches *matches)
{
	struct symbol_info symbol;

	for (uint32_t number = 1; number <= index_symbol_count(target->index); number++) {
		if (!index_symbol(target->index, number, &symbol))
			return false;

		enum fit fit = symbol.flags & SYMBOL_HIDDEN ? FITS_NOT : fit_of(written, symbol.name);

		if (fit < matches->fit) {
			matches_clear(matches);
			matches->fit = fit;
		}
		if (fit == matches->fit && fit != FITS_NOT)
			vector_push(&matches->list, (struct match){ target, must_copy(symbol.name) });
	}
	return true;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct match *)left)->name, ((const struct match *)right)->name);
}

/* A name stands for all of an object's symbols that have it. Leaves one of each among the matches from `first` on. */
static void drop_repeats(struct matches *matches, size_t first)
{
	struct match *items = matches->list.items;
	size_t kept = first;

	if (first == matches->list.count)
		return;
	qsort(items + first, matches->list.count - first, sizeof(*items), compare_names);
	for (size_t i = first; i < matches->list.count; i++)
		if (kept > first && equal(items[i].name, items[kept - 1].name))
			free(items[i].name);
		else
			items[kept++] = items[i];
	matches->list.count = kept;
}

/* A constructor's two mangled names are often one piece of code. */
static void drop_answers_at_one_place(struct answers *answers)
{
	size_t kept = 0;

	vector_each (answer, &answers->list) {
		const struct answer *last = kept ? &answers->list.items[kept - 1] : NULL;

		if (!last || last->target != answer->target || last->mismatch != answer->mismatch ||
		    location_section(&last->location) != location_section(&answer->location) ||
		    last->location.section_offset != answer->location.section_offset)
			answers->list.items[kept++] = *answer;
	}
	answers->list.count = kept;
}

static bool answer_matches(struct targets *targets, struct matches *matches, const struct query *query,
			   struct answers *answers)
{
	vector_each (match, &matches->list) {
		struct query exact = *query;

		exact.name = match->name;
		if (!answer_name_in(targets, match->target, &exact, answers))
			return false;
	}
	drop_needless_mismatches(answers);
	drop_answers_at_one_place(answers);
	return true;
}

static bool is_wanted_function(void *written, const char *name)
{
	return fit_of(written, name) <= FITS_SHORTENED;
}

static bool answer_inlined(struct targets *targets, const target_list *candidates, struct written_name *written,
			   struct answers *answers)
{
	vector_each (target, candidates) {
		size_t before = answers->list.count;

		if (!target_index(targets, *target) ||
		    !answer_inlined_copies(*target, &(struct inlined_search){ is_wanted_function, written }, answers))
			return false;
		if (answers->list.count == before)
			target_release(targets, *target);
	}
	answers->is_listing = true;
	return true;
}

bool answer_written_name(struct targets *targets, const target_list *candidates, const struct query *query,
			 struct answers *answers)
{
	auto_free char *name = must_copy(query->name);

	respell_as_demangler(name);

	struct plain_name parts = split_plain_name(name);
	struct span word = word_in_mangled_form(&parts);
	auto_free char *copied_word = must_copy_part(word.start, word.length);
	struct written_name written = { targets, name, parts, copied_word };
	CLEANUP(matches_clear) struct matches matches = { .fit = FITS_NOT };
	auto_vector target_list having_word = { 0 };

	vector_each (target, candidates) {
		enum symq_status status =
			target_index(targets, *target) ? index_has_text((*target)->index, written.word) : SYMQ_ERROR;
		enum fit fit_before = matches.fit;
		size_t count_before = matches.list.count;

		if (status == SYMQ_ERROR || (status == SYMQ_FOUND && !match_symbols(&written, *target, &matches)))
			return false;
		if (status == SYMQ_FOUND)
			vector_push(&having_word, *target);
		drop_repeats(&matches, matches.fit == fit_before ? count_before : 0);
		target_release(targets, *target);
	}
	if (matches.list.count)
		return answer_matches(targets, &matches, query, answers);
	/* An inlined copy has no start from which an offset could count. */
	return query->offset || query->has_size || answer_inlined(targets, &having_word, &written, answers);
}
