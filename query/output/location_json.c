#include "query/output/location_json.h"

bool put_json_location(struct output *output, const struct location *location)
{
	const struct resolution *resolution = location->resolution;
	text *buffer = &output->buffer;

	open_json_line(output, location->text);
	if (location->log_line)
		put_json_number(buffer, "log_line", location->log_line);
	put_json_field(buffer, "role", resolution->is_return ? "return" : "pc");
	put_json_bool(buffer, "reliable", !location->is_unreliable);
	if (resolution->error)
		error_set(0, "%s", resolution->error);

	bool is_intact = !resolution->error && close_json_line(output, &resolution->answers);

	if (!is_intact)
		close_json_line_with_error(output, error_message());
	/* Both have ended the line. */
	buffer->count--;
	return is_intact;
}
