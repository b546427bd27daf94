#include "query/decode/annotate.h"

#include "query/output/location_json.h"

#define MARGIN "    | "

static void worsen(struct annotator *annotator, enum exit_status status)
{
	annotator->status = (enum exit_status)max_u64(annotator->status, status);
}

void report_log_error(struct annotator *annotator, enum exit_status status)
{
	remark_once(&annotator->remarks, "%s", error_message());
	worsen(annotator, status);
}

static void put_note(struct output *output, const char *note)
{
	put(&output->buffer, MARGIN "(");
	put_printable(&output->buffer, note);
	put(&output->buffer, ")\n");
}

static const char *doubt_of(const struct location *location, const struct resolution *resolution)
{
	if (resolution->is_pointer)
		return location->is_unreliable ? "  (unreliable; a pointer, not a call)" : "  (a pointer, not a call)";
	return location->is_unreliable ? "  (unreliable)" : NULL;
}

/* Whether the log's line already names the place. A return address of `f+0x0` does not: its call is before f. */
static bool is_place_evident(const struct location *location, const struct resolution *resolution)
{
	const struct answer *first = resolution->answers.list.items;

	return location->kind == KERNEL_SYMBOL && resolution->answers.list.count == 1 && is_found(first) &&
	       !resolution->is_pointer && !(first->is_return && !location->offset);
}

static bool put_register(struct output *output, const struct location *location, const struct answers *answers)
{
	auto_free char *margin = must_format(MARGIN "%s: ", location->name);

	return put_text_answers(output, answers,
				(struct text_style){ .margin = margin, .with_place = true, .with_members = true });
}

static bool put_text(struct output *output, const struct log_line *line, const struct location *location,
		     const struct resolution *resolution)
{
	const struct answers *answers = &resolution->answers;
	const struct answer *first = answers->list.items;
	struct text_style style = { .margin = MARGIN,
				    .with_place = line->is_joined || !is_place_evident(location, resolution),
				    .with_frames = true,
				    .remark = doubt_of(location, resolution) };

	if (location->kind == KERNEL_REGISTER)
		return put_register(output, location, answers);
	if (!answers->list.count) {
		put_note(output, answers->note ?: "not found");
		return true;
	}
	if (answers->list.count > 1 && !first->mismatch)
		put_format(&output->buffer, MARGIN "ambiguous: %zu candidates\n", answers->list.count);
	if (!put_text_answers(output, answers, style))
		return false;
	if (resolution->is_beyond_checked_code && answers->note)
		put_note(output, answers->note);
	/* The style's remark is printed only beside a source frame, and this answer has none. */
	if (location->is_unreliable && !is_found(first) && !location_has_frames(&first->location))
		put_note(output, "unreliable");
	return true;
}

/* Prints the answers, or with `is_intact` false the error that was met. Returns whether all went well. */
static bool print_text(struct output *output, const struct log_line *line, const struct location *location,
		       const struct resolution *resolution, bool is_intact)
{
	if (is_intact && (resolution->is_explained || put_text(output, line, location, resolution)))
		return true;
	put_note(output, "error: the index could not be read");
	return false;
}

static bool print_json(struct output *output, const struct location *location)
{
	bool is_intact = put_json_location(output, location);

	put_char(&output->buffer, '\n');
	return is_intact;
}

static void annotate_location(struct annotator *annotator, const struct log_line *line, const struct location *location)
{
	struct output *output = annotator->output;
	const struct resolution *resolution = location->resolution;
	bool is_intact = !resolution->error;

	vector_each (remark, &resolution->remarks)
		remark_once(&annotator->remarks, "%s", *remark);
	if (is_intact && resolution->is_noise)
		return;
	if (annotator->is_line_open && !resolution->is_explained) {
		put_char(&output->buffer, '\n');
		annotator->is_line_open = false;
	}
	if (!is_intact)
		error_set(0, "%s", resolution->error);
	if (!(output->json ? print_json(output, location) : print_text(output, line, location, resolution, is_intact)))
		report_log_error(annotator, EXIT_TROUBLE);
	worsen(annotator, any_found(&resolution->answers) ? EXIT_ALL_FOUND : EXIT_SOME_MISSING);
	annotator->location_count += location->kind != KERNEL_REGISTER;
}

/* A frame that nothing places, and that the log has decoded itself or gives only by its name. */
static bool has_nothing_to_add(const struct location *location)
{
	return location->kind == KERNEL_NAME ||
	       (location->kind == USER_ADDRESS && (location->has_source || !location->has_address));
}

void annotate_line(struct annotator *annotator, const struct log_line *line, const char *bytes)
{
	if (!annotator->output->json && line->length) {
		put_bytes(&annotator->output->buffer, bytes, line->length);
		annotator->is_line_open = bytes[line->length - 1] != '\n';
	}
	vector_each (location, &line->locations)
		if (has_nothing_to_add(location))
			annotator->has_sourced_frame |= location->has_source;
		else
			annotate_location(annotator, line, location);
	flush_if_full(annotator->output);
}
