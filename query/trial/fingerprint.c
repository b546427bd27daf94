#include "query/trial/fingerprint.h"

#include "query/trial/named_frames.h"

struct score {
	uint64_t fits, own_misfits, module_misfits, non_calls;
};

static bool score_frame(struct resolver *resolver, struct scope *scope, const struct location *frame,
			struct score *score)
{
	auto_answers struct answers answers = { 0 };
	auto_targets target_list builds = { 0 };
	bool has_fit = false;
	bool has_misfit = false;
	enum verdict call;

	if (!find_frame_builds(resolver, scope, frame, &builds))
		return false;
	vector_each (build, &builds) {
		/* A module that a build ID or -e names fits beside any kernel. */
		if (frame->module && !equal((*build)->entry.release, (*scope->chosen.items)->entry.release))
			continue;
		if (!try_frame(&resolver->targets, *build, frame, &answers) ||
		    !check_frame_call(frame, &answers, &call))
			return false;
		score->non_calls += call == VERDICT_CONTRADICTS && !frame->has_size;
		has_misfit |= is_misfit(&answers);
		has_fit |= answers.list.count && !is_misfit(&answers);
	}
	score->fits += has_fit;
	*(frame->module ? &score->module_misfits : &score->own_misfits) += has_misfit && !has_fit;
	return true;
}

/* Gives up once vmlinux has more misfits than `tolerance`. */
static bool score_kernel(struct resolver *resolver, struct target *kernel, const log_lines *lines, uint64_t tolerance,
			 struct score *score)
{
	CLEANUP(scope_deinit) struct scope scope;

	if (!scope_init_kernels(&scope, &resolver->targets, &(target_list){ &kernel, 1, 1 }, NULL))
		return false;
	*score = (struct score){ 0 };
	vector_each (line, lines)
		vector_each (frame, &line->locations) {
			if (is_kernel_witness(frame) && !score_frame(resolver, &scope, frame, score))
				return false;
			if (score->own_misfits > tolerance)
				return true;
		}
	return true;
}

/* Negative if `a` is the better. */
static int compare_scores(const struct score *a, const struct score *b)
{
	ORDER_BY(a->own_misfits, b->own_misfits);
	ORDER_BY(a->module_misfits, b->module_misfits);
	ORDER_BY(a->non_calls, b->non_calls);
	return 0;
}

static bool keep_best(struct resolver *resolver, const log_lines *lines, struct score best, uint64_t least_fits,
		      target_list *kernels)
{
	size_t kept = 0;

	vector_each (kernel, kernels) {
		struct score score;

		if (!score_kernel(resolver, *kernel, lines, best.own_misfits, &score))
			return false;
		if (score.fits < least_fits || compare_scores(&score, &best) > 0)
			continue;
		if (compare_scores(&score, &best) < 0)
			kept = 0;
		best = score;
		kernels->items[kept++] = *kernel;
	}
	kernels->count = kept;
	prefer_full_kernels(kernels);
	return true;
}

bool keep_best_fitting(struct resolver *resolver, const log_lines *lines, target_list *kernels)
{
	return kernels->count < 2 ||
	       keep_best(resolver, lines, (struct score){ 0, UINT64_MAX, UINT64_MAX, UINT64_MAX }, 0, kernels);
}

bool keep_proven(struct resolver *resolver, const log_lines *lines, target_list *kernels)
{
	return keep_best(resolver, lines, (struct score){ 0, 0, UINT64_MAX, UINT64_MAX }, 1, kernels);
}
