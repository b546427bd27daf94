#include "query/output/location_json.h"

#include "query/output/json_list.h"

static void put_logged_calls(text *buffer, const logged_calls *calls)
{
	open_json_list(buffer, "logged");
	vector_each (call, calls) {
		open_json_item(buffer);
		put_json_field(buffer, "function", call->function);
		put_json_field(buffer, "file", call->file);
		put_json_number_or_null(buffer, "line", call->line, call->line);
		put_char(buffer, '}');
	}
	put_char(buffer, ']');
}

static bool has_only_logged_name(const struct location *location)
{
	return location->name && is_in_user_space(location) && !any_found(&location->resolution->answers);
}

bool put_json_location(struct output *output, const struct location *location)
{
	const struct resolution *resolution = location->resolution;
	text *buffer = &output->buffer;

	open_json_line(output, location->text);
	if (location->log_line)
		put_json_number(buffer, "log_line", location->log_line);
	put_json_field(buffer, "role", resolution->is_return ? "return" : "pc");
	put_json_bool(buffer, "reliable", !location->is_unreliable);
	if (location->logged.count)
		put_logged_calls(buffer, &location->logged);
	else if (has_only_logged_name(location))
		put_logged_calls(buffer, &(logged_calls){ &(struct logged_call){ location->name }, 1 });
	if (location->left_out)
		put_json_number(buffer, "left_out", location->left_out);
	if (resolution->error)
		error_set(0, "%s", resolution->error);

	bool is_intact = !resolution->error && close_json_line(output, &resolution->answers);

	if (!is_intact)
		close_json_line_with_error(output, error_message());
	/* Both have ended the line. */
	buffer->count--;
	return is_intact;
}
