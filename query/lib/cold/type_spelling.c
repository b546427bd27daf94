/* A type as C spells it: a name, and around the variable's own name the stars, brackets and parameters. */
#include "query/lib/cold/types.h"

/* Functions' parameters can share types, so a few records can stand for an endless text. */
#define MAX_SPELLED_PARTS 10000

static bool spell(text *buffer, struct type type, const char *name, unsigned depth, unsigned *budget);

static const char *qualifier_of(const struct type *type)
{
	static const char *const words[TYPE_KIND_COUNT] = {
		[TYPE_CONST] = "const",
		[TYPE_VOLATILE] = "volatile",
		[TYPE_RESTRICT] = "restrict",
		[TYPE_ATOMIC] = "_Atomic",
	};

	return words[type->kind];
}

const char *type_keyword(const struct type *type)
{
	if (type->kind == TYPE_STRUCT)
		return type->flags & TYPE_IS_CLASS ? "class" : "struct";
	return type->kind == TYPE_UNION ? "union" : type->kind == TYPE_ENUM ? "enum" : NULL;
}

static void put_type_name(text *buffer, const struct type *type)
{
	if (type_keyword(type) && (type->flags & TYPE_IS_TAGGED || !type->name))
		put_format(buffer, "%s ", type_keyword(type));
	put(buffer, type->name ?: type_keyword(type) ? "{...}" : type->kind == TYPE_VOID ? "void" : "<unknown type>");
}

static void prepend(text *declarator, const char *string)
{
	size_t length = strlen(string);

	text_room(declarator, length);
	memmove(declarator->items + length, declarator->items, declarator->count);
	memcpy(declarator->items, string, length); // NOLINT(bugprone-not-null-terminated-result): text has a count
	declarator->count += length;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_TYPE_DEPTH
static bool put_parameters(text *declarator, const struct type *function, unsigned depth, unsigned *budget)
{
	const char *separator = "";
	struct type parameter;

	put_char(declarator, '(');
	for (struct members each = members_of(function); *budget && next_member(&each); separator = ", ") {
		put(declarator, separator);
		if (!type_by_number(function->index, each.member.type, &parameter) ||
		    !spell(declarator, parameter, NULL, depth + 1, budget))
			return false;
	}
	if (function->flags & TYPE_IS_VARIADIC)
		put(declarator, function->member_count ? ", ..." : "");
	else if (!function->member_count)
		put(declarator, "void");
	put_char(declarator, ')');
	return true;
}

static bool prepend_class(text *declarator, const struct type *pointer)
{
	struct members each = members_of(pointer);
	struct type class = { 0 };

	if (next_member(&each) && !type_by_number(pointer->index, each.member.type, &class))
		return false;
	prepend(declarator, "::");
	prepend(declarator, class.name ?: "{...}");
	return true;
}

struct spelling {
	text declarator;
	text qualifiers;    /* of the next pointer, or else of the name; each after a space */
	bool is_pointed_to; /* the latest part was a pointer, which binds less tightly than brackets */
};

static void spelling_deinit(struct spelling *spelling)
{
	text_free(&spelling->declarator);
	text_free(&spelling->qualifiers);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_TYPE_DEPTH
static bool add_part(struct spelling *spelling, const struct type *type, unsigned depth, unsigned *budget)
{
	text *declarator = &spelling->declarator;

	if (qualifier_of(type)) {
		/* gcc qualifies both an array and its elements. */
		if (!strstr(text_string(&spelling->qualifiers), qualifier_of(type)))
			put_format(&spelling->qualifiers, " %s", qualifier_of(type));
		return true;
	}
	if (type->kind <= TYPE_MEMBER_POINTER) {
		if (spelling->qualifiers.count) {
			prepend(declarator, declarator->count && *declarator->items != '[' ? " " : "");
			prepend(declarator, text_string(&spelling->qualifiers));
		}
		prepend(declarator, type->kind == TYPE_REFERENCE          ? "&"
				    : type->kind == TYPE_RVALUE_REFERENCE ? "&&"
									  : "*");
		spelling->qualifiers.count = 0;
		spelling->is_pointed_to = true;
		return type->kind != TYPE_MEMBER_POINTER || prepend_class(declarator, type);
	}
	if (spelling->is_pointed_to) {
		prepend(declarator, "(");
		put_char(declarator, ')');
	}
	spelling->is_pointed_to = false;
	if (type->kind == TYPE_FUNCTION)
		return put_parameters(declarator, type, depth, budget);
	put_char(declarator, '[');
	if (!(type->flags & TYPE_IS_INCOMPLETE))
		put_decimal(declarator, type->length);
	put_char(declarator, ']');
	return true;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_TYPE_DEPTH
static bool spell(text *buffer, struct type type, const char *name, unsigned depth, unsigned *budget)
{
	CLEANUP(spelling_deinit) struct spelling spelling = { .is_pointed_to = name && *name == '*' };

	put(&spelling.declarator, or_empty(name));
	for (*budget -= *budget > 0; !type.name && type.kind >= TYPE_POINTER; depth++) {
		if (depth >= MAX_TYPE_DEPTH)
			return types_nest_too_deep(&type);
		*budget -= *budget > 0;
		if (!add_part(&spelling, &type, depth, budget) || !target_of(&type, &type))
			return false;
	}
	if (spelling.qualifiers.count)
		put_format(buffer, "%s ", text_string(&spelling.qualifiers) + 1);
	put_type_name(buffer, &type);
	if (spelling.declarator.count && *spelling.declarator.items != '[')
		put_char(buffer, ' ');
	put(buffer, text_string(&spelling.declarator));
	return true;
}

bool put_declaration(text *buffer, const struct type *type, const char *name)
{
	unsigned budget = MAX_SPELLED_PARTS;

	return spell(buffer, *type, name, 0, &budget);
}
