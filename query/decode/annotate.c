#include "query/decode/annotate.h"

#define MARGIN "    | "

void report_trouble(struct annotator *annotator)
{
	remark_once(&annotator->remarks, "%s", error_message());
	annotator->status = EXIT_TROUBLE;
}

static void put_remark(struct output *output, const char *remark)
{
	put(&output->buffer, MARGIN "(");
	put_printable(&output->buffer, remark);
	put(&output->buffer, ")\n");
}

static bool put_text(struct output *output, const struct location *location, const struct answers *answers)
{
	const struct answer *first = answers->list.items;
	auto_free char *margin = must_format(MARGIN "%s%s", location->kind == KERNEL_REGISTER ? location->name : "",
					     location->kind == KERNEL_REGISTER ? ": " : "");
	struct text_style style = { .margin = margin,
				    .with_frames = location->kind != KERNEL_REGISTER,
				    .remark = location->is_unreliable ? "  (unreliable)" : NULL };

	if (!answers->list.count) {
		put_remark(output, answers->note ?: "not found");
		return true;
	}
	/* The log's own line already names the place, unless that turns out to be in doubt or the caller's neighbour.
	 */
	style.with_place = location->kind != KERNEL_SYMBOL || answers->list.count > 1 || !is_found(first) ||
			   (first->is_return && !location->offset);
	if (answers->list.count > 1 && !first->mismatch)
		put_format(&output->buffer, MARGIN "ambiguous: %zu candidates\n", answers->list.count);
	return put_text_answers(output, answers, style);
}

static void open_json(struct output *output, const struct log_line *line, const struct location *location,
		      bool is_return)
{
	open_json_line(output, location->text);
	put_json_number(&output->buffer, "log_line", line->number);
	put_json_field(&output->buffer, "role", is_return ? "return" : "pc");
	put_json_bool(&output->buffer, "reliable", !location->is_unreliable);
}

static void annotate_location(struct annotator *annotator, struct boot *boot, const struct log_line *line,
			      const struct location *location)
{
	struct output *output = annotator->output;
	struct located located = { 0 };
	bool intact = locate(annotator->resolver, boot, location, &annotator->remarks, &located);

	if (!intact || !located.is_noise) {
		if (output->json)
			open_json(output, line, location, located.is_return);
		else if (!line->bytes.count || *vector_last(&line->bytes) != '\n')
			put(&output->buffer, output->buffer.count && *vector_last(&output->buffer) == '\n' ? "" : "\n");
		intact = intact && (output->json ? close_json_line(output, &located.answers)
						 : put_text(output, location, &located.answers));
		annotator->location_count += location->kind != KERNEL_REGISTER;
		if (!any_found(&located.answers))
			annotator->status = (enum exit_status)max_u64(annotator->status, EXIT_SOME_MISSING);
	}
	if (!intact) {
		if (output->json)
			close_json_line_with_error(output, error_message());
		else
			put_remark(output, "error: the index could not be read");
		report_trouble(annotator);
	}
	answers_deinit(&located.answers);
}

void annotate_line(struct annotator *annotator, struct boot *boot, const struct log_line *line)
{
	if (!annotator->output->json)
		put_bytes(&annotator->output->buffer, line->bytes.items, line->bytes.count);
	vector_each (location, &line->locations)
		annotate_location(annotator, boot, line, location);
	flush_if_full(annotator->output);
}
