#include "query/vmcore/logged_crash.h"

#include "query/log/log_crashes.h"
#include "query/vmcore/log.h"
#include "query/vmcore/vmcoreinfo.h"

/* Enough for a crash's report, and for all CPUs' traces after it. */
#define LAST_RECORDS 8192
/* Most reports need far fewer, which are tried first. */
#define FEW_RECORDS 128
#define MORE_RECORDS 1024
/* No report pauses for this many seconds. */
#define SILENCE 30

static bool keep_latest(void *context, struct crash *crash)
{
	struct crash *latest = context;

	crash_deinit(latest);
	*latest = *crash;
	*crash = (struct crash){ 0 };
	return true;
}

static bool parse_log(struct vmcore *vmcore, text *log, struct crash *logged)
{
	auto_input struct input input = input_of_text(log);

	input.dump_space = vmcore->dump.space;
	return read_log_crashes(vmcore->resolver, &input, keep_latest, logged, &(struct log_losses){ 0 });
}

/* kdump adds the time as it starts, which after an oops is before any panic. */
static bool has_crashed(const struct vmcore *vmcore, text *log)
{
	uint64_t cpu;

	return vmcoreinfo_value(vmcore->file.vmcoreinfo, "CRASHTIME").length ||
	       strstr(text_string(log), "] Kernel panic - not syncing") ||
	       (kernel_variable(&vmcore->kernel, "panic_cpu", 4, &cpu) && cpu != UINT32_MAX);
}

/* The last line that cannot be in the middle of a report: it ends the boot, or follows a silence. Else NULL. */
static const char *find_last_break(const char *log)
{
	const char *boot_end = strstr(log, "] Run /");
	const char *found = NULL;
	uint64_t latest = 0;

	for (const char *line = log, *next; *line; line = next) {
		uint64_t second = *line == '[' ? strtoull(line + 1, NULL, 10) : latest;

		next = strchr(line, '\n') + 1;
		if ((line > log && second > latest + SILENCE) || (boot_end && boot_end > line && boot_end < next))
			found = line;
		latest = max_u64(latest, second);
	}
	return found;
}

static bool find_in_last_lines(struct vmcore *vmcore, size_t count, struct crash *logged)
{
	const struct dump_file *file = &vmcore->file;
	auto_text text log = { 0 };
	auto_text text lines = { 0 };
	const char *start = read_kernel_log(&file->memory, file->vmcoreinfo, count, &log)
				    ? find_last_break(text_string(&log))
				    : NULL;

	put(&lines, or_empty(start));
	return start && has_crashed(vmcore, &lines) && parse_log(vmcore, &lines, logged) && logged->title;
}

bool read_logged_crash(struct vmcore *vmcore, struct crash *logged)
{
	if (find_in_last_lines(vmcore, FEW_RECORDS, logged) || find_in_last_lines(vmcore, MORE_RECORDS, logged))
		return true;

	const struct dump_file *file = &vmcore->file;
	auto_text text log = { 0 };
	auto_free char *damage = read_kernel_log(&file->memory, file->vmcoreinfo, LAST_RECORDS, &log)
					 ? NULL
					 : must_copy(error_message());

	if (log.count && has_crashed(vmcore, &log) && !parse_log(vmcore, &log, logged))
		return false;
	return !damage || fail("%s", damage);
}

static size_t count_reliable(const struct stack *stack)
{
	size_t count = 0;

	vector_each (frame, &stack->locations)
		count += !frame->is_unreliable;
	return count;
}

static void take_trace(struct stack *stack, struct stack *trace)
{
	auto_free char *reason = stack->note;

	location_list_free(&stack->locations);
	stack->locations = trace->locations;
	trace->locations = (location_list){ 0 };
	stack->is_complete = false;
	stack->note =
		must_format("these frames are from the log, because %s", reason ?: "the dump gives no better ones");
}

void complete_from_log(struct crash *crash, struct crash *logged, bool is_indexed)
{
	struct stack *stack = crash->stacks.items;
	struct stack *trace = logged->stacks.items;

	/* The log may have only the trace of the watchdog that reported, or of an earlier trouble. */
	if (!logged->stacks.count || !trace->is_crashed || (stack->has_id && trace->has_id && stack->id != trace->id))
		return;
	if (!stack->has_id) {
		stack->id = trace->id;
		stack->has_id = trace->has_id;
	}
	if (!stack->name && trace->name)
		stack->name = must_copy(trace->name);

	/* Frame records lead far without an index too, but only the log has names and knows where the crash began. */
	bool is_unwound = is_indexed && (stack->is_complete || count_reliable(stack) > 1);

	if (is_unwound || count_reliable(trace) <= 1)
		return;
	take_trace(stack, trace);
	if (!crash->registers.count) {
		vector_each (value, &logged->registers)
			vector_push(&crash->registers, *value);
		crash->code = logged->code;
	}
}
