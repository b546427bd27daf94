#include "query/crash/resolution.h"
#include "query/decode/frame_code.h"
#include "query/decode/infer.h"
#include "query/decode/load_bias.h"
#include "query/decode/named_frames.h"
#include "query/lib/lookup.h"
#include "query/lib/witness.h"
#include "query/resolve/names.h"

#define ARM64_INSTRUCTION_SIZE 4

/* A frame's offset, as one build would have it. */
struct estimate {
	uint64_t offset, key, slide;
	unsigned count; /* of the places that fit */
	bool has_name;
};

/* crash prints `f at ADDRESS`. */
static bool lacks_offset(const struct location *frame)
{
	return frame->kind == KERNEL_ADDRESS && frame->name;
}

static bool may_lack_module(const struct location *frame)
{
	return is_kernel_witness(frame) && !frame->has_size && !frame->module;
}

/* Of the places in the function that have the address's low bits, a known slide picks one, or else a call does. */
static bool estimate_offset(const struct symq_index *index, const struct location *frame, const uint64_t *slide,
			    struct estimate *estimate)
{
	struct name_search search;
	struct symbol_info symbol;
	struct section_info section;
	enum symq_status status = name_search_begin(index, frame->name, &search) ? SYMQ_FOUND : SYMQ_ERROR;

	*estimate = (struct estimate){ 0 };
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
				*estimate =
					(struct estimate){ offset, symbol.key + offset, frame->address - offset - start,
							   estimate->count + 1, true };
	}
	return status != SYMQ_ERROR;
}

struct kernel_fit {
	struct target *kernel;
	uint64_t count, slide;
	int64_t lead; /* of the slide over all others */
};

static bool fit_kernel(struct targets *targets, struct target *kernel, const frame_list *frames, struct kernel_fit *fit)
{
	const struct symq_index *index = target_index(targets, kernel);
	struct estimate estimate;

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
		fit->slide = fit->lead ? fit->slide : estimate.slide;
		fit->lead += estimate.slide == fit->slide ? 1 : -1;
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

/* On arm64, crash subtracts one instruction from every frame. That leads to a call, or to before an interrupted place.
 */
static void correct_arm64_frame(const struct symq_index *index, bool was_interrupted, struct location *frame,
				struct estimate *estimate)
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
	struct estimate estimate = { 0 };

	if (!builds)
		return false;
	/* Without its module, any offset gives the same answer. */
	if (builds->count) {
		const struct symq_index *index = target_index(targets, *builds->items);

		if (!index ||
		    !estimate_offset(index, frame, fit->lead && !frame->module ? &fit->slide : NULL, &estimate))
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

static bool has_symbol(struct targets *targets, struct target *build, const char *name, bool *has)
{
	struct symbol_info symbol;
	enum symq_status status =
		target_index(targets, build) ? only_symbol_named(build->index, name, &symbol) : SYMQ_ERROR;

	*has = status != SYMQ_ABSENT;
	return status != SYMQ_ERROR;
}

/* A name that several modules have gets an answer from each. So does a program's, which bpftrace prints alike. */
static bool answer_strays(struct targets *targets, const target_list *builds, const frame_list *strays)
{
	vector_each (build, builds) {
		bool was_open = (*build)->index;
		bool is_used = false;

		vector_each (each, strays) {
			struct location *frame = *each;
			struct query query = { .name = frame->name,
					       .offset = frame->offset,
					       .is_return = frame->resolution->is_return };
			bool has;

			if (!has_symbol(targets, *build, frame->name, &has) ||
			    (has &&
			     !answer_name(targets, &(target_list){ build, 1, 1 }, &query, &frame->resolution->answers)))
				return false;
			is_used |= has;
		}
		if (!was_open && !is_used)
			target_release(targets, *build);
	}
	return true;
}

/* With one module that has its name, a frame is judged as that module's. */
static void settle_stray(struct location *frame)
{
	struct answers *answers = &frame->resolution->answers;

	drop_needless_mismatches(answers);
	answers->has_evidence = true;
	if (!answers->list.count) {
		answers_note(answers, "nothing that is indexed has this function, and the line names no module");
	} else if (answers->list.count == 1 && answers->list.items->target->entry.kind == KIND_MODULE) {
		frame->module = must_copy(answers->list.items->target->entry.name);
		resolution_destroy(frame->resolution);
		frame->resolution = NULL;
	}
}

/* Answers the frames from whichever of the kernel, its modules and the programs has their names. */
static bool search_everywhere(struct resolver *resolver, struct scope *scope, const frame_list *strays)
{
	auto_targets target_list programs = { 0 };

	if (!strays->count)
		return true;
	vector_each (frame, strays)
		resolution_begin(*frame)->is_return = (*frame)->role != ROLE_PC && (*frame)->offset;

	const target_list *members = scope->chosen.count ? scope_all(scope) : &programs;

	if (!members || !answer_strays(&resolver->targets, members, strays) ||
	    !list_searchable_programs(resolver, &programs) || !answer_strays(&resolver->targets, &programs, strays))
		return false;
	vector_each (frame, strays)
		settle_stray(*frame);
	return true;
}

static bool is_same_stack(const struct location *a, const struct location *b)
{
	return a->stack && a->stack == b->stack && a->crash == b->crash;
}

/* Whether the search has found the name in a program, or nowhere. */
static bool is_outside_kernel(const struct location *frame)
{
	const struct answers *answers = frame->resolution ? &frame->resolution->answers : NULL;

	return answers && (!answers->list.count || answers->list.items->target->entry.kind == KIND_BINARY);
}

/*
 * bpftrace prints a program's stack like the kernel's, and both have an `abort` or a `memcpy`. Lists the frames that
 * vmlinux has a name for, in stacks whose outermost frame and at least half of all lie outside the kernel.
 */
static void list_namesakes(const frame_list *frames, frame_list *namesakes)
{
	for (size_t first = 0, end; first < frames->count; first = end) {
		size_t outside = is_outside_kernel(frames->items[first]);

		for (end = first + 1; end < frames->count && is_same_stack(frames->items[first], frames->items[end]);
		     end++)
			outside += is_outside_kernel(frames->items[end]);
		if (2 * outside < end - first || !is_outside_kernel(frames->items[end - 1]))
			continue;
		for (size_t i = first; i < end; i++)
			if (may_lack_module(frames->items[i]) && !frames->items[i]->has_address)
				vector_push(namesakes, frames->items[i]);
	}
}

static bool list_strays(struct targets *targets, const struct scope *scope, const frame_list *frames,
			frame_list *strays)
{
	vector_each (frame, frames) {
		bool is_in_vmlinux = false;

		if (scope->chosen.count && !has_symbol(targets, *scope->chosen.items, (*frame)->name, &is_in_vmlinux))
			return false;
		if (may_lack_module(*frame) && !is_in_vmlinux)
			vector_push(strays, *frame);
	}
	return true;
}

static bool find_modules(struct resolver *resolver, struct scope *scope, const frame_list *frames)
{
	frame_list strays = { 0 };
	bool is_read =
		list_strays(&resolver->targets, scope, frames, &strays) && search_everywhere(resolver, scope, &strays);

	strays.count = 0;
	if (is_read)
		list_namesakes(frames, &strays);
	is_read = is_read && search_everywhere(resolver, scope, &strays);
	vector_free(&strays);
	return is_read;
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
				       is_interrupt_entry_name(frame[-1]->name);

		if (best.kernel && lacks_offset(*frame) && !add_offset(targets, &scope, &best, was_interrupted, *frame))
			return false;
	}
	return find_modules(boot->resolver, &scope, frames);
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
