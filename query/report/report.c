#include "query/report/report.h"

#include "query/report/sign.h"

/* A crafted dump could name a new object in each of a million frames. */
#define MAX_LISTED_BUILDS 1024

const char *stated_object(const struct location *location)
{
	if (location->module)
		return base_name(location->module);
	return location->kind == KERNEL_SYMBOL ? "vmlinux" : NULL;
}

bool is_same_build(const struct seen_build *a, const struct seen_build *b)
{
	if (a->target || b->target)
		return a->target == b->target;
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

static void add_builds(struct report *report, const struct stack *stack, const struct location *location)
{
	const struct answers *answers = &location->resolution->answers;
	struct seen_build build = { .is_in_crashed_stack = stack->is_crashed };

	if (first_fitting(location)) {
		vector_each (answer, &answers->list) {
			build.target = answer->target;
			build.evidence = answer->evidence;
			add_build(report, build);
		}
	} else if (stated_object(location) && !location->has_source && !location->is_unreliable &&
		   !location->resolution->error) {
		build.name = stated_object(location);
		build.build_id = location->build_id;
		build.release = location->resolution->missing_release;
		build.has_other_build = answers->list.count;
		add_build(report, build);
	}
}

static uint64_t find_fault_address(const struct crash *crash)
{
	const struct location *top = crash->stacks.count ? crash->stacks.items->locations.items : NULL;
	const struct answer *answer = top && was_stopped(top) ? first_fitting(top) : NULL;

	if (crash->code.address || !answer)
		return crash->code.address;
	return answer->location.flags & SYMQ_NO_ADDRESS ? answer->location.section_offset : answer->location.address;
}

void report_init(struct report *report, const char *file, const struct crash *crash)
{
	*report = (struct report){ .file = file, .crash = crash, .fault_address = find_fault_address(crash) };
	sign_report(report);
	vector_each (stack, &crash->stacks)
		vector_each (location, &stack->locations)
			add_builds(report, stack, location);
}

void report_deinit(struct report *report)
{
	text_free(&report->signature.words);
	vector_free(&report->builds);
}
