/* Every object of a crash, in a stack or not, and what the database has of it. */
#pragma once

#include "query/report/report.h"

/* It owns its strings. Any but the name may be NULL. */
struct need {
	enum object_kind kind;
	char *name; /* a path, a module's name or `vmlinux` */
	char *build_id;
	char *release; /* of a kernel or a module */
	char *package, *version;
	struct target *build; /* NULL if the one that ran is not indexed */
	bool is_in_core;      /* so that its debug file is not enough, since that has no unwind rules */
};
typedef VECTOR(struct need) need_list;

void need_list_free(need_list *needs);

/* Each appends those that are not listed yet. No file of this machine is indexed for that. False on an error. */
bool list_dump_needs(const struct machine *memory, struct symq_space *space, need_list *needs);
void list_log_needs(const struct report *report, need_list *needs);

bool is_missing(const struct need *need);
/* As `/usr/lib/libfoo.so.1 (build ID 3f2a..., package foo 1.2-3)`. */
void put_need(text *buffer, const struct need *need);

/*
 * Where a core's stack has ended in an object that is not indexed, these list all that is neither in the database nor
 * on this machine, since the next frames may need any of it.
 */
void put_text_missing(struct output *output, const struct report *report);
void put_json_missing(text *buffer, const struct report *report);
