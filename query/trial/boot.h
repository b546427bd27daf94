/* One boot in a log: what it says of itself, and the indexed kernel that it turns out to be. */
#pragma once

#include "common/text.h"
#include "query/crash/location.h"
#include "query/parse/identity.h"
#include "query/resolve/resolve.h"

enum build_verdict {
	BUILD_UNKNOWN, /* nothing has been tried yet */
	BUILD_CHOSEN,
	BUILD_WRONG, /* the scope holds the near misses, which give only mismatches */
	BUILD_MISSING,
	BUILD_UNREADABLE, /* an index that had to be tried is damaged */
};

enum slide_source {
	SLIDE_UNKNOWN,
	SLIDE_SEEN, /* in a frame that has both an address and a name */
	SLIDE_STATED,
};

/* How a vmlinux's or a module's frames have fitted so far. */
struct fit_record {
	struct target *build;
	uint64_t frames, misfits;
	uint64_t sized_fits;
	uint64_t calls, non_calls; /* how many return addresses do and do not follow a call */
	char *first_misfit;        /* a function's name */
	bool has_other_misfit;     /* in another function */
	bool is_foreign;           /* whatever fits, it is of another kernel than the log's */
};

struct boot {
	struct resolver *resolver;
	struct identity identity;
	enum build_verdict verdict;
	bool is_final;      /* more frames will not change the choice */
	char *message;      /* what to say of the verdict, until it is said; or the error */
	struct scope scope; /* the kernels that the verdict is about */
	VECTOR(struct fit_record) records;
	uint64_t slide;
	enum slide_source slide_source;
	/* The stack of the latest frame, if that was an entry for interrupts or exceptions. */
	struct {
		uint64_t crash;
		uint32_t stack;
		bool is_sure; /* its name says so; the unwind rules mark system calls too */
	} entry;
	struct symq_space *space; /* made from the above when an address needs it */
};

/* Forgets all but the resolver. */
void boot_reset(struct boot *boot);
/* Adds to what the boot has said of itself, which `stated` may not contradict. */
void boot_learn_identity(struct boot *boot, const struct identity *stated);
/* Chooses the kernel, weighs it and its modules, and finds the slide, from the lines that are about to be printed. */
void boot_examine(struct boot *boot, const log_lines *lines);
/* Takes the slide from a frame that has an address, if its only answer is in vmlinux. */
void boot_learn_slide(struct boot *boot, const struct location *frame, const struct answers *answers);
/* Whether the log is from another build than this vmlinux or module, so that none of its frames can be trusted. */
bool is_wrong_build(const struct boot *boot, const struct target *build);

/* What ties a vmlinux or a module to the boot. `frame` may add its build ID. */
unsigned boot_evidence(const struct boot *boot, const struct target *build, const struct location *frame);

/* In boot_space.c. */

/* Where the boot's kernel and modules lay, by the log and the options together. NULL on an error. */
struct symq_space *boot_space(struct boot *boot);
void boot_forget_space(struct boot *boot);
/* Whether the options' kallsyms copy is of another boot, and would place everything wrongly. */
bool has_foreign_copies(const struct boot *boot);
/* False if nothing says where the kernel was loaded. */
bool boot_slide(const struct boot *boot, uint64_t *slide);
/* 32-bit arm never moves its kernel, and its WARN is a call rather than a trap. */
bool is_arm_boot(const struct boot *boot);

/* In choose_kernel.c. */

/* Sets the verdict, the scope and the message, if the lines need a kernel. False on an error. */
bool choose_kernel(struct boot *boot, const log_lines *lines);
/* The chosen kernels have turned out not to fit. */
void reject_kernel(struct boot *boot);
