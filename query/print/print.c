#include "query/print/print.h"

#include "query/print/parse.h"

/* Numbers, members and strings of one value. A kernel's task has about 1,500. */
#define MAX_PRINTED_PARTS 20000
/* Of an expression in a message, on each side of the place. */
#define SHOWN_CONTEXT 100

static void evaluation_deinit(struct evaluation *evaluation)
{
	text_free(&evaluation->doubts);
}

/* The expression, and a mark under the place. */
static void point_at(const char *expression, size_t place)
{
	size_t first = place - min_u64(place, SHOWN_CONTEXT);
	auto_free char *before = must_copy_part(expression + first, place - first);
	auto_text text shown = { 0 };
	int width = 0;

	put_printable(&shown, before);
	vector_each (byte, &shown)
		width += (*byte & 0xc0) != 0x80;
	say("  %s%.*s", before, SHOWN_CONTEXT, expression + place);
	say("  %*s^", width, "");
}

static enum exit_status put_error(struct output *output, const struct evaluation *evaluation, const char *expression,
				  size_t place)
{
	text *buffer = &output->buffer;

	if (output->json) {
		open_json_line(output, expression);
		put_json_field(buffer, "error", error_message());
		put_json_number(buffer, "column", place + 1);
		put(buffer, "}\n");
	} else {
		put_printable(buffer, expression);
		put(buffer, "  error\n");
	}
	text_flush(buffer);
	say("%s", error_message());
	point_at(expression, place);
	return evaluation->has_met_damage ? EXIT_TROUBLE : EXIT_SOME_MISSING;
}

static struct shown_value put_value(struct output *output, const struct dump *dump, const char *expression,
				    const char *type, const struct value *value)
{
	const struct value_style style = { .machine = dump->memory,
					   .space = dump->space,
					   .demangle = output->demangle,
					   .shows_contents = true,
					   .is_multiline = true,
					   .limit = MAX_PRINTED_PARTS };
	text *buffer = &output->buffer;
	struct shown_value shown;

	if (output->json) {
		open_json_line(output, expression);
		put_json_field(buffer, "type", type);
		shown = put_json_value(buffer, &style, value);
		put_char(buffer, '}');
	} else {
		put_printable(buffer, expression);
		put(buffer, " = (");
		put_printable(buffer, type);
		put(buffer, ") ");
		shown = put_text_value(buffer, &style, value);
	}
	put_char(buffer, '\n');
	return shown;
}

static enum exit_status print_expression(const struct dump_names *names, struct output *output, const char *expression)
{
	CLEANUP(evaluation_deinit) struct evaluation evaluation = { names };
	auto_text text type = { 0 };
	struct operand operand;
	struct place place;
	struct value value;
	size_t blamed;

	if (!read_expression(&evaluation, expression, &operand, &blamed) ||
	    !value_of_operand(&evaluation, &operand, &place, &value))
		return put_error(output, &evaluation, expression, blamed);

	struct shown_value shown = { 0 };

	if (put_derived_type(&type, &operand.type))
		shown = put_value(output, names->dump, expression, text_string(&type), &value);
	if (!shown.is_intact) {
		output->buffer.count = 0;
		evaluation.has_met_damage = true;
		return put_error(output, &evaluation, expression, 0);
	}
	text_flush(&output->buffer);
	text_string(&evaluation.doubts);
	for (char *rest = evaluation.doubts.items; *rest;)
		say("%s", strsep(&rest, "\n"));
	if (shown.is_absent)
		say("%.*s: %s", SHOWN_CONTEXT, expression, shown.note);
	return shown.is_absent ? EXIT_SOME_MISSING : EXIT_ALL_FOUND;
}

int print_expressions(struct dump *dump, struct output *output, char *const *expressions, size_t count)
{
	CLEANUP(dump_names_deinit) struct dump_names names;
	uint64_t status = EXIT_ALL_FOUND;

	if (!dump_names_init(&names, dump)) {
		say("%s", error_message());
		return EXIT_TROUBLE;
	}
	for (size_t i = 0; i < count; i++)
		status = max_u64(status, print_expression(&names, output, expressions[i]));
	return (int)status;
}
