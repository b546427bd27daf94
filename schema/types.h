/*
 * CHUNK_TYPES: a record for each type, keyed by its number. docs/index-format.md has the bytes. Types with names come
 * first, in the order of their names. The numbers here are stored.
 */
#pragma once

#include <stdbool.h>

/* The number of `void`, which has no record. */
#define VOID_TYPE 0

enum type_kind {
	TYPE_VOID,
	TYPE_UNKNOWN, /* the debug information is damaged here, or describes what no other kind does */
	TYPE_SIGNED,
	TYPE_UNSIGNED,
	TYPE_BOOLEAN,
	TYPE_FLOAT,
	TYPE_COMPLEX,
	TYPE_STRUCT, /* or a class, or a Rust enum that holds data */
	TYPE_UNION,
	TYPE_ENUM, /* its target, if it has one, is its integer type */
	TYPE_POINTER,
	TYPE_REFERENCE,
	TYPE_RVALUE_REFERENCE,
	TYPE_MEMBER_POINTER, /* its one member has the type of the class */
	TYPE_ARRAY,          /* of one dimension */
	TYPE_FUNCTION,       /* its target is what it returns, and its members are its parameters */
	/* These have the layout of their targets. */
	TYPE_TYPEDEF,
	TYPE_CONST,
	TYPE_VOLATILE,
	TYPE_RESTRICT,
	TYPE_ATOMIC,
	TYPE_KIND_COUNT
};

static inline bool is_tag_kind(enum type_kind kind)
{
	return kind >= TYPE_STRUCT && kind <= TYPE_ENUM;
}

enum type_flag {
	TYPE_IS_INCOMPLETE = 1 << 0, /* only declared, or an array of unknown length */
	TYPE_IS_TAGGED = 1 << 1,     /* from C, where its name needs `struct`, `union` or `enum` */
	TYPE_IS_CLASS = 1 << 2,
	TYPE_IS_CHARACTER = 1 << 3,
	TYPE_IS_SIGNED = 1 << 4, /* of an enumeration */
	TYPE_IS_VARIADIC = 1 << 5,
	TYPE_IS_LOCAL = 1 << 6, /* to a function */
};

/* An enumerator is a member with a value and no type. */
enum member_flag {
	MEMBER_IS_BIT_FIELD = 1 << 0,
	MEMBER_HAS_VALUE = 1 << 1,
	MEMBER_IS_BASE = 1 << 2,
	MEMBER_HAS_NO_OFFSET = 1 << 3, /* as a virtual base, whose place only the running program knows */
	/* A Rust enum holds the variant whose value its discriminant has, or else the variant without a value. */
	MEMBER_IS_DISCRIMINANT = 1 << 4,
	MEMBER_IS_VARIANT = 1 << 5,
};
