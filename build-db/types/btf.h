/* BTF, in which a kernel without debug information still describes its types. */
#pragma once

#include "build-db/model/object.h"
#include "common/cursor.h"

#define BTF_MAGIC 0xeb9f

struct btf_variable {
	const char *name, *section; /* in the BTF's own bytes */
	uint64_t offset, size;      /* in the section */
	uint32_t type;              /* as it is stored */
};
typedef VECTOR(struct btf_variable) btf_variables;

/*
 * Stores the types in an object that has none yet, and knows whether it is of 64 bits. A module's BTF continues its
 * kernel's, which is then `base`; otherwise that is empty. Either may have bytes after its end. `variables` may be
 * NULL.
 */
bool read_btf(struct cursor btf, struct cursor base, struct object *object, btf_variables *variables);
