/* An object's unwind rules: ranges of keys, each with one of a set of distinct rules. */
#pragma once

#include "build-db/model/intern.h"
#include "build-db/model/intervals.h"
#include "schema/unwind_rule.h"

/* A clause, and the rest of its rule. */
struct clause_record {
	uint8_t target, kind, base, padding;
	int32_t offset; /* for an expression, its number */
	uint32_t next;
};

struct expression_record {
	uint8_t size;
	uint8_t bytes[MAX_UNWIND_EXPRESSION];
};

struct unwind_rules {
	struct record_set clauses, expressions;
	interval_list ranges; /* in any order, and may overlap; a value is what unwind_rules_intern() gave */
	uint32_t latest[MAX_UNWIND_CLAUSES]; /* the last rule's clauses from its end, which the next mostly shares */
};

/*
 * A rule is known by a 32-bit value. From the top, that holds its origin, whether it is a signal frame's, and its first
 * clause. flatten_intervals() keeps the highest value, and so the better origin.
 */
#define RULE_FLAGS_SHIFT 29
#define RULE_FIRST_CLAUSE(value) ((value) & ((1U << RULE_FLAGS_SHIFT) - 1))

/* Copies the rule, if it is new. Equal rules of one origin have one value, which is not 0. */
uint32_t unwind_rules_intern(struct unwind_rules *rules, const struct unwind_rule *rule, enum unwind_origin origin);
/* The rule holds for the keys from `start` up to `end`. */
void unwind_rules_cover(struct unwind_rules *rules, uint64_t start, uint64_t end, uint32_t value);
/* The rule's expressions last until the next one is interned. */
void unwind_rules_get(const struct unwind_rules *rules, uint32_t value, struct unwind_rule *rule);
void unwind_rules_deinit(struct unwind_rules *rules);
