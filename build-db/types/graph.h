/*
 * An object's types, each once. Every reference to a named structure, union or enumeration leads to a declaration,
 * whether or not the unit had the definition. So the graph has no cycles, a hash can stand for a type's whole
 * structure, and units that know more or less about a type still agree on those that refer to it. definitions.c then
 * links the declarations to their definitions.
 */
#pragma once

#include <pthread.h>

#include "build-db/model/intern.h"
#include "schema/types.h"

struct type_member {
	const char *name;
	uint64_t bit_offset, value;
	uint32_t type, bit_size;
	unsigned flags;
};

/* Nodes are numbered from 1, in an order that depends on the threads. 0 is void. */
struct type_node {
	uint64_t hash;
	const char *name;
	uint64_t size; /* or an array's length */
	uint32_t target, first_member, member_count;
	uint32_t declaration; /* that this node defines */
	uint8_t kind, flags;
};

typedef VECTOR(uint32_t) number_list;
typedef VECTOR(struct type_member) member_list;

/* What one unit says. A name that the object defines in several ways means there what the unit defines it as. */
struct type_context {
	number_list nodes;   /* definitions, declarations, and others that are kept even if nothing refers to them */
	number_list imports; /* contexts that count as part of this one: partial units and type units */
	bool is_c;
};

/* What a handle stands for. The node becomes the stored number. */
struct type_use {
	uint32_t context, node;
};

struct type_uses {
	VECTOR(struct type_use) by_handle;
};

struct type_graph {
	bool is_module;
	pthread_mutex_t lock; /* for the rest, while units are read */
	VECTOR(struct type_node) nodes;
	member_list members;
	struct record_set hashes; /* numbered as the nodes are */
	struct string_pool names;
	VECTOR(struct type_context) contexts;
	struct record_set context_keys; /* they give the contexts an order that does not depend on the threads */
	VECTOR(struct type_uses *) uses;
	_Atomic size_t next_type_unit;
};

/* The node of that hash, which is added with copies of its members and names unless the graph has it. No lock. */
uint32_t add_type_node(struct type_graph *graph, struct type_node node, const struct type_member *members);
/* The same for a node whose hash is yet to be found. What it has there only sets it apart from others. */
uint32_t hash_and_add_type_node(struct type_graph *graph, struct type_node node, const struct type_member *members);
uint32_t add_type_context(struct type_graph *graph, uint64_t key);
struct type_uses *add_type_uses(struct type_graph *graph);

static inline struct type_node *type_node(const struct type_graph *graph, uint32_t number)
{
	return &graph->nodes.items[number - 1];
}

static inline struct type_context *type_context(const struct type_graph *graph, uint32_t number)
{
	return &graph->contexts.items[number - 1];
}

/* A node's references are its target, number 0, and then its members' types. */
static inline uint32_t *type_reference(const struct type_graph *graph, uint32_t number, uint32_t which)
{
	struct type_node *node = type_node(graph, number);

	return which ? &graph->members.items[node->first_member + which - 1].type : &node->target;
}

/* A chain starts from 0: the two arguments cancel out if they are equal. */
static inline uint64_t mix_hash(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return (hash ^ hash >> 29) + 0x632be59bd9b4e019ULL;
}
