#include "query/crash/resolution.h"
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
	return is_linked_frame(frame) && !frame->has_size && !frame->module;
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

static bool add_offset(struct targets *targets, struct scope *scope, const struct kernel_fit *fit,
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
		/* On arm64, crash prints the address of the call itself. */
		if (estimate.count == 1 && frame->role == ROLE_RETURN && equal(fit->kernel->entry.arch, "aarch64") &&
		    check_call_site(index, estimate.key + ARM64_INSTRUCTION_SIZE) != VERDICT_CONTRADICTS)
			frame->role = ROLE_PC;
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

static bool find_modules(struct resolver *resolver, struct scope *scope, frame_list *frames)
{
	auto_targets target_list programs = { 0 };
	size_t kept = 0;

	vector_each (frame, frames) {
		bool is_in_vmlinux = false;

		if (scope->chosen.count &&
		    !has_symbol(&resolver->targets, *scope->chosen.items, (*frame)->name, &is_in_vmlinux))
			return false;
		if (may_lack_module(*frame) && !is_in_vmlinux)
			frames->items[kept++] = *frame;
	}
	frames->count = kept;
	if (!kept)
		return true;
	vector_each (frame, frames)
		resolution_begin(*frame)->is_return = (*frame)->role != ROLE_PC && (*frame)->offset;

	const target_list *members = scope->chosen.count ? scope_all(scope) : &programs;

	if (!members || !answer_strays(&resolver->targets, members, frames) ||
	    !list_searchable_programs(resolver, &programs) || !answer_strays(&resolver->targets, &programs, frames))
		return false;
	vector_each (frame, frames)
		settle_stray(*frame);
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
	vector_each (frame, frames)
		if (best.kernel && lacks_offset(*frame) && !add_offset(targets, &scope, &best, *frame))
			return false;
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
