#include "query/report/report.h"

#include "query/report/sign.h"

/* A crafted dump could name a new object in each of a million frames. */
#define MAX_LISTED_BUILDS 1024

static const char *stated_object(const struct location *location)
{
	if (location->module)
		return base_name(location->module);
	return location->kind == KERNEL_SYMBOL ? "vmlinux" : NULL;
}

/* A file's name may differ from its build's, as `libz.so.1.2.13` does from `libz.so.1`. */
static const struct target *build_of_other_frames(const struct report *report, const struct location *location)
{
	const char *name = stated_object(location);

	vector_each (build, &report->builds)
		if (build->target && (location->build_id ? has_build_id(build->target, location->build_id)
							 : name && equal(or_empty(build->name), name)))
			return build->target;
	return NULL;
}

const char *object_name(const struct report *report, const struct location *location)
{
	const struct answer *answer = first_fitting(location);
	const struct target *build = answer ? answer->target : build_of_other_frames(report, location);

	return build ? build->entry.name : stated_object(location);
}

bool is_same_build(const struct seen_build *a, const struct seen_build *b)
{
	if (a->target || b->target)
		return a->target && b->target && equal(a->target->entry.id, b->target->entry.id);
	return equal(or_empty(a->name), or_empty(b->name)) && equal(or_empty(a->build_id), or_empty(b->build_id)) &&
	       equal(or_empty(a->release), or_empty(b->release));
}

static void add_build(struct report *report, struct seen_build build)
{
	vector_each (known, &report->builds)
		if (is_same_build(known, &build)) {
			known->evidence |= build.evidence;
			known->has_other_build |= build.has_other_build;
			return;
		}
	if (report->builds.count < MAX_LISTED_BUILDS)
		vector_push(&report->builds, build);
}

static void add_fitting_builds(struct report *report, const struct stack *stack, const struct location *location)
{
	if (first_fitting(location))
		vector_each (answer, &location->resolution->answers.list)
			add_build(report, (struct seen_build){ .target = answer->target,
							       .name = stated_object(location),
							       .frame = location,
							       .evidence = answer->evidence,
							       .is_in_crashed_stack = stack->is_crashed });
}

static void add_missing_build(struct report *report, const struct stack *stack, const struct location *location)
{
	const struct resolution *resolution = location->resolution;

	if (!first_fitting(location) && stated_object(location) && !location->has_source && !location->is_unreliable &&
	    !resolution->error && !build_of_other_frames(report, location))
		add_build(report, (struct seen_build){ .name = stated_object(location),
						       .build_id = location->build_id,
						       .release = resolution->missing_release,
						       .frame = location,
						       .is_in_crashed_stack = stack->is_crashed,
						       .has_other_build = resolution->answers.list.count });
}

static uint64_t find_fault_address(const struct crash *crash)
{
	const struct location *top = crash->stacks.count ? crash->stacks.items->locations.items : NULL;
	const struct answer *answer = top && was_stopped(top) ? first_fitting(top) : NULL;

	if (crash->code.address || !answer)
		return crash->code.address;
	return answer->location.flags & SYMQ_NO_ADDRESS ? answer->location.section_offset : answer->location.address;
}

void report_init(struct report *report, const char *file, const struct crash *crash, const struct dump *dump)
{
	*report = (struct report){ .file = file,
				   .crash = crash,
				   .scene = scene_of(crash, dump ? dump->memory : NULL, dump ? dump->space : NULL),
				   .fault_address = find_fault_address(crash) };
	vector_each (stack, &crash->stacks) {
		vector_each (location, &stack->locations)
			add_fitting_builds(report, stack, location);
		vector_each (location, &stack->locations)
			add_missing_build(report, stack, location);
	}
	sign_report(report);
}

void report_deinit(struct report *report)
{
	cause_deinit(&report->cause);
	text_free(&report->signature.words);
	vector_free(&report->builds);
}
