/* crash gives a frame's function and its runtime address. The address's low bits give the offset. */
#include "query/crash/resolution.h"
#include "query/infer/infer.h"
#include "query/trial/named_frames.h"

#define ARM64_INSTRUCTION_SIZE 4

struct slide_vote {
	uint64_t slide;
	int64_t margin; /* of the votes for it over those against */
};

/* Boyer and Moore's vote for a majority. */
static bool vote_for_slide(const struct symq_index *index, const frame_list *frames, struct slide_vote *vote)
{
	struct offset_estimate estimate;

	vector_each (frame, frames) {
		if ((*frame)->module || !lacks_offset(*frame))
			continue;
		if (!estimate_offset(index, *frame, NULL, &estimate))
			return false;
		if (estimate.count != 1)
			continue;
		vote->slide = vote->margin ? vote->slide : estimate.slide;
		vote->margin += estimate.slide == vote->slide ? 1 : -1;
	}
	return true;
}

/* On arm64, crash prints every frame one instruction early: at its call, or before an interrupted place. */
static void correct_arm64_frame(const struct symq_index *index, bool was_interrupted, struct location *frame,
				struct offset_estimate *estimate)
{
	if (was_interrupted) {
		frame->address += ARM64_INSTRUCTION_SIZE;
		estimate->offset += ARM64_INSTRUCTION_SIZE;
	}
	if (was_interrupted || check_call_site(index, estimate->key + ARM64_INSTRUCTION_SIZE) != VERDICT_CONTRADICTS)
		frame->role = ROLE_PC;
}

static bool add_offset(struct boot *boot, struct slide_vote vote, bool was_interrupted, struct location *frame)
{
	const struct image *image = image_of_frame(boot, frame);
	struct offset_estimate estimate = { 0 };

	if (!image)
		return false;
	/* If the frame's module is not indexed, an offset of 0 will do: the answer only says so. */
	if (image->candidates.count) {
		const struct symq_index *index = target_index(&boot->resolver->targets, image->candidates.items->build);

		if (!index ||
		    !estimate_offset(index, frame, vote.margin && !frame->module ? &vote.slide : NULL, &estimate))
			return false;
		if (estimate.count == 1 && (frame->role == ROLE_RETURN || was_interrupted) &&
		    equal(boot_kernel(boot)->entry.arch, "aarch64"))
			correct_arm64_frame(index, was_interrupted, frame, &estimate);
	}
	if (estimate.count <= 1) {
		frame->kind = KERNEL_SYMBOL;
		frame->offset = estimate.offset;
	}
	return true;
}

static bool infer(struct boot *boot, const frame_list *frames)
{
	struct target *kernel = boot_kernel(boot);
	struct slide_vote vote = { 0 };

	/* Without the kernel that the log names, nothing is inferred. choose_kernel() reports it as missing. */
	if (!kernel && *boot->identity.release)
		return true;
	if (kernel &&
	    (!target_index(&boot->resolver->targets, kernel) || !vote_for_slide(kernel->index, frames, &vote)))
		return false;
	vector_each (frame, frames) {
		bool was_interrupted = frame > frames->items && is_same_stack(frame[-1], *frame) &&
				       has_kernel_role(frame[-1]->name, INTERRUPTS_CALLER);

		if (kernel && lacks_offset(*frame) && !add_offset(boot, vote, was_interrupted, *frame))
			return false;
	}
	return find_owners(boot->resolver, kernel, frames);
}

void infer_kernel_places(struct boot *boot, const log_lines *lines)
{
	auto_vector frame_list frames = { 0 };

	vector_each (line, lines)
		vector_each (frame, &line->locations)
			if (is_incomplete(frame))
				vector_push(&frames, frame);
	if (frames.count && (!choose_kernel_for_inference(boot, lines) || !infer(boot, &frames)))
		vector_each (frame, &frames)
			resolution_fail(resolution_begin(*frame));
}
