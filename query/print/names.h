/* What a name means in a dump: a variable, a type or an enumerator of one of the objects that it has loaded. */
#pragma once

#include "query/dump/dump.h"
#include "query/lib/cold/types.h"

struct loaded_object {
	const struct image *image;
	struct target *target; /* its index is open */
	bool is_main;          /* the program, or the kernel */
};

struct dump_names {
	struct dump *dump;
	VECTOR(struct loaded_object) objects; /* the main one first */
	const struct image *unindexed;        /* the first whose build is not known; may be NULL */
	bool has_main;
};

/* Deinit it even after a failure, which means damage. */
bool dump_names_init(struct dump_names *names, struct dump *dump);
void dump_names_deinit(struct dump_names *names);

struct named_variable {
	const struct loaded_object *object;
	struct type type; /* void if it is not known */
	uint64_t address; /* of a per-CPU variable, as the dump's per_cpu() takes it; of a thread's, the offset */
	uint64_t size;    /* of its symbol; 0 if it has none */
	unsigned rank;    /* the lowest is meant */
	bool is_external, is_function, is_per_cpu, is_thread_local, is_placed;
};

/*
 * Each of these sets the error unless it gives SYMQ_FOUND. A name may have its namespaces before it, or its object's
 * name. Where several variables have it, `doubt` gets a line about those that were passed over.
 */
enum symq_status find_dump_variable(const struct dump_names *names, const char *name, struct named_variable *variable,
				    text *doubt);
/* `name` may start with a keyword. */
enum symq_status find_dump_type(const struct dump_names *names, const char *name, struct type *type);
enum symq_status find_dump_enumerator(const struct dump_names *names, const char *name, struct type *enumeration,
				      uint64_t *value);
/* Past typedefs, and from a declaration to its definition if any object has that. False after damage. */
bool define_in_dump(const struct dump_names *names, struct type *type);
/* Adds to the error which object to index, if one may have had what was sought. */
void advise_on_objects(const struct dump_names *names);
