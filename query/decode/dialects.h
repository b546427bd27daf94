/*
 * What a line of a log says. Lines come with any prefix, so each reader looks for its own shape anywhere in
 * the line, and at the words just before it.
 */
#pragma once

#include "common/scan.h"
#include "common/text.h"

enum location_kind {
	KERNEL_SYMBOL,     /* name+offset/size [module], perhaps with its address */
	KERNEL_ADDRESS,    /* a frame for which the kernel printed no name */
	KERNEL_REGISTER,   /* `name` holds `address` */
	USER_LINK_ADDRESS, /* the rest are in the file `module` */
	USER_SYMBOL,       /* name+offset */
	USER_FILE_OFFSET,
	USER_FROM_BASE,    /* `offset` from the lowest load address */
	USER_FROM_MAPPING, /* `offset` from the start of a code mapping of length `size` */
};

enum role {
	ROLE_PC,
	ROLE_RETURN,
	ROLE_WARNING, /* the site of a WARN: a trap on most architectures, a call on the others */
};

struct location {
	enum location_kind kind;
	enum role role;
	char *text;                     /* as the log has it */
	char *name, *module, *build_id; /* may be NULL */
	uint64_t address, offset, size;
	bool has_address, is_unreliable;
	bool is_outside; /* of the mapping that the line names */
};
typedef VECTOR(struct location) location_list;

void location_list_free(location_list *locations);

static inline char *copy_span(struct span span)
{
	return span.length ? must_copy_part(span.start, span.length) : NULL;
}

#define MAX_WORD 128

/* What earlier lines have said that bears on a frame's role. Zero at the start. */
struct trace_state {
	char pc[MAX_WORD]; /* the place of the latest register dump, until its trace's first frame */
	enum role pc_role;
	bool in_warning, next_is_exact;
	unsigned next_register; /* of a dump that goes on in the next line; 0 if none does */
};

void read_kernel_frames(const char *line, struct trace_state *state, location_list *locations);
void read_registers(const char *line, struct trace_state *state, location_list *locations);

/* systemd-coredump lists build IDs before its frames. */
struct user_state {
	string_list names, build_ids;
};

void read_user_frames(const char *line, struct user_state *state, location_list *locations);
void user_state_deinit(struct user_state *state);

/* Which build a log says that it is from. Empty where it does not. */
struct identity {
	char release[MAX_WORD], build_number[MAX_WORD], version[MAX_WORD], build_id[MAX_WORD + 1];
};

/* From a `CPU:` line, or from a banner, whether in a log or in an index. */
bool read_identity(const char *line, struct identity *identity);
bool read_kernel_offset(const char *line, uint64_t *slide);
/* Seconds since boot. */
bool read_timestamp(const char *line, uint64_t *seconds);
/* The first line of an oops, which may come before the line that names the kernel. */
bool starts_report(const char *line);
