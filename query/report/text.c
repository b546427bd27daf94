/* One crash on one screen. */
#include <inttypes.h>

#include "query/output/colour.h"
#include "query/output/demangle.h"
#include "query/output/evidence.h"
#include "query/output/versions.h"
#include "query/report/command_line.h"
#include "query/report/hangs.h"
#include "query/report/instruction.h"
#include "query/report/needs.h"
#include "query/report/stack_text.h"
#include "query/report/variables.h"

#define SHORT_ID_LENGTH 12
#define UNDECODED_BYTES 8

static void put_word(text *buffer, const char *word)
{
	if (!*word)
		return;
	put_char(buffer, ' ');
	put_printable(buffer, word);
}

void put_text_build(text *buffer, const struct seen_build *build)
{
	if (!build->target) {
		put_printable(buffer, build->name);
		put_word(buffer, or_empty(build->release));
		put_word(buffer, or_empty(build->build_id));
		return;
	}

	const struct catalog_entry *entry = &build->target->entry;
	auto_free char *id = must_format("%.*s", SHORT_ID_LENGTH, entry->id);

	put_printable(buffer, entry->name);
	put_word(buffer, entry->release);
	put_text_versions(buffer, build->target);
	put_word(buffer, entry->arch);
	put_word(buffer, id);
}

static void put_verdict(struct output *output, const struct seen_build *build)
{
	put(&output->buffer, ": ");
	if (!build->target) {
		put_coloured(output, RED, build->has_other_build ? "only another build is indexed" : "not indexed");
		return;
	}
	set_colour(output, build->evidence ? PLAIN : YELLOW);
	put_text_evidence(&output->buffer, build->evidence);
	set_colour(output, PLAIN);
	if (build->target->local_file) {
		put(&output->buffer, "; from this machine's ");
		put_printable(&output->buffer, build->target->local_file);
		put(&output->buffer, ", through the cache");
	}
	if (build->target->entry.kind == KIND_BINARY && !(build->target->entry.flags & OBJECT_HAS_BUILD_ID))
		put(&output->buffer, "; it has no build ID, so a rebuild may pass for it");
}

void put_label(struct output *output, const char *label)
{
	set_colour(output, DIM);
	put_format(&output->buffer, "%-11s", label);
	set_colour(output, PLAIN);
}

static void put_field(struct output *output, const char *label, const char *value)
{
	put_label(output, label);
	put_printable(&output->buffer, value);
	put_char(&output->buffer, '\n');
}

/* The title may have a line of it already. */
static void put_message(struct output *output, const struct crash *crash)
{
	auto_free char *lines = must_copy(crash->message);
	const char *label = "Message:";

	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
		if (!strstr(or_empty(crash->title), line)) {
			put_field(output, label, line);
			label = "";
		}
}

/* The builds that need the same thing share one line. */
static void put_missing_variables(struct output *output, const struct report *report)
{
	const char *said = NULL;

	vector_each (build, &report->builds) {
		const char *advice = why_no_variables(build->target);
		size_t others = 0;

		if (!advice || advice == said)
			continue;
		vector_each (other, &report->builds)
			others += other > build && why_no_variables(other->target) == advice;

		auto_free char *note =
			others ? must_format("%s, like %zu more, %s", build->target->entry.name, others, advice)
			       : must_format("%s %s", build->target->entry.name, advice);

		put_field(output, "Note:", note);
		said = advice;
	}
}

static void put_head(struct output *output, const struct report *report)
{
	const struct crash *crash = report->crash;
	text *buffer = &output->buffer;

	set_colour(output, BOLD);
	put_printable(buffer, report->file);
	if (crash->log_line)
		put_format(buffer, ":%" PRIu64, crash->log_line);
	put(buffer, ": ");
	put_printable(buffer, crash->title ?: "a stack trace");
	set_colour(output, PLAIN);
	put_char(buffer, '\n');
	if (report->cause.sentence)
		put_field(output, "Cause:", report->cause.sentence);
	if (crash->message)
		put_message(output, crash);
	put_text_deadlocks(output, crash);
	if (report_signature(report))
		put_field(output, "Signature:", report_signature(report));
	vector_each (build, &report->builds) {
		put_label(output, build == report->builds.items ? "Build:" : "");
		put_text_build(buffer, build);
		put_verdict(output, build);
		put_char(buffer, '\n');
	}
	put_text_missing(output, report);

	auto_free char *command = shown_command_line(crash->command, output->is_full);

	if (command)
		put_field(output, "Command:", command);
	if (crash->taint)
		put_field(output, "Tainted:", crash->taint);
	put_text_usage(output, &crash->usage);
	vector_each (note, &crash->notes)
		put_field(output, "Note:", *note);
	put_missing_variables(output, report);
}

static void put_code_bytes(text *buffer, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		put_format(buffer, "%02x ", bytes[i]);
}

/* A target may be a mangled name and an offset. */
static void put_operand(struct output *output, const char *operand)
{
	auto_free char *name = must_copy_part(operand, strcspn(operand, "+"));

	put_printable(&output->buffer, shown_name(name, output->demangle));
	put_printable(&output->buffer, operand + strlen(name));
}

static void put_instructions(struct output *output, const struct report *report, const struct listing *listing)
{
	text *buffer = &output->buffer;
	size_t longest = 0;
	size_t widest = 0;

	for (size_t i = 0; i < listing->count; i++) {
		longest = max_u64(longest, listing->instructions[i].size);
		widest = max_u64(widest, strlen(listing->instructions[i].assembly));
	}
	for (const struct instruction *each = listing->instructions; each < listing->instructions + listing->count;
	     each++) {
		put_coloured(output, RED, each->distance ? "  " : "> ");
		set_colour(output, each->distance ? DIM : BOLD);
		put_code_bytes(buffer, each->bytes, each->size);
		put_repeated(buffer, ' ', 3 * (longest - each->size) + 1);
		put(buffer, each->assembly);

		auto_free char *operand = name_operand(&report->cause, each->distance);

		if (operand) {
			put_repeated(buffer, ' ', widest - strlen(each->assembly));
			put(buffer, "  # ");
			put_operand(output, operand);
		}
		set_colour(output, PLAIN);
		put_char(buffer, '\n');
	}
	for (size_t i = 0; i < listing->register_count; i++) {
		put(buffer, i ? ", " : "  with ");
		put_printable(buffer, listing->registers[i]->name);
		put(buffer, " = ");
		put_hex(buffer, listing->registers[i]->value);
		put(buffer, i + 1 == listing->register_count ? "\n" : "");
	}
}

static void put_code(struct output *output, const struct report *report)
{
	const struct faulting_code *code = &report->crash->code;
	struct listing listing;

	list_faulting_code(report->crash, report->fault_address, &listing);
	if (!listing.count && !listing.note)
		return;
	put_coloured(output, BOLD, "\nFaulting instruction\n");
	put_instructions(output, report, &listing);
	if (listing.note) {
		put_coloured(output, RED, "> ");
		put_code_bytes(&output->buffer, code->bytes + code->fault,
			       min_u64(code->size - code->fault, UNDECODED_BYTES));
		put_format(&output->buffer, " (%s)\n", listing.note);
	}
}

bool put_text_report(struct output *output, const struct report *report)
{
	put_head(output, report);
	put_code(output, report);
	return put_text_stacks(output, report);
}
