/* A frame of 32-bit ARM: what `.ARM.exidx` says of a function's body, and what holds before its prologue has run. */
#pragma once

#include "build-db/model/unwind.h"
#include "common/cursor.h"

enum {
	ARM_SP = 13,
	ARM_LR,
	ARM_PC,
	ARM_REGISTER_COUNT
};
/* r4 to r11, and lr. */
#define ARM_PRESERVED 0x4ff0U

/* Offsets count from the register `base`. */
struct arm_frame {
	unsigned base;
	int32_t size;   /* up to the caller's stack pointer */
	uint32_t saved; /* a bit for each register that has a slot */
	int32_t slots[ARM_REGISTER_COUNT];
};

/* An instruction that runs while the frame is not whole. */
struct partial_frame {
	uint64_t offset; /* in its function */
	unsigned size;
	struct arm_frame frame;
};
typedef VECTOR(struct partial_frame) partial_frames;

/*
 * exidx_program.c. Runs the unwinding instructions in `word`, the second of an index entry, or else those in `extab`,
 * the entry of `.ARM.extab` that it points to. False if they refuse to unwind, or say what a frame cannot hold.
 */
bool run_exidx_program(uint32_t word, struct cursor extab, struct arm_frame *frame);

/*
 * arm_prologue.c. Follows a function from its start until it has built the frame `whole`, as ARM or else as Thumb
 * code. The list is in order, has the epilogues too, and is empty unless the code does build that frame.
 */
void find_partial_frames(struct cursor code, const struct arm_frame *whole, partial_frames *found);
/*
 * For a function that no table describes: lists the instructions before its first calls, and returns whether those
 * calls agree on a frame, which is then taken for the whole rest.
 */
bool infer_frame(struct cursor code, bool is_thumb, struct arm_frame *whole, partial_frames *found);
