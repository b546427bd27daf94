/* A place in the code, as a log or a dump gives it. */
#pragma once

#include "common/memory.h"
#include "common/scan.h"

enum location_kind {
	DUMP_ADDRESS,      /* `address`, in the address space of a core or vmcore */
	KERNEL_SYMBOL,     /* name+offset/size [module], perhaps with its address */
	KERNEL_ADDRESS,    /* a frame for which the kernel printed no name */
	KERNEL_REGISTER,   /* `name` holds `address` */
	USER_LINK_ADDRESS, /* `offset`, like all that follow in the file `module` */
	USER_SYMBOL,       /* name+offset, which was at `address` */
	USER_FROM_BASE,    /* `offset` from the lowest load address */
	USER_FROM_MAPPING, /* `offset` from the start of a code mapping of length `size`, and perhaps `file_offset` */
};

enum role {
	ROLE_PC,
	ROLE_RETURN,
	ROLE_LANDING, /* a return address that no call precedes */
	ROLE_WARNING, /* the site of a WARN: a trap on most architectures, a call on the others */
};

struct resolution;

struct location {
	enum location_kind kind;
	enum role role;
	char *text;                     /* as the log has it */
	char *name, *module, *build_id; /* may be NULL */
	uint64_t address, offset, size, file_offset;
	bool has_address, has_file_offset, is_unreliable;
	struct resolution *resolution; /* its answers; NULL until it is resolved */
};
typedef VECTOR(struct location) location_list;

struct log_line {
	uint64_t number;
	size_t length; /* of its bytes as they came */
	location_list locations;
	bool starts_report, names_kernel;
};
typedef VECTOR(struct log_line) log_lines;

static inline bool is_in_user_space(const struct location *location)
{
	return location->kind >= USER_LINK_ADDRESS;
}

static inline char *copy_span(struct span span)
{
	return span.length ? must_copy_part(span.start, span.length) : NULL;
}

static inline void location_list_free(location_list *locations)
{
	vector_each (location, locations) {
		free(location->text);
		free(location->name);
		free(location->module);
		free(location->build_id);
	}
	vector_free(locations);
}
