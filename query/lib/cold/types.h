/* An index's types. What these calls return lives until the index is closed. False and SYMQ_ERROR mean damage. */
#pragma once

#include "common/text.h"
#include "query/lib/cold/blocks.h"
#include "schema/types.h"

/* Of types within types. Only a damaged index goes deeper. */
#define MAX_TYPE_DEPTH 256

struct type {
	const struct symq_index *index;
	uint32_t number;
	enum type_kind kind;
	unsigned flags;
	const char *name; /* with its namespaces and classes; NULL if it has none */
	uint32_t target;  /* what it points to, holds, returns, names or qualifies */
	uint64_t size;    /* 0 for an array, a typedef or a qualifier: see type_size() */
	uint64_t length;  /* of an array */
	uint32_t member_count;
	struct cursor members;
};

bool index_has_types(const struct symq_index *index);
bool type_by_number(const struct symq_index *index, uint32_t number, struct type *type);

/* `type` and `result` may be the same, here and below. */
static inline bool target_of(const struct type *type, struct type *result)
{
	return type_by_number(type->index, type->target, result);
}

/* Past typedefs and qualifiers. */
bool underlying_type(const struct type *type, struct type *result);
/* In bytes. SYMQ_ABSENT for void, a function, and what is incomplete or unknown. */
enum symq_status type_size(const struct type *type, uint64_t *size);

static inline bool is_aggregate(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static inline bool is_flexible_array(const struct type *type)
{
	return type->kind == TYPE_ARRAY && type->flags & TYPE_IS_INCOMPLETE;
}

static inline bool is_pointer(const struct type *type)
{
	return type->kind >= TYPE_POINTER && type->kind <= TYPE_RVALUE_REFERENCE;
}

struct member {
	const char *name; /* NULL for an anonymous member, a base and a parameter */
	uint32_t type;    /* in the index of the type that has the member */
	unsigned flags;
	uint64_t offset;
	/* Of a bit field: from `offset`, as DWARF counts bits, so from the highest on a big-endian machine. Below 8. */
	uint32_t bit_offset, bit_size;
	uint64_t value; /* of an enumerator, sign-extended if TYPE_IS_SIGNED; or of a variant */
};

/* for (struct members each = members_of(&type); next_member(&each);) use(&each.member); Enumerators too. */
struct members {
	struct member member;
	struct cursor names, rest;
	uint64_t offset, value;
	uint32_t left;
};

struct members members_of(const struct type *type);
bool next_member(struct members *members);
/* NULL if no enumerator has the value, of which only the enumeration's size counts. */
const char *enumerator_name(const struct type *enumeration, uint64_t value);

/* For this folder. */

/* Reads the block's next record, and moves its key on to the number of the one after. */
bool next_type_record(struct block *block, const struct symq_index *index, struct type *type);
/* Sets the error, and returns false. */
bool types_nest_too_deep(const struct type *type);
/* Steps like next_type_record(), and reads only the name, which is empty if there is none. */
const char *skip_type_record(struct block *block);

/* By name: type_names.c. */

/* All of an index's types, from `{ index }`. Those with names come first. */
struct type_scan {
	const struct symq_index *index;
	struct block block;
};

enum symq_status next_type(struct type_scan *scan, struct type *type);
/* Steps over `struct `, `class `, `union ` or `enum `. TYPE_VOID if there is none. */
enum type_kind scan_type_keyword(const char **name);

typedef VECTOR(struct type) type_list;

/* A list takes no more, since each is compared with all before it. */
#define MAX_DEFINITIONS 1000

/*
 * Appends the definitions of `inode`, `struct inode` or `shop::Item` whose layouts differ from those already listed.
 * Without a keyword, typedefs and tags both match.
 */
bool find_types(const struct symq_index *index, const char *name, type_list *types);
/* Whether it stands for a structure that is only declared. False if it is damaged. */
bool is_opaque(const struct type *type);
/* The one definition. SYMQ_ABSENT if there is none, or several that differ; the error then says which. */
enum symq_status find_type(const struct symq_index *index, const char *name, struct type *type);
/*
 * Replaces a declaration by its one definition in `index`, which may be its own or another: a module only declares
 * most of its kernel's structures. SYMQ_FOUND too for a type that was complete.
 */
enum symq_status complete_type(const struct symq_index *index, struct type *type);
/* Searches all enumerations, which takes milliseconds. SYMQ_AMBIGUOUS if they give the name several values. */
enum symq_status find_enumerator(const struct symq_index *index, const char *name, struct type *enumeration,
				 uint64_t *value);

/* Members: type_members.c. Each looks through typedefs, anonymous members and bases, and sums the offsets. */

struct flat_member {
	struct member member;
	struct type type;
	const char *base; /* the innermost base around it, or NULL */
};
typedef VECTOR(struct flat_member) flat_members;

static inline void flat_members_free(flat_members *members)
{
	vector_free(members);
}

/* Replaces the list. Only a virtual or incomplete base is in it without a name. */
bool list_flat_members(const struct type *type, flat_members *members);
/* `path` is `pid`, or `se.on_rq`. `member_type` may be NULL. SYMQ_AMBIGUOUS if two bases have the name. */
enum symq_status find_member(const struct type *type, const char *path, struct member *member,
			     struct type *member_type);

/* Those of them that hold the byte at `offset`. */
bool list_members_at(const struct type *type, uint64_t offset, flat_members *members);

struct member_at {
	struct type type; /* of the innermost member or element that is certain */
	uint64_t rest;    /* the offset within that: not 0 in the middle of a scalar, in a hole or in a union */
	bool is_padding;
	bool is_ambiguous; /* several members of `type` hold the byte: a union's, or bit fields */
};

/*
 * Appends the way to the byte at `offset`, as `.se.on_rq` or `.comm[4]`, or nothing if the type has no parts. Where
 * several members hold the byte, an access of `access_size` bytes chooses the one that it fits exactly, if only one
 * does; 0 never chooses. SYMQ_ABSENT past the type's end.
 */
enum symq_status member_at(const struct type *type, uint64_t offset, uint64_t access_size, text *path,
			   struct member_at *found);

/* Appends a type as C spells it, as `const struct inode *` or `int (*)(void)`: type_spelling.c. `name` may be NULL. */
bool put_declaration(text *buffer, const struct type *type, const char *name);

/* `struct`, `class`, `union` or `enum`; else NULL. */
const char *type_keyword(const struct type *type);

static inline bool put_type(text *buffer, const struct type *type)
{
	return put_declaration(buffer, type, NULL);
}
