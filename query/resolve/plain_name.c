#include "query/resolve/plain_name.h"

#define ANONYMOUS "(anonymous namespace)::"

static struct span between(const char *start, const char *end)
{
	return (struct span){ start, (size_t)(end - start) };
}

static bool has_part(struct span text, const char *part)
{
	return memmem(text.start, text.length, part, strlen(part));
}

static bool drop_end(struct span *text, const char *end)
{
	size_t length = strlen(end);

	if (text->length < length || memcmp(text->start + text->length - length, end, length) != 0)
		return false;
	text->length -= length;
	return true;
}

static bool ends_with_word(struct span text, const char *word)
{
	return drop_end(&text, word) && !(text.length && is_word_character(text.start[text.length - 1]));
}

/* Drops a last `(...)`, `<...>` or `[...]`, unless the brackets are the name of an operator. */
static bool drop_group(struct span *text, const char brackets[2])
{
	struct span rest = *text;

	if (!rest.length || rest.start[rest.length - 1] != brackets[1])
		return false;
	for (size_t depth = 0; rest.length;) {
		char last = rest.start[--rest.length];

		depth += last == brackets[1];
		if (last == brackets[0] && !--depth) {
			if (!rest.length || ends_with_word(rest, "operator"))
				return false;
			*text = rest;
			return true;
		}
	}
	return false;
}

static void drop_blanks(struct span *text)
{
	while (drop_end(text, " "))
		continue;
}

/* Up to a type's `*` or `&`, or to the end of the parameter or template argument that it is. */
static size_t type_length(const char *type)
{
	size_t length = 0;

	for (size_t depth = 0; type[length] && (depth || !strchr("*&,()[>", type[length])); length++)
		depth = depth + (type[length] == '<') - (type[length] == '>');
	return length;
}

void respell_as_demangler(char *name)
{
	static const char leading[] = { 'c', 'o', 'n', 's', 't', ' ' };
	static const char trailing[] = { ' ', 'c', 'o', 'n', 's', 't' };

	for (char *next = name; (next = strpbrk(next, "(,<"));) {
		next += 1 + strspn(next + 1, " ");
		if (strncmp(next, leading, sizeof(leading)) != 0)
			continue;

		size_t length = type_length(next + sizeof(leading));

		memmove(next, next + sizeof(leading), length);
		memcpy(next + length, trailing, sizeof(trailing));
	}
}

struct plain_name split_plain_name(const char *name)
{
	const char *suffix = strstr(name, " [clone ") ?: strchrnul(name, '@');
	struct plain_name parts = { between(name, suffix), { "", 0 }, { "", 0 }, { suffix, strlen(suffix) } };
	struct span head = parts.head;

	while (drop_end(&head, "const") || drop_end(&head, "volatile") || drop_end(&head, "&") || drop_end(&head, " "))
		continue;

	const char *after_parameters = head.start + head.length;

	if (drop_group(&head, "()")) {
		parts.head = head;
		parts.parameters = between(head.start + head.length, after_parameters);
		parts.qualifiers = between(after_parameters, suffix);
	}
	return parts;
}

/* Takes `written` off the end of `full`. With `is_head`, it passes what a head may leave out. */
static bool drop_written(struct span *full, struct span written, bool is_head)
{
	for (drop_blanks(&written); written.length; drop_blanks(&written)) {
		drop_blanks(full);
		if (full->length && full->start[full->length - 1] == written.start[written.length - 1]) {
			full->length--;
			written.length--;
		} else if (!is_head ||
			   !(drop_group(full, "<>") || drop_group(full, "[]") || drop_end(full, ANONYMOUS))) {
			return false;
		}
	}
	return true;
}

static bool is_left_out_or_equal(struct span written, struct span full)
{
	if (!written.length)
		return true;
	if (!drop_written(&full, written, false))
		return false;
	drop_blanks(&full);
	return !full.length;
}

bool is_short_for(const struct plain_name *written, const struct plain_name *full)
{
	struct span rest = full->head;
	struct span whole = full->head;
	/* Only a function template's name has one. */
	bool has_return_type = full->parameters.length && drop_end(&whole, ">") && !has_part(whole, " thunk to ");

	if (!is_left_out_or_equal(written->parameters, full->parameters) ||
	    !is_left_out_or_equal(written->qualifiers, full->qualifiers) || !drop_written(&rest, written->head, true))
		return false;
	drop_end(&rest, ANONYMOUS);
	return !rest.length || (has_return_type && drop_end(&rest, " "));
}

struct span word_in_mangled_form(const struct plain_name *written)
{
	/* These have codes of their own, or are words that the demangler adds. */
	static const char *const coded[] = { "operator",    " for ",       "{",     "std::allocator",
					     "std::basic_", "std::string", "stream" };
	struct span head = written->head;

	array_each (part, coded)
		if (has_part(head, *part))
			return (struct span){ "", 0 };
	while (drop_group(&head, "<>") || drop_group(&head, "[]"))
		continue;

	const char *end = head.start + head.length;
	const char *start = end;

	while (start > head.start && is_word_character(start[-1]))
		start--;
	/* Rust encodes a word that is not ASCII. */
	return start > head.start && start[-1] & 0x80 ? (struct span){ "", 0 } : between(start, end);
}
