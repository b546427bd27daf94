#include "query/report/function_names.h"

#include "common/scan.h"
#include "common/text.h"

#define ANONYMOUS "(anonymous namespace)"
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

/* Past the bracket that closes the one at `open`. */
static const char *skip_brackets(const char *open)
{
	const char *next = open;

	for (size_t depth = 0; *next; next++) {
		depth += strchr("<([{", *next) != NULL;
		if (strchr(">)]}", *next) && !--depth)
			return next + 1;
	}
	return next;
}

/* The signs of `operator<` and `operator()` are no brackets, and the blank of `operator new` ends no return type. */
static size_t operator_length(const char *name)
{
	const char *rest = name;

	if (!scan_literal(&rest, "operator"))
		return 0;
	if (!scan_literal(&rest, "()") && !(rest[0] == ' ' && scan_blanks(&rest)))
		rest += strspn(rest, OPERATOR_SIGNS);
	return (size_t)(rest - name);
}

/* Drops the return type, the parameters, template arguments, and tags such as `[abi:cxx11]` and `const`. */
static void put_bare_name(text *name, const char *plain)
{
	bool has_parameters = false;

	while (*plain && !(has_parameters && *plain == ' ')) {
		size_t length = operator_length(plain) ?: 1;

		has_parameters = *plain == '(';
		if (scan_literal(&plain, ANONYMOUS "::")) {
			has_parameters = false;
		} else if (*plain == '<' && !name->count) {
			/* Rust writes `<T as Trait>::f`. */
			put_bytes(name, plain, (size_t)(skip_brackets(plain) - plain));
			plain = skip_brackets(plain);
		} else if (strchr("<([", *plain)) {
			plain = skip_brackets(plain);
		} else if (*plain == ' ') {
			name->count = *++plain == '<' ? name->count : 0;
		} else {
			put_bytes(name, plain, length);
			plain += length;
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
	static const char *const prefixes[] = { "__GI_", "__interceptor_", "___interceptor_", "__pi_", "__vdso_" };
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
		return must_copy_part(raw, length_without_suffix(raw));
	}
	put_bare_name(&name, plain ?: raw);

	const char *last = last_component(text_string(&name));
	bool is_internal = has_internal_linkage(raw, last) || strstr(plain ?: raw, ANONYMOUS);

	return must_copy(is_internal ? last : name.items);
}
