/* What one type's entry and its children say, in the terms of the graph. */
#pragma once

#include "build-db/types/dies.h"

/* Each reference in `member.type` and `node.target` is still an entry. */
struct described_member {
	struct type_member member;
	struct die_reference type;
};

struct description {
	struct type_node node; /* its name lacks its scopes, and its members are on the describer's stack */
	struct die_reference target;
	uint64_t distinction; /* what tells it from other types of its name in its own unit */
	bool is_alias;        /* it is the target itself, under no name */
};

struct describer {
	struct die_finder finder;
	/* An array's members are its inner dimensions, each with its length as the value. */
	VECTOR(struct described_member) stack;
};

/* All but the members, which `children` leads to. What is damaged is TYPE_UNKNOWN. */
void describe_type(struct describer *describer, struct die_reference die, struct description *description,
		   struct cursor *children);
/* Pushes them on the stack, from which the caller takes them. */
void describe_members(struct describer *describer, struct die_reference die, struct cursor children,
		      struct description *description);

/* A named structure, union or enumeration. */
static inline bool is_tag(const struct type_node *node)
{
	return node->name && is_tag_kind(node->kind);
}
