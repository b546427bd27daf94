/* Crashes counted by signature. Memory grows only with the groups, their builds and the names of their files. */
#pragma once

#include "query/report/report.h"

/* All zeros is empty. */
struct groups {
	void *by_signature; /* a tsearch() tree */
	VECTOR(struct group *) list;
};

/* The report's file name and its targets must outlive the groups. One file's crashes must come together. */
void groups_add(struct groups *groups, const struct report *report);
/* Commonest first. */
void put_groups(struct output *output, struct groups *groups);
void groups_deinit(struct groups *groups);
