/* Runtime addresses of a process, placed by a copy of /proc/PID/maps. */
#pragma once

#include "query/resolve/addresses.h"
#include "query/resolve/scope.h"

struct mapping {
	uint64_t start, end, offset;
	char *path;
	bool executable;
};

struct process_maps {
	VECTOR(struct mapping) mappings; /* in the copy's order */
};

bool process_maps_read(const char *path, struct process_maps *maps);
void process_maps_deinit(struct process_maps *maps);
bool answer_in_process(const struct process_maps *maps, struct scope *scope, struct probe probe,
		       struct answers *answers);

/* The builds in scope that go by this file's name. */
bool find_builds_named(struct scope *scope, const char *path, target_list *builds);
