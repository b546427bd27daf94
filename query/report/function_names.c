#include "query/report/function_names.h"

#include "common/scan.h"
#include "common/text.h"

#define ANONYMOUS "(anonymous namespace)"
#define RUST_HASH_LENGTH 17
#define OPERATOR_SIGNS "+-*/%^&|~!=<>,[]"

/* Go's names have dots of their own, so only the compilers' suffixes count. */
static size_t length_without_suffix(const char *name)
{
	static const char *const suffixes[] = { "cold",     "part",       "isra",  "constprop", "llvm",
						"lto_priv", "localalias", "clone", "__uniq",    "specialized" };
	size_t length = strcspn(name, "@");

	for (const char *dot = name; (dot = strchr(dot, '.')) && dot < name + length; dot++)
		array_each (suffix, suffixes)
			if (starts_with(dot + 1, *suffix) && strchr(".@", dot[1 + strlen(*suffix)]))
				return (size_t)(dot - name);
	return length;
}

/* As scan_literal(), but not for the start of a longer word. */
static bool scan_keyword(const char **cursor, const char *keyword)
{
	return starts_with(*cursor, keyword) && !is_word_character((*cursor)[strlen(keyword)]) &&
	       scan_literal(cursor, keyword);
}

/* Past the bracket that closes the one at `open`. The signs in `<(1)<(2)>`, `(a>b)` and `->` are no brackets. */
static const char *skip_brackets(const char *open)
{
	const char *next = open;
	size_t angles = 0;
	size_t others = 0;

	do {
		if (strchr("([{", *next))
			others++;
		else if (strchr(")]}", *next))
			others -= others > 0;
		else if (!others && *next == '<')
			angles += next == open || next[-1] != ')';
		else if (!others && *next == '>')
			angles -= next[-1] != '-';
	} while (*++next && (angles || others));
	return next;
}

static const char *skip_qualifiers(const char *rest)
{
	while (scan_keyword(&rest, " const") || scan_keyword(&rest, " volatile") || scan_literal(&rest, " &&") ||
	       scan_literal(&rest, " &"))
		continue;
	return rest;
}

/* Past one word, or one other character. An operator's word has its signs, or the type that it converts to. */
static const char *skip_word(const char *word)
{
	const char *rest = word;

	if (scan_keyword(&rest, "operator")) {
		if (*rest == ' ')
			return rest + strcspn(rest, "<([");
		return scan_literal(&rest, "()") ? rest : rest + strspn(rest, OPERATOR_SIGNS);
	}
	while (is_word_character(*rest))
		rest++;
	return rest > word ? rest : word + 1;
}

/* Drops the return type, the parameters, template arguments, and tags such as `[abi:cxx11]` and `const`. */
static void put_bare_name(text *name, const char *plain)
{
	/* A function that returns a pointer to another is written `void (*f(int))(long)`. */
	for (const char *next = plain; *next && *next != ')';) {
		const char *start = next;

		if (scan_literal(&next, ANONYMOUS "::") || (!name->count && scan_literal(&next, "(*")))
			continue;
		if (scan_keyword(&next, "decltype")) {
			next = skip_blanks(next);
			next = *next == '(' ? skip_brackets(next) : next;
		} else if (*next == '(') {
			/* Only a lambda or another local name follows the parameters without a blank. */
			next = skip_qualifiers(skip_brackets(next));
			if (*next == ' ')
				return;
		} else if (*next == '<' && !name->count) {
			/* Rust writes `<T as Trait>::f`. */
			next = skip_brackets(next);
			put_bytes(name, start, (size_t)(next - start));
		} else if (*next == '<' || *next == '[') {
			next = skip_brackets(next);
		} else if (*next == ' ') {
			/* What came before was the return type, except in `operator< <int>`. */
			if (*++next != '<')
				name->count = 0;
		} else {
			next = skip_word(next);
			put_bytes(name, start, (size_t)(next - start));
		}
	}
}

static const char *last_component(const char *name)
{
	for (const char *colons; (colons = strstr(name, "::"));)
		name = colons + 2;
	return name;
}

/* Once gcc has inlined such a function, its debug information has only the last component of the name. */
static bool has_internal_linkage(const char *raw, const char *last)
{
	auto_free char *as_static = must_format("L%zu%s", strlen(last), last);

	return starts_with(raw, "_ZZ") || strstr(raw, "_GLOBAL__N_") || strstr(raw, as_static);
}

static const char *without_variant_prefix(const char *name)
{
	static const char *const prefixes[] = { "__GI_",          "__interceptor_trampoline_",
						"__interceptor_", "___interceptor_",
						"__pi_",          "__vdso_" };
	static const char *const system_calls[] = { "__do_",    "__se_",   "__x64_",   "__ia32_",
						    "__arm64_", "__s390_", "__s390x_", "__riscv_" };

	array_each (prefix, prefixes)
		scan_literal(&name, *prefix);
	array_each (prefix, system_calls)
		if (starts_with(name, *prefix) && starts_with(name + strlen(*prefix), "sys_"))
			return name + strlen(*prefix);
	return name;
}

char *source_level_name(const char *raw, const char *plain)
{
	auto_text text name = { 0 };

	/* Tools that print traces have often demangled already, and DWARF's own names have template arguments. */
	if (!plain && !strpbrk(raw, "<:") && (!strchr(raw, '(') || strstr(raw, ".("))) {
		raw = without_variant_prefix(raw);

		char *bare = must_copy_part(raw, length_without_suffix(raw));

		/* Since Linux 6.10, the allocators have this suffix. */
		if (ends_with(bare, "_noprof"))
			bare[strlen(bare) - strlen("_noprof")] = 0;
		return bare;
	}
	put_bare_name(&name, plain ?: raw);
	if (!name.count)
		return must_copy(plain ?: raw);

	const char *last = last_component(text_string(&name));

	/* Rust's older mangling ends in a hash, which a full backtrace prints. */
	if (last > name.items && *last == 'h' && strlen(last) == RUST_HASH_LENGTH && is_hex_word(last + 1))
		return must_copy_part(name.items, (size_t)(last - 2 - name.items));

	bool is_internal = has_internal_linkage(raw, last) || strstr(plain ?: raw, ANONYMOUS);

	return must_copy(is_internal ? last : name.items);
}
