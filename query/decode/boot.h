/* One boot in a log: what it says of itself, and the indexed kernel that it turns out to be. */
#pragma once

#include "query/decode/dialects.h"
#include "query/resolve/resolve.h"

struct log_line {
	text bytes; /* as they came */
	uint64_t number;
	location_list locations;
	bool starts_report, names_kernel;
};
typedef VECTOR(struct log_line) log_lines;

enum verdict {
	BUILD_UNKNOWN, /* nothing has been tried yet */
	BUILD_CHOSEN,
	BUILD_WRONG, /* the scope holds the near misses, which give only mismatches */
	BUILD_MISSING,
	BUILD_UNREADABLE, /* an index that had to be tried is damaged */
};

/* How a kernel's or a module's frames have fitted so far. */
struct record {
	struct target *target;
	uint64_t frames, misfits;
};

struct boot {
	struct identity identity;
	uint64_t slide;
	bool has_slide, slide_is_stated;
	enum verdict verdict;
	char *trouble; /* with BUILD_UNREADABLE */
	struct scope scope;
	VECTOR(struct record) modules;
};

void boot_deinit(struct boot *boot);
/* Whether two lines cannot be from one build. */
bool identities_differ(const struct identity *a, const struct identity *b);

/* Things worth saying, each once in a whole log. */
struct remarks {
	void *said; /* a tsearch() tree */
	size_t count;
	text *output; /* flushed first, so that a remark stands by its line */
};

void remark_once(struct remarks *remarks, const char *format, ...) PRINTF_LIKE(2, 3);
void remarks_deinit(struct remarks *remarks);

/* Chooses the kernel and finds the slide, from the lines that are about to be printed. False on an error. */
bool examine_boot(struct resolver *resolver, struct boot *boot, const log_lines *lines, struct remarks *remarks);
/* Whether so many of a module's frames have not fitted that none can be trusted. */
bool is_wrong_module(const struct boot *boot, const struct target *module);
/* The answers to a KERNEL_SYMBOL within `scope`. */
bool answer_kernel_symbol(struct scope *scope, const struct location *location, bool is_return,
			  struct answers *answers);

/* In locate.c. */

struct located {
	struct answers answers;
	bool is_return;
	bool is_noise; /* a number that turned out to be no location */
};

bool locate(struct resolver *resolver, struct boot *boot, const struct location *location, struct remarks *remarks,
	    struct located *located);
bool locate_in_user_space(struct resolver *resolver, const struct location *location, struct answers *answers);
