/*
 *   unary    * unary | & unary | - unary | (type) unary | sizeof unary | sizeof(type) | postfix
 *   postfix  primary, then any of .name, ->name and [unary]
 *   primary  number | name | (unary) | per_cpu(unary, unary)
 */
#include "query/print/parse.h"

#include "common/bounds.h"
#include "common/scan.h"

struct parser {
	struct evaluation *evaluation;
	const char *next;
	const char *blamed;      /* the start of the part that is being evaluated */
	const char *latest_step; /* the latest `->`, `[` or `*` */
	unsigned depth;
};

static bool parse_unary(struct parser *parser, struct operand *operand);

static const char *skip_spaces(const char *string)
{
	return string + strspn(string, " \t\r\n");
}

/* An error from here on is about the next token. */
static const char *peek(struct parser *parser)
{
	return parser->blamed = parser->next = skip_spaces(parser->next);
}

static bool accept(struct parser *parser, const char *token)
{
	const char *after = peek(parser);

	if (!scan_literal(&after, token) || (is_word_character(*token) && is_word_character(*after)))
		return false;
	parser->next = after;
	return true;
}

static bool fail_to_find(struct parser *parser, const char *wanted)
{
	if (*peek(parser) && strchr("+-*/%<>=!|^&?", *parser->next))
		return fail("there is no arithmetic here, only members, [], *, &, casts, sizeof and per_cpu()");
	return fail("%s is expected here", wanted);
}

static bool expect(struct parser *parser, const char *token)
{
	auto_free char *wanted = must_format("'%s'", token);

	return accept(parser, token) || fail_to_find(parser, wanted);
}

static bool is_name_character(char c)
{
	return is_word_character(c) || c == '$' || (unsigned char)c >= 0x80;
}

static bool starts_name(const char *string)
{
	return is_name_character(*string) && !is_digit(*string);
}

/* With its namespaces and template arguments. */
static const char *end_of_name(const char *next)
{
	do {
		while (is_name_character(*next))
			next++;
		for (size_t open = 0; *next && (open || *next == '<'); next++)
			open += *next == '<' ? 1 : *next == '>' ? SIZE_MAX : 0;
	} while (starts_with(next, "::") && starts_name(next + 2) && (next += 2));
	return next;
}

/* The caller frees it. */
static char *take_name(struct parser *parser)
{
	const char *start = peek(parser);

	parser->next = end_of_name(start);
	return must_copy_part(start, (size_t)(parser->next - start));
}

static bool parse_number(struct parser *parser, uint64_t *number)
{
	const char *start = peek(parser);
	char *end;

	errno = 0;
	*number = strtoull(start, &end, 0);
	parser->next = end + strspn(end, "uUlL");
	if (!is_digit(*start))
		return fail("a number is expected here");
	if (errno)
		return fail("this number has more than 64 bits");
	return !is_word_character(*parser->next) || fail("this is no number; a hexadecimal one starts with 0x");
}

static void skip_qualifiers(struct parser *parser)
{
	while (accept(parser, "const") || accept(parser, "volatile"))
		;
}

/* False, without an error, if none of the words of C's own integers is next. */
static bool parse_integer_type(struct parser *parser, struct type *type)
{
	const char *start = peek(parser);
	bool is_signed = true;
	bool has_sign = false;
	int longs = 0;

	for (;; skip_qualifiers(parser))
		if (accept(parser, "unsigned"))
			is_signed = false, has_sign = true;
		else if (accept(parser, "signed"))
			has_sign = true;
		else if (accept(parser, "long"))
			longs = longs > 0 ? 2 : 1;
		else if (accept(parser, "short"))
			longs = -1;
		else if (accept(parser, "char"))
			longs = -2;
		else if (!accept(parser, "int"))
			break;
	if (parser->next == start)
		return false;
	/* Whether a plain char is signed depends on the compiler. */
	if (longs != -2 || has_sign || find_dump_type(parser->evaluation->names, "char", type) != SYMQ_FOUND)
		*type = integer_type(parser->evaluation, longs, is_signed);
	return true;
}

static bool parse_base_type(struct parser *parser, struct type *type)
{
	static const char *const keywords[] = { "struct", "class", "union", "enum" };
	const char *keyword = "";

	skip_qualifiers(parser);
	*type = (struct type){ 0 };
	if (accept(parser, "void") || parse_integer_type(parser, type))
		return true;
	array_each (each, keywords)
		if (!*keyword && accept(parser, *each))
			keyword = *each;
	if (!starts_name(peek(parser)))
		return fail("a type's name is expected here");

	auto_free char *name = take_name(parser);
	auto_free char *whole = must_format("%s%s%s", keyword, *keyword ? " " : "", name);

	return is_found_in_dump(parser->evaluation, find_dump_type(parser->evaluation->names, whole, type));
}

static unsigned count_stars(struct parser *parser)
{
	unsigned count = 0;

	for (skip_qualifiers(parser); accept(parser, "*"); skip_qualifiers(parser))
		count++;
	return count;
}

static bool derive_pointers(struct derived_type *type, unsigned count)
{
	while (count && derive_type(type, DERIVED_POINTER))
		count--;
	return !count;
}

/* As `struct inode *`, `int[4]` or `char *(*)[8]`, and the parenthesis after it. */
static bool parse_type(struct parser *parser, struct derived_type *type)
{
	struct derived_type lengths = { 0 };
	unsigned outer_stars = 0;
	uint64_t length;

	*type = (struct derived_type){ 0 };
	if (!parse_base_type(parser, &type->base) || !derive_pointers(type, count_stars(parser)))
		return false;
	if (accept(parser, "(") && (outer_stars = count_stars(parser), !expect(parser, ")")))
		return false;
	while (accept(parser, "["))
		if (!parse_number(parser, &length) || !derive_type(&lengths, min_u64(length, DERIVED_POINTER - 1)) ||
		    !expect(parser, "]"))
			return false;
	while (lengths.count)
		if (!derive_type(type, lengths.derivations[--lengths.count]))
			return false;
	return derive_pointers(type, outer_stars) && expect(parser, ")");
}

/* Without arithmetic, only `(name)` at an operand's end could be a type or a variable. Then a variable is meant. */
static bool opens_type(struct parser *parser, bool is_in_sizeof)
{
	static const char *const keywords[] = { "void", "char", "short", "int", "long", "signed", "unsigned" };
	const char *start = *peek(parser) == '(' ? skip_spaces(parser->next + 1) : "";

	if (!starts_name(start))
		return false;

	const char *after = skip_spaces(end_of_name(start));
	const char *beyond = *after ? skip_spaces(after + 1) : after;
	auto_free char *name = must_copy_part(start, (size_t)(end_of_name(start) - start));
	auto_text text doubts = { 0 };
	struct named_variable variable;
	struct type type;

	array_each (keyword, keywords)
		if (equal(name, *keyword))
			return true;
	if (equal(name, "sizeof") || equal(name, "per_cpu"))
		return false;
	if (starts_name(after) || *after == '(' || (*after == '*' && !is_name_character(*beyond)))
		return true;
	if (!is_in_sizeof)
		return *after == ')' && !starts_with(beyond, "->") &&
		       (is_name_character(*beyond) || (*beyond && strchr("(*&-", *beyond)));
	return (*after == ')' || *after == '[') &&
	       find_dump_variable(parser->evaluation->names, name, &variable, &doubts) == SYMQ_ABSENT &&
	       find_dump_type(parser->evaluation->names, name, &type) != SYMQ_ABSENT;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_EXPRESSION_DEPTH
static bool parse_per_cpu(struct parser *parser, struct operand *operand)
{
	const char *start = parser->blamed;
	struct operand cpu;

	if (!expect(parser, "(") || !parse_unary(parser, operand) || !expect(parser, ",") ||
	    !parse_unary(parser, &cpu) || !expect(parser, ")"))
		return false;
	parser->blamed = start;
	return take_cpu_copy(parser->evaluation, &cpu, operand);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_EXPRESSION_DEPTH
static bool parse_primary(struct parser *parser, struct operand *operand)
{
	uint64_t number;

	if (accept(parser, "("))
		return parse_unary(parser, operand) && expect(parser, ")");
	if (accept(parser, "per_cpu"))
		return parse_per_cpu(parser, operand);
	if (is_digit(*peek(parser))) {
		if (!parse_number(parser, &number))
			return false;
		operand_of_number(parser->evaluation, number, operand);
		return true;
	}
	if (!starts_name(parser->next))
		return fail_to_find(parser, "a name or a number");

	auto_free char *name = take_name(parser);

	if (operand_of_name(parser->evaluation, name, operand))
		return true;
	return is_hex_word(name) && strlen(name) >= 8 ? fail("a hexadecimal number starts with 0x") : false;
}

static bool parse_member(struct parser *parser, struct operand *operand)
{
	const char *start = peek(parser);

	/* The members of a Rust tuple are `__0` and so on. */
	while (is_name_character(*parser->next))
		parser->next++;
	if (parser->next == start)
		return fail("a member's name is expected here");

	auto_free char *name = must_format("%s%.*s", is_digit(*start) ? "__" : "", (int)(parser->next - start), start);

	return take_member(parser->evaluation, name, operand);
}

static bool parse_arrow(struct parser *parser, struct operand *operand)
{
	parser->latest_step = parser->blamed;
	return take_target(parser->evaluation, operand) && parse_member(parser, operand);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_EXPRESSION_DEPTH
static bool parse_element(struct parser *parser, struct operand *operand)
{
	const char *bracket = parser->blamed;
	struct operand index;

	if (!parse_unary(parser, &index) || !expect(parser, "]"))
		return false;
	parser->blamed = parser->latest_step = bracket;
	return take_element(parser->evaluation, &index, operand);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_EXPRESSION_DEPTH
static bool parse_postfix(struct parser *parser, struct operand *operand)
{
	bool is_good = parse_primary(parser, operand);

	while (is_good)
		if (accept(parser, "."))
			is_good = parse_member(parser, operand);
		else if (accept(parser, "->"))
			is_good = parse_arrow(parser, operand);
		else if (accept(parser, "["))
			is_good = parse_element(parser, operand);
		else
			return true;
	return false;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_EXPRESSION_DEPTH
static bool parse_sizeof(struct parser *parser, struct operand *operand)
{
	const char *start = parser->blamed;
	bool is_type = opens_type(parser, true);
	struct derived_type type;

	parser->evaluation->unevaluated++;

	bool is_read = is_type ? accept(parser, "(") && parse_type(parser, &type) : parse_unary(parser, operand);

	parser->evaluation->unevaluated--;
	if (!is_read)
		return false;
	parser->blamed = start;
	return is_type ? operand_of_size(parser->evaluation, &type, operand) : take_size(parser->evaluation, operand);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_EXPRESSION_DEPTH
static bool parse_prefixed(struct parser *parser, struct operand *operand)
{
	const char *start = peek(parser);
	bool is_cast = opens_type(parser, false);
	struct derived_type type;

	if (accept(parser, "sizeof"))
		return parse_sizeof(parser, operand);
	if (!is_cast && (!*start || !strchr("*&-", *start)))
		return parse_postfix(parser, operand);
	parser->next++;
	if ((is_cast && !parse_type(parser, &type)) || !parse_unary(parser, operand))
		return false;
	parser->blamed = parser->latest_step = start;
	if (is_cast)
		return convert(parser->evaluation, &type, operand);
	return (*start == '*' ? take_target : *start == '&' ? take_address : negate)(parser->evaluation, operand);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_EXPRESSION_DEPTH
static bool parse_unary(struct parser *parser, struct operand *operand)
{
	if (++parser->depth > MAX_EXPRESSION_DEPTH)
		return fail("it nests deeper than the limit of %d", MAX_EXPRESSION_DEPTH);

	bool is_good = parse_prefixed(parser, operand);

	parser->depth--;
	return is_good;
}

bool read_expression(struct evaluation *evaluation, const char *expression, struct operand *result, size_t *place)
{
	struct parser parser = { evaluation, expression, expression, expression };
	bool is_good = (strlen(expression) <= MAX_EXPRESSION_LENGTH ||
			fail("it is longer than the limit of %d bytes", MAX_EXPRESSION_LENGTH)) &&
		       parse_unary(&parser, result) && (!*peek(&parser) || fail_to_find(&parser, "the end"));

	*place = (size_t)((is_good ? parser.latest_step : parser.blamed) - expression);
	return is_good;
}
