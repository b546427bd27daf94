/* crash gives a frame's function and its runtime address. The address's low bits give the offset. */
#include "query/crash/resolution.h"
#include "query/infer/infer.h"
#include "query/lib/lookup.h"
#include "query/lib/witness.h"
#include "query/trial/frame_code.h"
#include "query/trial/named_frames.h"

#define ARM64_INSTRUCTION_SIZE 4

/* A frame's offset, as one build would have it. */
struct offset_estimate {
	uint64_t offset, key, slide;
	unsigned count; /* of the places that fit */
	bool has_name;
};

/* crash prints `f at ADDRESS`. */
static bool lacks_offset(const struct location *frame)
{
	return frame->kind == KERNEL_ADDRESS && frame->name;
}

/* Of the places in the function that have the address's low bits, a known slide picks one, or else a call does. */
static bool estimate_offset(const struct symq_index *index, const struct location *frame, const uint64_t *slide,
			    struct offset_estimate *estimate)
{
	struct name_search search;
	struct symbol_info symbol;
	struct section_info section;
	enum symq_status status = name_search_begin(index, frame->name, &search) ? SYMQ_FOUND : SYMQ_ERROR;

	*estimate = (struct offset_estimate){ 0 };
	while (status == SYMQ_FOUND && (status = name_search_next(index, &search, &symbol)) == SYMQ_FOUND) {
		if (!index_section(index, symbol.section, &section))
			return false;

		uint64_t start =
			symbol.key - section.key + (index_is_linked(index) ? section.address : section.load_offset);
		uint64_t size = max_u64(symbol.size, symbol.kernel_size);
		uint64_t offset = (frame->address - start) % SMALLEST_PAGE;

		/* An offset that does not fit is kept, for the frame to be a mismatch. */
		estimate->offset = estimate->count ? estimate->offset : offset;
		estimate->has_name = true;
		for (bool is_large = size > SMALLEST_PAGE; offset <= min_u64(size, section.size);
		     offset += SMALLEST_PAGE)
			if (slide ? frame->address - offset - start == *slide
				  : !is_large || check_call_site(index, symbol.key + offset) != VERDICT_CONTRADICTS)
				*estimate = (struct offset_estimate){ offset, symbol.key + offset,
								      frame->address - offset - start,
								      estimate->count + 1, true };
	}
	return status != SYMQ_ERROR;
}

struct kernel_fit {
	struct target *kernel;
	uint64_t count, slide;
	int64_t margin; /* of the votes for the slide over those against */
};

static bool fit_kernel(struct targets *targets, struct target *kernel, const frame_list *frames, struct kernel_fit *fit)
{
	const struct symq_index *index = target_index(targets, kernel);
	struct offset_estimate estimate;

	*fit = (struct kernel_fit){ kernel };
	if (!index)
		return false;
	vector_each (frame, frames) {
		if ((*frame)->module)
			continue;
		if (!estimate_offset(index, *frame, NULL, &estimate))
			return false;
		fit->count += estimate.has_name && (estimate.count || !lacks_offset(*frame));
		if (estimate.count != 1 || !lacks_offset(*frame))
			continue;
		/* Boyer and Moore's vote for a majority. */
		fit->slide = fit->margin ? fit->slide : estimate.slide;
		fit->margin += estimate.slide == fit->slide ? 1 : -1;
	}
	return true;
}

static bool list_kernels(const struct boot *boot, target_list *kernels)
{
	struct resolver *resolver = boot->resolver;
	const char *release = boot->identity.release;

	vector_each (target, boot->verdict == BUILD_CHOSEN ? &boot->scope.chosen : &resolver_scope(resolver)->chosen)
		if ((*target)->entry.kind == KIND_KERNEL)
			vector_push(kernels, *target);
	return kernels->count || !resolver->targets.database ||
	       targets_search(&resolver->targets, *release ? KERNELS_OF_RELEASE : ALL_KERNELS,
			      (struct catalog_key){ .text = release }, kernels);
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

static bool add_offset(struct targets *targets, struct scope *scope, const struct kernel_fit *fit, bool was_interrupted,
		       struct location *frame)
{
	const target_list *builds = frame->module ? scope_module(scope, frame->module) : &scope->chosen;
	struct offset_estimate estimate = { 0 };

	if (!builds)
		return false;
	/* Without its module, any offset gives the same answer. */
	if (builds->count) {
		const struct symq_index *index = target_index(targets, *builds->items);

		if (!index ||
		    !estimate_offset(index, frame, fit->margin && !frame->module ? &fit->slide : NULL, &estimate))
			return false;
		if (estimate.count == 1 && (frame->role == ROLE_RETURN || was_interrupted) &&
		    equal(fit->kernel->entry.arch, "aarch64"))
			correct_arm64_frame(index, was_interrupted, frame, &estimate);
	}
	if (estimate.count <= 1) {
		frame->kind = KERNEL_SYMBOL;
		frame->offset = estimate.offset;
	}
	return true;
}

static bool infer(const struct boot *boot, frame_list *frames)
{
	struct targets *targets = &boot->resolver->targets;
	auto_targets target_list kernels = { 0 };
	CLEANUP(scope_deinit) struct scope scope = { 0 };
	struct kernel_fit best = { 0 };

	if (!list_kernels(boot, &kernels))
		return false;
	/* The boot will say which kernel is missing. */
	if (!kernels.count && *boot->identity.release)
		return true;
	vector_each (kernel, &kernels) {
		struct kernel_fit fit;

		if (!fit_kernel(targets, *kernel, frames, &fit))
			return false;
		best = !best.kernel || fit.count > best.count ? fit : best;
	}
	if (best.kernel && !scope_init_kernels(&scope, targets, &(target_list){ &best.kernel, 1, 1 }, NULL))
		return false;
	vector_each (frame, frames) {
		bool was_interrupted = frame > frames->items && is_same_stack(frame[-1], *frame) &&
				       has_kernel_role(frame[-1]->name, INTERRUPTS_CALLER);

		if (best.kernel && lacks_offset(*frame) && !add_offset(targets, &scope, &best, was_interrupted, *frame))
			return false;
	}
	return find_owners(boot->resolver, &scope, frames);
}

void infer_kernel_places(const struct boot *boot, const log_lines *lines)
{
	frame_list frames = { 0 };

	vector_each (line, lines)
		vector_each (frame, &line->locations)
			if (!frame->has_size && (lacks_offset(frame) || may_lack_module(frame)))
				vector_push(&frames, frame);
	if (frames.count && !infer(boot, &frames))
		vector_each (frame, &frames)
			resolution_fail(resolution_begin(*frame));
	vector_free(&frames);
}
