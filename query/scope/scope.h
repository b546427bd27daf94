/* The objects that a query may be about. Lists are fetched from the catalog when first needed, and kept. */
#pragma once

#include "query/scope/targets.h"

#define MAX_ADDRESS_DIGITS 16

struct lazy_list {
	target_list targets;
	bool is_known;
};

struct named_list {
	char *name;
	target_list targets;
};

struct scope {
	struct targets *targets;
	bool is_everything;
	target_list chosen; /* the objects of -e, or the kernels of -k */
	bool with_modules;  /* of the chosen kernels */
	bool is_open;       /* the chosen only pin their own names, and other files come from the database */
	char *release;      /* whose modules are in scope where no vmlinux is indexed; may be NULL */
	struct lazy_list all, linked, hex_named[MAX_ADDRESS_DIGITS + 2];
	VECTOR(struct named_list) modules;
	target_list holding, filtered;
	bool has_searched_address;
	bool is_never_crowded; /* so that no address need be counted again */
};

/* The kernels that are then added to `chosen`, with their modules; and the modules of `release`, which may be NULL. */
bool scope_init_kernels(struct scope *scope, struct targets *targets, const char *release);
void scope_deinit(struct scope *scope);

/* Appends the programs and libraries that go by this file's name. */
bool scope_find_file(struct scope *scope, const char *path, target_list *builds);
/* Appends the object with this build ID, in scope or not. The file at `path`, which may be NULL, is tried too. */
bool scope_find_build(struct scope *scope, const char *build_id, const char *path, target_list *builds);

/* Each gives a list that stays the scope's, or NULL on an error. */
const target_list *scope_all(struct scope *scope);
const target_list *scope_linked(struct scope *scope);
/* The linked objects that may hold the address; valid until the next call. */
const target_list *scope_holding(struct scope *scope, uint64_t address);
/*
 * The objects that may have this name, or a mangled name with `word` in it. `word` is NULL if that does not matter,
 * and empty if it is not known. Valid until the next call.
 */
const target_list *scope_with_name(struct scope *scope, const char *name, const char *word);
/*
 * Where very many objects span the address, gives `limit` of them and counts the others, at a cost that does not grow
 * with their number. Otherwise NULL, and that is no error. Valid until the next call of this or scope_holding().
 */
const target_list *scope_sample_holding(struct scope *scope, uint64_t address, unsigned limit, uint64_t *others);
/* What `[name]` stands for. */
const target_list *scope_module(struct scope *scope, const char *name);
/* The objects that may have a symbol of this name, which also reads as a hex number. */
const target_list *scope_hex_named(struct scope *scope, const char *name);
