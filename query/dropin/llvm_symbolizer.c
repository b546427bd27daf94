/* llvm-symbolizer. */
#include <getopt.h>
#include <inttypes.h>

#include "common/version.h"
#include "query/dropin/dropin.h"
#include "query/output/demangle.h"

static const char help[] = "Usage: llvm-symbolizer [OPTION]... [[CODE | DATA | FRAME] [FILE] ADDRESS]...\n"
			   "symq's stand-in for llvm-symbolizer. Without a request, it reads them from stdin.\n"
			   "  -e, --obj=FILE, --exe=FILE   the file that all requests are about\n"
			   "  -i, --inlines, --no-inlines  (default: with)\n"
			   "  -C, --demangle, --no-demangle  (default: demangled)\n"
			   "  -f, --functions[=linkage|none]\n"
			   "  -a, --addresses; -p, --pretty-print; -s, --basenames\n"
			   "  --output-style=LLVM|GNU|JSON\n"
			   "  --default-arch=ARCH          has no effect on ELF files\n"
			   "  @FILE                        read more arguments from FILE\n"
			   "  -h, --help; -v, --version\n";

enum style {
	STYLE_LLVM,
	STYLE_GNU,
	STYLE_JSON
};

enum request_kind {
	REQUEST_CODE,
	REQUEST_DATA,
	REQUEST_FRAME
};

struct opened_file {
	char *path;
	struct target *target; /* NULL if it could not be read */
	char *error;
};

struct symbolizer {
	struct dropin dropin;
	const char *path;
	enum style style;
	VECTOR(struct opened_file) files;
	int left_in_array; /* JSON answers to arguments form an array; 0 for stdin */
	text name;
};

struct request {
	enum request_kind kind;
	const char *path;
	uint64_t address;
	bool is_valid;
};

static bool parse_request(const struct symbolizer *tool, char *line, struct request *request)
{
	const char *cursor = line;

	request->kind = scan_literal(&cursor, "DATA ")    ? REQUEST_DATA
			: scan_literal(&cursor, "FRAME ") ? REQUEST_FRAME
							  : REQUEST_CODE;
	if (request->kind == REQUEST_CODE)
		scan_literal(&cursor, "CODE ");
	cursor = skip_blanks(cursor);
	request->path = tool->path;
	if (!tool->path) {
		bool is_quoted = *cursor == '"' || *cursor == '\'';
		char *end = is_quoted ? strchr(cursor + 1, *cursor) : strchr(cursor, ' ');

		if (!end)
			return false;
		request->path = cursor + is_quoted;
		*end = 0;
		cursor = skip_blanks(end + 1);
	}
	char *end;

	errno = 0;
	request->address = strtoull(cursor, &end, 0);
	return is_digit(*cursor) && !errno && (!*end || is_blank(*end));
}

static const struct opened_file *open_file(struct symbolizer *tool, const char *path)
{
	vector_each (file, &tool->files)
		if (equal(file->path, path))
			return file;

	struct opened_file file = { must_copy(path), dropin_open(&tool->dropin, path), NULL };

	if (!file.target) {
		file.error = must_copy(error_message());
		say("%s", file.error);
	}
	vector_push(&tool->files, file);
	return vector_last(&tool->files);
}

static bool read_llvm_frames(const struct symbolizer *tool, const struct answer *answer, struct frames *frames)
{
	bool with_inlines = tool->dropin.with_inlines;

	if (!read_frames_or_symbol(answer, frames))
		return false;
	if (!frames->count)
		frames->list[frames->count++] = (struct symq_frame){ 0 };
	/* The outermost frame has the symbol's name. LLVM's own style gives it to a lone innermost frame too. */
	size_t named = with_inlines || tool->style == STYLE_GNU ? frames->count - 1 : 0;

	if (answer->location.symbol)
		frames->list[named].function = answer->location.symbol;
	frames->count = with_inlines ? frames->count : 1;
	return true;
}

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

static void put_code(struct symbolizer *tool, const struct frames *frames)
{
	struct dropin *dropin = &tool->dropin;

	for (const struct symq_frame *frame = frames->list; frame < frames->list + frames->count; frame++) {
		put(&dropin->output,
		    frame != frames->list && dropin->is_pretty && dropin->with_functions ? " (inlined by) " : "");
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
		put_char(&dropin->output, '\n');
	}
}

static void put_plain(struct symbolizer *tool, const struct request *request, const struct answer *answer,
		      const struct frames *frames)
{
	struct dropin *dropin = &tool->dropin;
	const struct symq_location *location = &answer->location;

	if (dropin->with_addresses && request->is_valid) {
		put_hex(&dropin->output, request->address);
		put(&dropin->output, dropin->is_pretty ? ": " : "\n");
	}
	if (request->kind == REQUEST_CODE) {
		put_code(tool, frames);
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

static void put_json_frames(struct symbolizer *tool, const struct frames *frames)
{
	const struct dropin *dropin = &tool->dropin;
	text *output = &tool->dropin.output;

	put(output, ",\"Symbol\":[");
	for (const struct symq_frame *frame = frames->list; frame < frames->list + frames->count; frame++) {
		put(output, frame == frames->list ? "{" : ",{");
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

static void put_json(struct symbolizer *tool, const struct request *request, const struct answer *answer,
		     const struct frames *frames, const char *error)
{
	const struct symq_location *location = &answer->location;
	text *output = &tool->dropin.output;

	put_char(output, '{');
	if (request->is_valid)
		put_format(output, "\"Address\":\"0x%" PRIx64 "\"", request->address);
	if (error) {
		put_json_key(output, "Error");
		put_char(output, '{');
		put_string_field(output, "Message", error);
		put_char(output, '}');
	} else if (request->kind == REQUEST_DATA) {
		put(output, ",\"Data\":{");
		put_string_field(output, "Name", spell_name(tool, or_empty(location->symbol)));
		put_format(output, ",\"Size\":\"0x%" PRIx64 "\",\"Start\":\"0x%" PRIx64 "\"}", data_size(location),
			   data_start(request, location));
	} else if (request->kind == REQUEST_FRAME) {
		put(output, ",\"Frame\":[]");
	}
	put_string_field(output, "ModuleName", request->path);
	if (!error && request->kind == REQUEST_CODE)
		put_json_frames(tool, frames);
	put(output, !tool->left_in_array ? "}\n" : --tool->left_in_array ? "}," : "}]\n");
}

/* A request that makes no sense gets a miss, since the client is waiting for a whole reply. */
static bool serve(void *context, char *line)
{
	struct symbolizer *tool = context;
	auto_free char *parts = must_copy(line);
	struct answer answer = { .location.status = SYMQ_ABSENT };
	struct frames frames;
	struct request request = { 0 };

	request.is_valid = parse_request(tool, parts, &request);
	if (!request.is_valid && *line)
		say("'%.200s': expected %s", line, tool->path ? "an address" : "a file and an address");

	const struct opened_file *file = request.is_valid ? open_file(tool, request.path) : NULL;

	if ((file && file->target && !look_up_number(file->target, request.address, &answer)) ||
	    !read_llvm_frames(tool, &answer, &frames))
		return false;
	if (tool->style == STYLE_JSON)
		put_json(tool, &request, &answer, &frames, file ? file->error : "unable to parse arguments");
	else
		put_plain(tool, &request, &answer, &frames);
	return true;
}

static bool take_switch(bool *setting)
{
	*setting = !optarg || equal(optarg, "true") || equal(optarg, "1");
	return *setting || equal(optarg, "false") || equal(optarg, "0") ||
	       fail("expected true or false, not '%s'", optarg);
}

static bool take_option(int code, struct symbolizer *tool)
{
	struct dropin *dropin = &tool->dropin;

	dropin->with_addresses |= code == 'a';
	dropin->is_pretty |= code == 'p';
	dropin->with_base_names |= code == 's';
	dropin->with_inlines &= code != 'I';
	dropin->demangle &= code != 'D';
	switch (code) {
	case 'e':
		tool->path = optarg + (*optarg == '=');
		return true;
	case 'i':
		return take_switch(&dropin->with_inlines);
	case 'C':
		return take_switch(&dropin->demangle);
	case 'f':
		dropin->with_functions = !optarg || equal(optarg, "linkage");
		return dropin->with_functions || equal(optarg, "none") ||
		       fail("--functions=%s is not supported", optarg);
	case 'o':
		tool->style = equal(optarg, "JSON") ? STYLE_JSON : equal(optarg, "GNU") ? STYLE_GNU : STYLE_LLVM;
		return tool->style != STYLE_LLVM || equal(optarg, "LLVM") ||
		       fail("--output-style=%s is not supported", optarg);
	default:
		return code != '?' || fail("see `llvm-symbolizer --help` for the options that this stand-in takes");
	}
}

static int run(struct symbolizer *tool, int argc, char **argv)
{
	static const struct option options[] = {
		{ "obj", required_argument, NULL, 'e' },
		{ "exe", required_argument, NULL, 'e' },
		{ "inlines", no_argument, NULL, 'i' },
		{ "inlining", optional_argument, NULL, 'i' },
		{ "no-inlines", no_argument, NULL, 'I' },
		{ "demangle", optional_argument, NULL, 'C' },
		{ "no-demangle", no_argument, NULL, 'D' },
		{ "functions", optional_argument, NULL, 'f' },
		{ "addresses", no_argument, NULL, 'a' },
		{ "print-address", no_argument, NULL, 'a' },
		{ "pretty-print", no_argument, NULL, 'p' },
		{ "basenames", no_argument, NULL, 's' },
		{ "output-style", required_argument, NULL, 'o' },
		{ "default-arch", required_argument, NULL, 'A' },
		{ "cache-size", required_argument, NULL, 'A' },
		{ "no-debuginfod", no_argument, NULL, 'A' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{ 0 },
	};

	for (int code; (code = getopt_long_only(argc, argv, "aCe:fhipsv", options, NULL)) != -1;) {
		if (code == 'h')
			return dropin_print(&tool->dropin, help);
		if (code == 'v')
			return dropin_print(&tool->dropin, "llvm-symbolizer stand-in (symq) " SYMQ_VERSION "\n");
		if (!take_option(code, tool))
			return dropin_fail();
	}
	if (tool->path && !open_file(tool, tool->path)->target)
		return EXIT_FAILURE;
	tool->left_in_array = tool->style == STYLE_JSON ? argc - optind : 0;
	put(&tool->dropin.output, tool->left_in_array ? "[" : "");
	return serve_requests(&tool->dropin, argv + optind, argc - optind, serve, tool);
}

int llvm_symbolizer_main(int argc, char **argv)
{
	struct symbolizer tool = { .dropin = { .with_functions = true, .with_inlines = true, .demangle = true } };

	dropin_expand_arguments(&tool.dropin, &argc, &argv);

	int status = run(&tool, argc, argv);

	vector_each (file, &tool.files) {
		free(file->path);
		free(file->error);
	}
	vector_free(&tool.files);
	text_free(&tool.name);
	dropin_deinit(&tool.dropin);
	return status;
}
