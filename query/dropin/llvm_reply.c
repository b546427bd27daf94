#include "query/dropin/llvm_reply.h"

#include <inttypes.h>

#include "query/output/demangle.h"

/* LLVM closes nested templates with ">>", and libiberty with "> >". Valid until the next call. */
static const char *spell_name(struct symbolizer *tool, const char *name)
{
	const char *plain = tool->dropin.demangle ? demangle(name) : NULL;

	if (!plain)
		return name;
	tool->name.count = 0;
	for (const char *blank; (blank = strstr(plain, "> >")); plain = blank + 2)
		put_bytes(&tool->name, plain, (size_t)(blank + 1 - plain));
	put(&tool->name, plain);
	return text_string(&tool->name);
}

static uint64_t data_start(const struct request *request, const struct symq_location *location)
{
	return location->symbol ? request->address - location->offset : 0;
}

static uint64_t data_size(const struct symq_location *location)
{
	return location->flags & SYMQ_SIZE_GUESSED ? 0 : location->size;
}

static void put_code(struct symbolizer *tool, const struct request *request, const struct reply *reply)
{
	struct dropin *dropin = &tool->dropin;

	for (size_t i = 0; i < max_u64(reply->frames.count, 1); i++) {
		const struct symq_frame *frame =
			reply->frames.count ? &reply->frames.list[i] : &(struct symq_frame){ 0 };

		put(&dropin->output,
		    i && !request->symbol && dropin->is_pretty && dropin->with_functions ? " (inlined by) " : "");
		if (dropin->with_functions) {
			put_printable(&dropin->output, spell_name(tool, frame->function ?: "??"));
			put(&dropin->output, dropin->is_pretty ? " at " : "\n");
		}
		put_file(dropin, frame->file);
		put_char(&dropin->output, ':');
		put_decimal(&dropin->output, frame->line);
		if (tool->style == STYLE_LLVM) {
			put_char(&dropin->output, ':');
			put_decimal(&dropin->output, frame->column);
		}
		put(&dropin->output, !i && reply->is_approximate ? " (approximate)\n" : "\n");
	}
}

static void put_plain(struct symbolizer *tool, const struct request *request, const struct reply *reply)
{
	struct dropin *dropin = &tool->dropin;
	const struct symq_location *location = &reply->answer.location;

	if (dropin->with_addresses && request->is_valid && !request->symbol) {
		put_hex(&dropin->output, request->address);
		put(&dropin->output, dropin->is_pretty ? ": " : "\n");
	}
	if (request->kind == REQUEST_CODE) {
		put_code(tool, request, reply);
	} else if (request->kind == REQUEST_DATA) {
		put_printable(&dropin->output, spell_name(tool, location->symbol ?: "??"));
		put_format(&dropin->output, "\n%" PRIu64 " %" PRIu64 "\n", data_start(request, location),
			   data_size(location));
	} else {
		put(&dropin->output, "??\n");
	}
	put(&dropin->output, tool->style == STYLE_LLVM ? "\n" : "");
}

static void put_string_field(text *output, const char *key, const char *value)
{
	put_json_key(output, key);
	put_json_string(output, or_empty(value));
}

static void put_json_frames(struct symbolizer *tool, const char *key, const struct reply *reply)
{
	const struct frames *frames = &reply->frames;
	const struct dropin *dropin = &tool->dropin;
	text *output = &tool->dropin.output;

	put_json_key(output, key);
	put_char(output, '[');
	for (const struct symq_frame *frame = frames->list; frame < frames->list + frames->count; frame++) {
		put(output, frame == frames->list ? "{" : ",{");
		if (frame == frames->list && reply->is_approximate)
			put_json_bool(output, "Approximate", true);
		put_json_number(output, "Column", frame->column);
		put_json_number(output, "Discriminator", 0);
		put_string_field(output, "FileName",
				 dropin->with_base_names ? base_name(or_empty(frame->file)) : frame->file);
		put_string_field(output, "FunctionName",
				 dropin->with_functions ? spell_name(tool, or_empty(frame->function)) : "");
		put_json_number(output, "Line", frame->line);
		put_json_number(output, "StartLine", frame->declared_line);
		put_char(output, '}');
	}
	put_char(output, ']');
}

static void put_json(struct symbolizer *tool, const struct request *request, const struct reply *reply)
{
	const char *error = reply->error;
	const struct symq_location *location = &reply->answer.location;
	text *output = &tool->dropin.output;

	put_char(output, '{');
	if (request->is_valid && !request->symbol)
		put_format(output, "\"Address\":\"0x%" PRIx64 "\"", request->address);
	if (error) {
		put_json_key(output, "Error");
		put_char(output, '{');
		put_string_field(output, "Message", error);
		put_char(output, '}');
	} else if (request->symbol) {
		put_json_frames(tool, "Loc", reply);
	} else if (request->kind == REQUEST_DATA) {
		put(output, ",\"Data\":{");
		put_string_field(output, "Name", spell_name(tool, or_empty(location->symbol)));
		put_format(output, ",\"Size\":\"0x%" PRIx64 "\",\"Start\":\"0x%" PRIx64 "\"}", data_size(location),
			   data_start(request, location));
	} else if (request->kind == REQUEST_FRAME) {
		put(output, ",\"Frame\":[]");
	}
	put_string_field(output, "ModuleName", request->path);
	if (request->symbol)
		put_string_field(output, "SymName", request->symbol);
	else if (!error && request->kind == REQUEST_CODE)
		put_json_frames(tool, "Symbol", reply);
	put(output, !tool->left_in_array ? "}\n" : --tool->left_in_array ? "}," : "}]\n");
}

void put_reply(struct symbolizer *tool, const struct request *request, const struct reply *reply)
{
	(tool->style == STYLE_JSON ? put_json : put_plain)(tool, request, reply);
}
