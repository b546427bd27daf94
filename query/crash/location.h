/* A place in the code, as a log or a dump gives it. */
#pragma once

#include "common/scan.h"
#include "query/crash/frame_state.h"

#define MAX_CODE_BYTES 128

enum location_kind {
	DUMP_ADDRESS,      /* `address`, in the address space of a core or vmcore */
	KERNEL_SYMBOL,     /* name+offset [module], perhaps with its size and its address */
	KERNEL_ADDRESS,    /* `address`, perhaps said to be in the function `name` and in `module` */
	KERNEL_NAME,       /* `name` alone, where a tool has put source lines in place of the offset */
	KERNEL_REGISTER,   /* `name` holds `address` */
	USER_LINK_ADDRESS, /* `offset`, like all that follow in the file `module` */
	USER_SYMBOL,       /* name+offset, which was at `address` */
	USER_FROM_BASE,    /* `offset` from the lowest load address */
	USER_FROM_MAPPING, /* `offset` from the start of a code mapping of length `size`, and perhaps `file_offset` */
	USER_FILE_OFFSET,  /* `offset` in the file */
	USER_FROM_TEXT,    /* `offset` from the start of a .text of length `size` */
	USER_ADDRESS,      /* `address` alone: the crash's other frames, or `name`, must place the file */
};

enum role {
	ROLE_PC,
	ROLE_RETURN,
	ROLE_LANDING,      /* a return address that no call precedes */
	ROLE_WARNING,      /* the site of a WARN: a trap on most architectures, a call on the others */
	ROLE_PC_OR_RETURN, /* a profiler's frame: a return address if a call precedes it */
};

/* The bytes around the instruction that faulted, in memory order. */
struct faulting_code {
	uint8_t bytes[MAX_CODE_BYTES];
	size_t size;      /* 0 if the crash has none */
	size_t fault;     /* the offset of that instruction */
	uint64_t address; /* of that instruction at run time; 0 if unknown */
	bool is_thumb;
};

/* A function and its source line, as a log gives them. Either string may be NULL, and the line 0. */
struct logged_call {
	char *function, *file;
	uint64_t line;
};
typedef VECTOR(struct logged_call) logged_calls;

static inline void logged_calls_free(logged_calls *calls)
{
	vector_each (call, calls) {
		free(call->function);
		free(call->file);
	}
	vector_free(calls);
}

struct resolution;
void resolution_destroy(struct resolution *resolution);

/* Any string but `text` may be NULL. So may `module` in a USER_SYMBOL or a USER_ADDRESS. */
struct location {
	enum location_kind kind;
	enum role role;
	char *text;   /* as the log has it */
	char *name;   /* the function, mangled or not; in a kind that does not count from it, a claim to check */
	char *module; /* a kernel module's name, or a file's name or path */
	char *build_id;
	char *version; /* of the package that the log says the file is from, as `2.36-9+deb12u15` or `2.39-6.fc40` */
	struct faulting_code *code; /* the `Code:` line of a fault in user space */
	struct frame_state *state;  /* NULL in a log. It is no surer than the frame. */
	logged_calls logged; /* the frame's functions, innermost first, if the log gives their lines; else empty */
	uint64_t address, offset, size, file_offset;
	uint64_t log_line; /* 0 in a dump */
	uint64_t crash;    /* the locations of one crash in a log are adjacent and share this number */
	uint32_t stack;    /* which of that crash's stacks it is a frame of, from 1; 0 if it is no frame */
	uint32_t left_out; /* how many frames of a virtual machine's own, such as Java's, lie just inside this one */
	bool has_address, has_size, has_file_offset, is_unreliable;
	bool is_moved_back; /* its role is ROLE_PC because the log has already moved it from a return into the call */
	bool has_faulted;   /* or has aborted, for certain; any frames further in only handle that */
	bool may_be_cut;    /* the line ends within `offset`, or right after it */
	bool is_address_unsure; /* older X servers add `offset` to another function's start than that of `name` */
	bool has_source;        /* the log itself gives its file and line */
	struct resolution *resolution; /* its answers; NULL until it is resolved */
};
typedef VECTOR(struct location) location_list;
typedef VECTOR(struct location *) frame_list;

struct crash_outline;

/* Lines that were joined into one share its number. The first has its bytes. */
struct log_line {
	uint64_t number;
	size_t length; /* of its bytes as they came */
	location_list locations;
	struct crash_outline *finished; /* a crash that ended before this line; usually NULL */
	bool starts_report, names_kernel, is_joined;
};
typedef VECTOR(struct log_line) log_lines;

static inline bool is_in_user_space(const struct location *location)
{
	return location->kind >= USER_LINK_ADDRESS;
}

static inline bool is_same_stack(const struct location *a, const struct location *b)
{
	return a->stack && a->stack == b->stack && a->crash == b->crash;
}

static inline char *copy_span(struct span span)
{
	return span.length ? must_copy_part(span.start, span.length) : NULL;
}

static inline void location_deinit(struct location *location)
{
	free(location->text);
	free(location->name);
	free(location->module);
	free(location->build_id);
	free(location->version);
	free(location->code);
	logged_calls_free(&location->logged);
	free(location->state);
	resolution_destroy(location->resolution);
}

static inline void location_list_free(location_list *locations)
{
	vector_each (location, locations)
		location_deinit(location);
	vector_free(locations);
}
