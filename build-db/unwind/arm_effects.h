/* Decodes as much of ARM and Thumb code as following prologues and epilogues needs. */
#pragma once

#include "build-db/unwind/arm_frame.h"

/* What an instruction does that bears on the frame or the flow. */
struct effect {
	unsigned size;
	uint32_t pushed;      /* registers, stored at the new stack pointer */
	uint32_t growth;      /* of the frame in bytes, if it is not just those registers */
	uint32_t release;     /* bytes that it takes off the frame */
	uint32_t copies_sp;   /* a bit for the register that gets an address in the frame */
	unsigned conditional; /* how many instructions after it are, as by Thumb's `it` */
	int32_t distance;     /* of a branch from the instruction, or of that address from the stack pointer */
	bool is_branch, is_conditional;
	bool is_call, pops_pc;
	bool computes_sp; /* from a register, as for alloca() */
	bool leaves;      /* it returns, jumps to where we cannot follow, or changes the stack pointer in another way */
};

/* The size is 0 where the code ends. */
typedef struct effect decoder(struct cursor code);
decoder decode_arm, decode_thumb;
