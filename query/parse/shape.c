#include "query/parse/shape.h"

#include "query/parse/plain_line.h"
#include "query/parse/words.h"

/* Backtracking stops after this many steps for each byte, so that no line takes quadratic time. */
#define STEPS_PER_BYTE 16

enum syntax {
	DECIMAL,
	HEX,            /* with or without 0x */
	HEX_OR_DECIMAL, /* by its 0x */
	FULL_HEX,       /* sixteen digits */
	HEX_DIGITS,     /* of any length */
	SYMBOL,         /* as a linker spells it */
	CALLEE,         /* a word up to its last parenthesis, as in Go's `main.(*T).F(1, 2)` */
	/* The rest are found by backtracking. */
	WORD,
	FILE_NAME, /* a word without a parenthesis */
	PATH,      /* may have blanks */
	OBJECT,    /* an absolute path, or a name in brackets */
	TEXT,
	TEXT_OR_NOTHING,
};

static const struct field_syntax {
	const char *name;
	enum syntax syntax;
	enum field field;
} syntaxes[] = {
	{ "{decimal}", DECIMAL },
	{ "{number}", DECIMAL, FIELD_NUMBER },
	{ "{id}", DECIMAL, FIELD_ID },
	{ "{cpu}", DECIMAL, FIELD_CPU },
	{ "{line}", DECIMAL, FIELD_LINE },
	{ "{hex}", HEX },
	{ "{address}", HEX, FIELD_ADDRESS },
	{ "{wide}", FULL_HEX, FIELD_ADDRESS },
	{ "{offset}", HEX, FIELD_OFFSET },
	{ "{base}", HEX, FIELD_BASE },
	{ "{end}", HEX, FIELD_END },
	{ "{size}", HEX, FIELD_SIZE },
	{ "{file_offset}", HEX, FIELD_FILE_OFFSET },
	{ "{distance}", HEX_OR_DECIMAL, FIELD_OFFSET },
	{ "{build_id}", HEX_DIGITS, FIELD_BUILD_ID },
	{ "{symbol}", SYMBOL, FIELD_NAME },
	{ "{function}", CALLEE, FIELD_NAME },
	{ "{word}", WORD },
	{ "{source}", WORD, FIELD_SOURCE },
	{ "{version}", WORD, FIELD_VERSION },
	{ "{comm}", WORD, FIELD_TASK },
	{ "{file}", FILE_NAME, FIELD_PATH },
	{ "{path}", PATH, FIELD_PATH },
	{ "{dso}", OBJECT, FIELD_PATH },
	{ "{name}", TEXT, FIELD_NAME },
	{ "{task}", TEXT, FIELD_TASK },
	{ "{long_source}", TEXT, FIELD_SOURCE },
	{ "{suspects}", TEXT, FIELD_SUSPECTS },
	{ "{message}", TEXT_OR_NOTHING, FIELD_MESSAGE },
	{ "{...}", TEXT_OR_NOTHING },
};
_Static_assert(ARRAY_COUNT(syntaxes) < ' ', "each needs a control character");

static const struct field_syntax *field_at(const char *code)
{
	return *code > 0 && *code < ' ' ? &syntaxes[*code - 1] : NULL;
}

/* Roughly how often logs have the character. */
static unsigned frequency_of(char character)
{
	static const uint8_t frequencies[UCHAR_MAX + 1] = {
		[' '] = 8, ['0'] = 6, ['e'] = 5, ['a'] = 4, ['i'] = 4, ['n'] = 4, ['o'] = 4, ['r'] = 4,
		['s'] = 4, ['t'] = 4, ['c'] = 3, ['d'] = 3, ['f'] = 3, ['l'] = 3, [':'] = 3, ['x'] = 3,
		['m'] = 2, ['p'] = 2, ['u'] = 2, ['.'] = 2, [']'] = 2, ['['] = 2,
	};

	return frequencies[(unsigned char)character];
}

static void find_rarest(struct shape *shape)
{
	unsigned least = UINT_MAX;

	for (uint8_t at = 0; at + HASHED_LENGTH <= shape->key_length; at++) {
		unsigned frequency = frequency_of(shape->key[at]) + frequency_of(shape->key[at + 1]) +
				     frequency_of(shape->key[at + 2]);

		shape->rarest = frequency < least ? at : shape->rarest;
		least = (unsigned)min_u64(least, frequency);
	}
}

static void find_ending(struct shape *shape, const char *end)
{
	if (end - shape->code < 2 || *--end != '$')
		return;
	end -= 1 + (end[-1] == '`');
	shape->ending = (char)(is_literal(*end) ? *end : 0);
	shape->ends_in_number = field_at(end) && field_at(end)->syntax <= HEX_DIGITS;
}

/* The key is the longest run of literals, with the blanks or the line's end that adjoin it. */
static void choose_key(struct shape *shape)
{
	struct span best = { shape->code, 0 };

	for (const char *next = shape->code; *next;) {
		const char *start = next - (next > shape->code && next[-1] == ' ');

		if (!is_literal(*next++))
			continue;
		while (is_literal(*next))
			next++;

		struct span run = between(start, next + (*next == ' ' || *next == '$'));

		best = run.length > best.length ? run : best;
	}
	shape->key_length = (uint8_t)min_u64(best.length, MAX_KEY_LENGTH);
	for (size_t i = 0; i < shape->key_length; i++)
		shape->key[i] = (char)(best.start[i] == '$' ? 0 : best.start[i]);
}

/* NULL for {place}. */
static const struct field_syntax *scan_field(const char **source)
{
	const char *start = *source;

	array_each (syntax, syntaxes)
		if (syntax->name[1] == start[1] && syntax->name[2] == start[2] && scan_literal(source, syntax->name))
			return syntax;
	return NULL;
}

void shape_compile(struct shape *shape, const char *source)
{
	char *code = shape->code;

	*shape = (struct shape){ 0 };
	for (; *source && !shape->ends_in_place && code < shape->code + MAX_SHAPE_LENGTH - 1; code++) {
		if (*source != '{') {
			*code = *source++;
			continue;
		}

		const struct field_syntax *syntax = scan_field(&source);

		shape->ends_in_place = !syntax;
		*code = (char)(syntax ? syntax - syntaxes + 1 : 0);
		shape->fields |= syntax ? 1U << syntax->field : 0;
	}
	choose_key(shape);
	find_rarest(shape);
	find_ending(shape, code);
	/* The blanks before a place are its own. */
	if (shape->ends_in_place && code - shape->code >= 2 && code[-2] == ' ')
		code[-2] = 0;
}

struct attempt {
	const char *end;
	bool must_reach_end;
	int64_t steps_left;
	struct match *match;
};

static bool scan_token(enum syntax syntax, const char **cursor, uint64_t *value)
{
	const char *start = *cursor;

	if (syntax == DECIMAL || (syntax == HEX_OR_DECIMAL && !has_hex_prefix(start)))
		return scan_decimal(cursor, value);
	if (syntax == FULL_HEX)
		return hex_length(start) == 2 * sizeof(*value) && scan_hex(cursor, value);
	if (syntax == HEX || syntax == HEX_OR_DECIMAL)
		return scan_hex(cursor, value);
	if (syntax == CALLEE)
		*cursor = memrchr(start, '(', strcspn(start, " ")) ?: start;
	while (syntax == SYMBOL ? is_name_character(**cursor) : syntax == HEX_DIGITS && hex_value(**cursor) >= 0)
		++*cursor;
	return *cursor != start;
}

static bool may_hold(enum syntax syntax, const char *next)
{
	if (syntax == PATH)
		return *next != '(' || starts_with(next, "(deleted)");
	return syntax > PATH || (*next != ' ' && (syntax == WORD || (*next != '(' && *next != '"' && *next != '\'')));
}

static bool match_from(struct attempt *attempt, const char *code, const char *next);

/* NOLINTNEXTLINE(misc-no-recursion): once for each field of a shape. */
static bool match_text(struct attempt *attempt, const char *code, const char *start)
{
	const struct field_syntax *field = field_at(code++);
	char follower = (char)(is_literal(*code) || *code == ' ' ? *code : 0);

	if (field->syntax == OBJECT && *start != '/' && *start != '[')
		return false;
	for (const char *next = start; attempt->steps_left-- > 0; next++) {
		if ((next > start || field->syntax == TEXT_OR_NOTHING) && (!follower || *next == follower) &&
		    match_from(attempt, code, next)) {
			attempt->match->spans[field->field] = between(start, next);
			return true;
		}
		if (next >= attempt->end || !may_hold(field->syntax, next))
			break;
	}
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool match_from(struct attempt *attempt, const char *code, const char *next)
{
	struct match *match = attempt->match;

	for (; *code; code++) {
		const struct field_syntax *field = field_at(code);
		const char *start = next;

		if (is_literal(*code)) {
			if (*next++ != *code)
				return false;
		} else if (field && field->syntax >= WORD) {
			return match_text(attempt, code, next);
		} else if (field) {
			bool is_there = scan_token(field->syntax, &next, &match->values[field->field]);

			match->spans[field->field] = between(start, next);
			next = is_there ? next : attempt->end + 1;
		} else if (*code == '`' && strchr(code + 1, '`')) {
			match->text.start = next;
		} else if (*code == '`') {
			match->text = between(match->text.start, next);
		} else if (*code == '$' ? next != attempt->end : !scan_blanks(&next) && *code == ' ') {
			return false;
		}
		attempt->steps_left -= next - start;
		if (next > attempt->end)
			return false;
	}
	match->whole = between(match->whole.start, next);
	return !attempt->must_reach_end || next == attempt->end;
}

static bool match_at(struct attempt *attempt, const char *code, const char *start)
{
	struct match *match = attempt->match;

	match->whole.start = start;
	match->text.length = 0;
	if (start > attempt->end || !match_from(attempt, code, start))
		return false;
	match->text = strchr(code, '`') ? match->text : match->whole;
	return true;
}

static const char *next_word(const char *next, const char *end)
{
	while (next < end && *next != ' ' && *next != '"' && *next != '\'')
		next++;
	return next < end ? skip_blanks(next + 1) : NULL;
}

bool shape_find(const struct shape *shape, const char *line, const char *end, struct match *match)
{
	struct attempt attempt = { end, shape->ends_in_place, STEPS_PER_BYTE * (end - line + MAX_SHAPE_LENGTH), match };
	const char *code = shape->code;
	char first = code[*code == '`'];

	match->fields = shape->fields;
	if (first == '^')
		return match_at(&attempt, code + 1, skip_prefix(line));
	if (!is_literal(first)) {
		for (const char *word = line; word && attempt.steps_left > 0; word = next_word(word, end))
			if (match_at(&attempt, code, word))
				return true;
		return false;
	}
	for (const char *next = line; attempt.steps_left > 0 && (next = memchr(next, first, (size_t)(end - next)));
	     next++)
		if ((next == line || !is_name_character(first) || !is_name_character(next[-1])) &&
		    match_at(&attempt, code, next))
			return true;
	return false;
}
