#include "query/cli/ask_types.h"

#include <inttypes.h>

#include "query/output/json_list.h"
#include "query/output/layout.h"
#include "query/resolve/type_query.h"

#define PAST_THE_END "the offset is past the type's end"

static bool put_json_type(text *buffer, const struct type_query *query, const struct type_answer *answer,
			  const named_members *members)
{
	open_json_item(buffer);
	put_json_object(buffer, &answer->target->entry);
	if (!put_json_layout(buffer, &answer->type))
		return false;
	put_json_members(buffer, members, "member_type");
	if (query->has_offset && !members->count) {
		put_json_field(buffer, "member", NULL);
		put_json_field(buffer, "note", PAST_THE_END);
	}
	put_char(buffer, '}');
	return true;
}

static bool put_text_type(struct output *output, const struct type_query *query, const struct type_answer *answer,
			  const named_members *members)
{
	struct text_style style = { 0 };

	vector_each (other, &query->answers)
		style.with_build |= other->target != answer->target;
	if (!put_text_type_heading(output, &answer->type))
		return false;
	put_text_object(output, answer->target, &style);
	put_char(&output->buffer, '\n');
	if (!query->has_offset)
		return put_text_layout(output, &answer->type);
	put_format(&output->buffer, "    at offset 0x%" PRIx64 " = %" PRIu64 "%s\n", query->offset, query->offset,
		   members->count ? ":" : ": past the end");
	put_text_members(output, members, "    ");
	return true;
}

static bool put_answers(struct output *output, struct type_query *query, bool *is_found)
{
	size_t shown = output->json ? query->answers.count : min_u64(query->answers.count, MAX_TEXT_ANSWERS);

	for (size_t i = 0; i < query->answers.count; i++) {
		const struct type_answer *answer = &query->answers.items[i];
		auto_named_members named_members members = { 0 };

		if (query->has_offset && !name_members(&answer->type, NULL, query->offset, &members))
			return false;
		*is_found |= !query->has_offset || members.count;
		if (i < shown && !(output->json ? put_json_type(&output->buffer, query, answer, &members)
						: put_text_type(output, query, answer, &members)))
			return false;
	}
	if (shown < query->answers.count)
		put_format(&output->buffer,
			   "... and %zu more; narrow them with -e OBJECT or -k KERNEL, or see all with --json\n",
			   query->answers.count - shown);
	if (!*is_found && !query->note)
		query->note = must_copy(PAST_THE_END);
	return true;
}

static enum exit_status ask_type(struct resolver *resolver, struct output *output, const char *typed)
{
	CLEANUP(type_query_deinit) struct type_query query = { 0 };
	text *buffer = &output->buffer;
	bool is_valid = parse_type_query(typed, &query);
	bool is_found = false;

	if (output->json)
		open_json_line(output, typed);

	size_t start = buffer->count;

	if (output->json)
		open_json_list(buffer, "answers");

	bool is_answered = is_valid && resolve_type_query(resolver, &query) && put_answers(output, &query, &is_found);

	buffer->count = is_answered ? buffer->count : start;
	if (output->json && is_answered) {
		put_char(buffer, ']');
		if (query.note)
			put_json_field(buffer, "note", query.note);
		put(buffer, "}\n");
	} else if (output->json) {
		close_json_line_with_error(output, error_message());
	} else if (buffer->count == start) {
		put_printable(buffer, typed);
		put(buffer, is_answered ? "  not found\n" : "  error\n");
	}
	text_flush(buffer);
	if (!is_answered || query.note)
		say("%s: %s", typed, is_answered ? query.note : error_message());
	return is_valid && !is_answered ? EXIT_TROUBLE : is_found ? EXIT_ALL_FOUND : EXIT_SOME_MISSING;
}

int ask_types(struct resolver *resolver, struct output *output, char *const *queries, size_t count)
{
	uint64_t status = EXIT_ALL_FOUND;

	for (size_t i = 0; i < count; i++)
		status = max_u64(status, ask_type(resolver, output, queries[i]));
	return (int)status;
}
