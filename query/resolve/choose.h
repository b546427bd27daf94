/* The scope that the user's words for objects and for a kernel stand for. */
#pragma once

#include "common/memory.h"
#include "query/scope/scope.h"

struct choice {
	VECTOR(const char *) objects; /* each a file, a build ID, a name or NAME=VERSION */
	const char *kernel;           /* a release, a build ID, a package's version or RELEASE=VERSION; may be NULL */
	bool only_pins;               /* other objects still answer, as is right for a whole crash */
	bool may_lack_database;       /* there is work to do without one */
};

/* Deinit the scope even after a failure. */
bool choose_scope(struct scope *scope, struct targets *targets, const struct choice *choice);
