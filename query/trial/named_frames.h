/* Frames of the form name+offset/size [module], against indexed builds. Each function returns false on an error. */
#pragma once

#include "query/resolve/resolve.h"
#include "query/trial/frame_code.h"

/* Whether an indexed file should have the frame: BPF programs and trampolines are made at run time. */
bool is_linked_frame(const struct location *location);

/* Whether the frame speaks for or against a kernel. One that was answered from elsewhere does not. */
static inline bool is_kernel_witness(const struct location *location)
{
	return is_linked_frame(location) && !location->resolution;
}

static inline bool may_lack_module(const struct location *frame)
{
	return is_kernel_witness(frame) && !frame->has_size && !frame->module;
}

/* A dump knows each module's build ID, though its log may not. NULL if there is no dump, or no `module`. */
const char *module_build_id_in_dump(const struct resolver *resolver, const char *module);
/* The vmlinuxes or modules that the frame may be in, given the kernels of `scope` and the options. */
bool find_frame_builds(struct resolver *resolver, struct scope *scope, const struct location *frame,
		       target_list *builds);
/* Appends at least a mismatch, unless the frame may be in code that the build need not have. */
bool answer_frame(struct targets *targets, struct target *build, const struct location *frame, bool is_return,
		  struct answers *answers);
/* As answer_frame(), when only the name and size are on trial. Replaces the answers. */
bool try_frame(struct targets *targets, struct target *build, const struct location *frame, struct answers *answers);

/* After try_frame(): whether a frame that should follow a call does. */
bool check_frame_call(const struct location *frame, const struct answers *answers, enum verdict *call);

/* After try_frame(), which leaves a mismatch only where nothing fits. */
static inline bool is_misfit(const struct answers *answers)
{
	return answers->list.count && answers->list.items->mismatch;
}
