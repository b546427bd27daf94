/* One boot in a log: what it says of itself, and the address space that is loaded from that. */
#pragma once

#include "common/text.h"
#include "query/crash/location.h"
#include "query/parse/identity.h"
#include "query/resolve/resolve.h"

enum build_verdict {
	BUILD_UNKNOWN, /* nothing has been tried yet */
	BUILD_CHOSEN,
	BUILD_WRONG, /* the kernel's candidates give only mismatches */
	BUILD_MISSING,
	BUILD_UNREADABLE, /* an index that had to be tried is damaged */
};

enum slide_source {
	SLIDE_UNKNOWN,
	SLIDE_SEEN, /* in a frame that has both an address and a name */
	SLIDE_STATED,
};

struct boot {
	struct resolver *resolver;
	struct symq_space *known; /* of the dump that holds the log, or from the options; may be NULL */
	struct symq_space *space; /* the kernel, and the modules that frames name; NULL until a line needs them */
	struct identity identity;
	enum build_verdict verdict;
	bool is_final; /* more frames will not change the choice */
	char *message; /* what to say of the verdict, until it is said; or the error */
	uint64_t slide;
	enum slide_source slide_source;
	/* The stack of the latest frame, if that was an entry for interrupts or exceptions. */
	struct {
		uint64_t crash;
		uint32_t stack;
		bool is_sure; /* its name says so; the unwind rules mark system calls too */
	} entry;
};

/* NULL unless some build has been chosen or refused. */
static inline struct target *boot_kernel(const struct boot *boot)
{
	return boot->space && boot->space->kernel->candidates.count ? boot->space->kernel->candidates.items->build
								    : NULL;
}

/* boot.c. A function that returns false or NULL has met an error. */

/* Forgets all that the log has said. */
void boot_reset(struct boot *boot);
/* Adds to what the boot has said of itself, which `stated` may not contradict. */
void boot_learn_identity(struct boot *boot, const struct identity *stated);
/* Takes the slide from a frame that has an address, if its only answer is in vmlinux. */
void boot_learn_slide(struct boot *boot, const struct location *frame, const struct answers *answers);
/* Gives the boot a new space, whose kernel has these candidates. */
bool boot_load(struct boot *boot, const candidate_list *kernels);
/* The kernel or the module that a frame names. */
struct image *image_of_frame(struct boot *boot, const struct location *frame);
/* The space that places bare addresses. */
struct symq_space *boot_space(struct boot *boot);
/* Whether the options' kallsyms copy has another slide, and would place everything wrongly. */
bool is_kallsyms_of_other_boot(const struct boot *boot);
/* False if nothing says where the kernel was loaded. */
bool boot_slide(const struct boot *boot, uint64_t *slide);
/* 32-bit arm never moves its kernel, and its WARN is a call rather than a trap. */
bool is_arm_boot(const struct boot *boot);

/* kernel_trial.c */

/* Chooses the kernel, weighs it and its modules, and finds the slide, from the lines that are about to be printed. */
void boot_examine(struct boot *boot, const log_lines *lines);
/* Adds the frames in vmlinux, or those in modules, to their builds' tallies, until one has more than `max_misfits`. */
bool tally_frames(struct boot *boot, const log_lines *lines, bool in_modules, uint64_t max_misfits);
/* What ties a vmlinux or a module to the boot. */
unsigned boot_evidence(struct boot *boot, const struct target *build, const struct location *frame);

/* choose_kernel.c */

/* Loads the boot and gives the verdict, if the lines need a kernel. */
bool choose_kernel(struct boot *boot, const log_lines *lines);
/* Loads the kernel that has most of the frames that inference is to complete. choose_kernel() has the last word. */
bool choose_kernel_for_inference(struct boot *boot, const log_lines *lines);
/* The chosen kernels have turned out not to fit. */
void reject_kernel(struct boot *boot);
