#include "query/decode/decode.h"

#include <inttypes.h>

#include "common/bounds.h"
#include "query/decode/annotate.h"
#include "query/lib/hot_index.h"
#include "query/log/log_window.h"

static bool print_line(void *annotator, struct log_line *line, const char *bytes)
{
	annotate_line(annotator, line, bytes);
	return true;
}

static void flush(void *annotator)
{
	text_flush(&((struct annotator *)annotator)->output->buffer);
}

bool say_losses(const char *name, const struct log_losses *losses)
{
	if (losses->has_overlong_line)
		say("%s: a line longer than the limit of %u bytes was not decoded", name, MAX_LINE_LENGTH);
	if (losses->unread_count)
		say("%s: %" PRIu64 " %s not read, from line %" PRIu64 " on: cut, garbled or of an unknown form", name,
		    losses->unread_count,
		    losses->unread_count == 1 ? "line looks like a frame but was" : "lines look like frames but were",
		    losses->first_unread_line);
	if (losses->left_out_line)
		say("%s: journalctl has left out the message of line %" PRIu64 "; run it with --all", name,
		    losses->left_out_line);
	if (losses->omen_line && !losses->unread_count)
		say("%s: line %" PRIu64 " tells of a crash, but not in a form that symq reads", name,
		    losses->omen_line);
	return losses->has_overlong_line || losses->unread_count || losses->omen_line || losses->left_out_line;
}

static void report_losses(struct annotator *annotator, const char *name, const struct log_losses *losses)
{
	if (say_losses(name, losses))
		annotator->status = annotator->status ?: EXIT_SOME_MISSING;
	if (!losses->unread_count && !losses->omen_line && !annotator->location_count)
		say(annotator->has_sourced_frame ? "%s: its frames have their source lines already, and name no file"
						 : "%s: no stack frame or crash location was recognized",
		    name);
}

int decode_input(struct resolver *resolver, struct output *output, struct input *input, const char *name)
{
	struct annotator annotator = { .output = output, .remarks.output = &output->buffer };
	struct log_visitor visitor = { print_line, flush, &annotator, .wants_registers = !output->json };
	struct log_losses losses;

	keep_indexes_cold();

	bool is_read = read_log(resolver, input, &visitor, &losses);

	if (!is_read) {
		error_prefix("%s", name);
		report_log_error(&annotator, EXIT_TROUBLE);
	}
	flush(&annotator);
	if (is_read)
		report_losses(&annotator, name, &losses);
	remarks_deinit(&annotator.remarks);
	return (int)annotator.status;
}

int decode_log(struct resolver *resolver, struct output *output, const char *path)
{
	auto_input struct input input;

	if (input_open(&input, path) &&
	    (input.kind == INPUT_LOG || fail("a dump; give --decode its file's name, or pipe it to --report")))
		return decode_input(resolver, output, &input, path ?: "stdin");
	say("%s: %s", path ?: "stdin", error_message());
	return EXIT_TROUBLE;
}
