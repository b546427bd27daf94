/*
 * `.ARM.exidx` is right only where a function may call another. A fault can come earlier: a stack overflows in a
 * prologue, and compilers move loads and whole fast paths ahead of it.
 */
#include "build-db/unwind/arm_effects.h"

#define MAX_EARLY_INSTRUCTIONS 256
#define MAX_EPILOGUE_LENGTH 32
#define MAX_STEP (1U << 20)
#define ARM_FRAME_POINTER 11
#define THUMB_FRAME_POINTER 7

static void grow_frame(struct arm_frame *frame, const struct effect *effect)
{
	int32_t growth =
		(int32_t)min_u64(effect->growth ?: 4U * (unsigned)__builtin_popcount(effect->pushed), MAX_STEP);
	int32_t slot = 0;

	frame->size += growth;
	array_each (old, frame->slots)
		*old += growth;
	for (uint32_t left = effect->pushed; left; left &= left - 1, slot += 4)
		if (!(frame->saved >> __builtin_ctz(left) & 1))
			frame->slots[__builtin_ctz(left)] = slot;
	frame->saved |= effect->pushed & ARM_PRESERVED;
}

/* Makes a frame's offsets count from a register that points `distance` above the stack pointer. */
static void rebase(struct arm_frame *frame, unsigned base, int32_t distance)
{
	frame->base = base;
	frame->size -= distance;
	array_each (slot, frame->slots)
		*slot -= distance;
}

static bool is_same_frame(const struct arm_frame *a, const struct arm_frame *b)
{
	for (uint32_t left = a->saved & ARM_PRESERVED; left; left &= left - 1)
		if (a->slots[__builtin_ctz(left)] != b->slots[__builtin_ctz(left)])
			return false;
	return a->base == b->base && a->size == b->size && !((a->saved ^ b->saved) & ARM_PRESERVED);
}

static void reach(partial_frames *found, uint64_t offset, const struct arm_frame *frame)
{
	vector_each (known, found)
		if (known->offset == offset)
			return;
	if (found->count < MAX_EARLY_INSTRUCTIONS)
		vector_push(found, (struct partial_frame){ offset, 0, *frame });
}

struct prologue {
	/* A path ends where it sets this register, reaches this size, or makes a call. */
	unsigned frame_pointer; /* ARM_SP if there is none */
	int32_t size;
	/* The frame at the first such end. */
	struct arm_frame built;
	bool is_built, has_conflict;
};

static void end_path(struct prologue *prologue, const struct arm_frame *frame)
{
	if (!prologue->is_built)
		prologue->built = *frame;
	prologue->is_built = true;
	prologue->has_conflict |= !is_same_frame(frame, &prologue->built);
}

/* Takes every path at once. An instruction keeps a size of 0 if it turns out to have the whole frame. */
static void follow(struct cursor code, decoder *decode, struct prologue *prologue, partial_frames *found)
{
	uint64_t conditional_start = 0;
	uint64_t conditional_end = 0;

	/* Instructions are little-endian in a big-endian program too. */
	code.is_big_endian = false;
	found->count = 0;
	reach(found, 0, &(struct arm_frame){ ARM_SP });
	for (size_t i = 0; i < found->count; i++) {
		struct partial_frame at = found->items[i];
		struct effect effect = decode(cursor_at(code, at.offset));
		uint64_t next = at.offset + effect.size;

		found->items[i].size = effect.is_call ? 0 : effect.size;
		effect.is_conditional |= conditional_start <= at.offset && at.offset < conditional_end;
		if (effect.conditional)
			conditional_start = conditional_end = next;
		while (effect.conditional--)
			conditional_end += decode(cursor_at(code, conditional_end)).size;
		grow_frame(&at.frame, &effect);
		if (effect.copies_sp >> prologue->frame_pointer & 1)
			rebase(&at.frame, prologue->frame_pointer, effect.distance);
		if (effect.is_call || at.frame.base != ARM_SP || at.frame.size >= prologue->size) {
			end_path(prologue, &at.frame);
			continue;
		}
		if (effect.is_branch)
			reach(found, at.offset + (uint64_t)effect.distance, &at.frame);
		if (effect.size && (effect.is_conditional || !(effect.is_branch || effect.leaves)))
			reach(found, next, &at.frame);
	}
	vector_sort_by_key(found);
}

static void shrink_frame(struct arm_frame *frame, uint32_t release)
{
	rebase(frame, ARM_SP, (int32_t)min_u64(release, MAX_STEP));
	for (unsigned number = 0; number < ARM_REGISTER_COUNT; number++)
		if (frame->slots[number] < 0)
			frame->saved &= ~(1U << number);
}

/* Adds the instructions from `offset` up to a return or a jump, if they take the whole frame down. */
static uint64_t add_epilogue(struct cursor code, decoder *decode, uint64_t offset, struct arm_frame frame,
			     partial_frames *found)
{
	size_t count = found->count;

	for (uint64_t next = offset; found->count - count < MAX_EPILOGUE_LENGTH;) {
		struct effect effect = decode(cursor_at(code, next));
		bool ends = effect.pops_pc || (!effect.release && (effect.leaves || effect.is_branch));

		vector_push(found, (struct partial_frame){ next, effect.size, frame });
		shrink_frame(&frame, effect.release);
		next += effect.size;
		if (ends && !frame.size)
			return next;
		if (ends || effect.is_call || frame.size < 0)
			break;
	}
	found->count = count;
	return offset;
}

/* A thread may be stopped in one, and a load for a tail call may fault there. */
static void add_epilogues(struct cursor code, decoder *decode, const struct arm_frame *whole, partial_frames *found)
{
	unsigned conditional = 0;
	struct effect effect;

	code.is_big_endian = false;
	for (uint64_t offset = 0; whole->base == ARM_SP && (effect = decode(cursor_at(code, offset))).size;) {
		bool may_start = effect.release && !effect.is_conditional && !conditional;

		conditional = effect.conditional ?: conditional - !!conditional;
		offset = max_u64(offset + effect.size,
				 may_start ? add_epilogue(code, decode, offset, *whole, found) : 0);
	}
	vector_sort_by_key(found);
}

void find_partial_frames(struct cursor code, const struct arm_frame *whole, partial_frames *found)
{
	static decoder *const decoders[] = { decode_arm, decode_thumb };

	/* A stripped file does not say which it is. */
	array_each (decode, decoders) {
		struct prologue prologue = { whole->base, whole->base == ARM_SP ? whole->size : INT32_MAX };

		follow(code, *decode, &prologue, found);
		if (prologue.size && prologue.is_built && is_same_frame(&prologue.built, whole)) {
			add_epilogues(code, *decode, whole, found);
			return;
		}
	}
	found->count = 0;
}

static bool computes_stack_pointer(struct cursor code, decoder *decode)
{
	code.is_big_endian = false;
	for (struct effect effect; (effect = decode(code)).size; cursor_bytes(&code, effect.size))
		if (effect.computes_sp)
			return true;
	return false;
}

bool infer_frame(struct cursor code, bool is_thumb, struct arm_frame *whole, partial_frames *found)
{
	decoder *decode = is_thumb ? decode_thumb : decode_arm;
	struct prologue prologue = { ARM_SP, INT32_MAX };

	if (computes_stack_pointer(code, decode))
		prologue.frame_pointer = is_thumb ? THUMB_FRAME_POINTER : ARM_FRAME_POINTER;
	follow(code, decode, &prologue, found);
	*whole = prologue.built;
	if (!prologue.is_built || prologue.has_conflict || whole->base != prologue.frame_pointer ||
	    !(whole->saved >> ARM_LR & 1))
		return false;
	add_epilogues(code, decode, whole, found);
	return true;
}
