/* One crash as one line of JSON. */
#include "query/output/demangle.h"
#include "query/output/evidence.h"
#include "query/output/json_list.h"
#include "query/output/location_json.h"
#include "query/output/versions.h"
#include "query/report/command_line.h"
#include "query/report/hangs.h"
#include "query/report/instruction.h"
#include "query/report/needs.h"
#include "query/report/tail_calls.h"
#include "query/report/variables.h"

void put_json_build(text *buffer, const struct seen_build *build)
{
	static const struct catalog_entry unknown;
	const struct catalog_entry *entry = build->target ? &build->target->entry : &unknown;

	put_json_field(buffer, "id", entry->id);
	put_json_field(buffer, "name", entry->name ?: build->name);
	put_json_field(buffer, "build_id", entry->flags & OBJECT_HAS_BUILD_ID ? entry->id : build->build_id);
	put_json_field(buffer, "arch", entry->arch);
	put_json_field(buffer, "release", entry->release ?: build->release);
	put_json_versions(buffer, build->target);
}

static void put_builds(text *buffer, const struct report *report)
{
	open_json_list(buffer, "builds");
	vector_each (build, &report->builds) {
		open_json_item(buffer);
		put_json_build(buffer, build);
		put_json_evidence(buffer, build->evidence, build->target);
		if (build->target && build->target->local_file)
			put_json_field(buffer, "local_file", build->target->local_file);
		if (why_no_variables(build->target))
			put_json_field(buffer, "note", why_no_variables(build->target));
		put_char(buffer, '}');
	}
	put_char(buffer, ']');
}

static void put_code(text *buffer, const struct report *report)
{
	char hex[2 * MAX_CODE_BYTES + 1];
	struct listing listing;

	list_faulting_code(report->crash, report->fault_address, &listing);
	if (!listing.count && !listing.note)
		return;
	put_json_key(buffer, "code");
	put_char(buffer, '{');
	open_json_list(buffer, "instructions");
	for (const struct instruction *each = listing.instructions; each < listing.instructions + listing.count;
	     each++) {
		auto_free char *operand = name_operand(&report->cause, each->distance);

		bytes_to_hex(each->bytes, each->size, hex);
		open_json_item(buffer);
		put_json_field(buffer, "bytes", hex);
		put_json_field(buffer, "assembly", each->assembly);
		put_json_field(buffer, "operand", operand);
		put_json_bool(buffer, "faulted", !each->distance);
		put_char(buffer, '}');
	}
	put(buffer, "],\"registers\":{");
	for (size_t i = 0; i < listing.register_count; i++) {
		put(buffer, i ? "," : "");
		put_json_string(buffer, listing.registers[i]->name);
		put(buffer, ":\"");
		put_hex(buffer, listing.registers[i]->value);
		put_char(buffer, '"');
	}
	put_char(buffer, '}');
	if (listing.note)
		put_json_field(buffer, "note", listing.note);
	put_char(buffer, '}');
}

static bool put_tail_calls(struct output *output, const struct report *report, const struct stack *stack,
			   const struct location *location)
{
	text *buffer = &output->buffer;
	struct tail_calls tail_calls;
	struct frames frames;
	bool is_intact = restore_tail_calls(report, stack, location, &tail_calls);

	open_json_list(buffer, "tail_calls");
	for (const struct answer *call = tail_calls.answers; call < tail_calls.answers + tail_calls.count; call++) {
		is_intact &= read_frames(call, &frames);
		for (const struct symq_frame *frame = frames.list; frame < frames.list + frames.count; frame++) {
			open_json_item(buffer);
			put_json_field(buffer, "function", frame->function);
			if (output->demangle && frame->function && demangle(frame->function))
				put_json_field(buffer, "demangled", demangle(frame->function));
			put_json_field(buffer, "file", frame->file);
			put_json_number(buffer, "line", frame->line);
			put_json_number(buffer, "column", frame->column);
			put_json_bool(buffer, "inlined", frame->inlined);
			put_json_field(buffer, "object", call->target->entry.name);
			put_char(buffer, '}');
		}
	}
	put_char(buffer, ']');
	return is_intact;
}

static bool put_stack(struct output *output, const struct report *report, const struct stack *stack)
{
	CLEANUP(variable_printer_deinit)
	struct variable_printer variables = { output, &report->scene, .is_intact = true };
	text *buffer = &output->buffer;
	bool is_intact = true;

	output->add_to_frame = put_json_variables;
	output->frame_context = &variables;
	open_json_item(buffer);
	put_json_number_or_null(buffer, "id", stack->has_id, stack->id);
	put_json_field(buffer, "name", stack->name);
	put_json_number_or_null(buffer, "cpu", stack->has_cpu, stack->cpu);
	put_json_bool(buffer, "crashed", stack->is_crashed);
	put_json_bool(buffer, "complete", stack->is_complete);
	if (stack->note)
		put_json_field(buffer, "note", stack->note);
	put_json_wait(buffer, stack);
	open_json_list(buffer, "locations");
	vector_each (location, &stack->locations) {
		separate_json_item(buffer);
		turn_to_location(&variables, stack, location);
		is_intact &= put_json_location(output, location);
		/* Its object is opened again. */
		buffer->count--;
		is_intact &= put_tail_calls(output, report, stack, location);
		put_json_registers(&variables, stack, location);
		put_char(buffer, '}');
		flush_if_full(output);
	}
	put(buffer, "]}");
	output->add_to_frame = NULL;
	output->frame_context = NULL;
	return is_intact && variables.is_intact;
}

bool put_json_report(struct output *output, const struct report *report)
{
	static const char *const kinds[] = {
		[CRASH_IN_LOG] = "log", [CRASH_IN_CORE] = "core", [CRASH_IN_VMCORE] = "vmcore"
	};
	const struct crash *crash = report->crash;
	text *buffer = &output->buffer;
	bool is_intact = true;

	put_char(buffer, '{');
	put_json_field(buffer, "file", report->file);
	put_json_field(buffer, "kind", kinds[crash->kind]);
	put_json_number_or_null(buffer, "log_line", crash->log_line, crash->log_line);
	put_json_field(buffer, "title", crash->title);
	put_json_field(buffer, "report_kind", report_kind_name(crash->report_kind));
	put_json_field(buffer, "cause", report->cause.sentence);
	put_json_field(buffer, "message", crash->message);
	put_json_field(buffer, "taint", crash->taint);

	auto_free char *command = shown_command_line(crash->command, output->is_full);

	put_json_field(buffer, "command", command);
	put_json_field(buffer, "signature", report_signature(report));
	put_json_deadlocks(buffer, crash);
	put_json_usage(buffer, &crash->usage);
	put_builds(buffer, report);
	put_json_missing(buffer, report);
	put_code(buffer, report);
	open_json_list(buffer, "notes");
	vector_each (note, &crash->notes)
		put_json_item(buffer, *note);
	put_char(buffer, ']');
	open_json_list(buffer, "stacks");
	vector_each (stack, &crash->stacks)
		is_intact &= put_stack(output, report, stack);
	put(buffer, "]}\n");
	return is_intact;
}
