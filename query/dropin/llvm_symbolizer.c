/* llvm-symbolizer. */
#include <getopt.h>

#include "common/version.h"
#include "query/dropin/llvm_reply.h"
#include "query/lib/lookup.h"

/* In bytes. Compilers leave a few instructions without a line. */
#define MAX_LINE_ZERO_RUN (64U << 10)

static const char help[] =
	"Usage: llvm-symbolizer [OPTION]... [[CODE | DATA | FRAME] [FILE] ADDRESS | SYMBOL[+OFFSET]]...\n"
	"symq's stand-in for llvm-symbolizer. Without a request, it reads them from stdin.\n"
	"  -e, --obj=FILE, --exe=FILE   the file that all requests are about\n"
	"  -i, --inlines, --no-inlines  (default: with)\n"
	"  -C, --demangle, --no-demangle  (default: demangled)\n"
	"  -f, --functions[=linkage|none]\n"
	"  -a, --addresses; -p, --pretty-print; -s, --basenames\n"
	"  --output-style=LLVM|GNU|JSON\n"
	"  --skip-line-zero             give the line before, where code has none\n"
	"  --default-arch=ARCH          has no effect on ELF files\n"
	"  @FILE                        read more arguments from FILE\n"
	"  -h, --help; -v, --version\n";

static bool parse_number(const char *word, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(word, &end, 0);
	return is_digit(*word) && !errno && (!*end || is_blank(*end));
}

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
	if (is_digit(*cursor) || !*cursor || request->kind != REQUEST_CODE)
		return parse_number(cursor, &request->address);

	char *symbol = line + (cursor - line);

	symbol[strcspn(symbol, " \t")] = 0;

	char *plus = strrchr(symbol, '+');

	request->symbol = symbol;
	if (plus && parse_number(plus + 1, &request->address))
		*plus = 0;
	else
		request->address = 0;
	return true;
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

	/* The lines of shared code may be those of another function than the symbol. */
	if (answer->location.symbol && !is_shared_code(answer))
		frames->list[named].function = answer->location.symbol;
	frames->count = with_inlines ? frames->count : 1;
	return true;
}

/* Looks no further back than the symbol's start. */
static bool skip_line_zero(struct reply *reply)
{
	const struct symq_index *index = reply->answer.target->index;
	struct symq_frame *innermost = reply->frames.list;
	struct symq_frame earlier = { 0 };
	struct symq_location location;
	uint64_t key;

	if (!location_key(index, &reply->answer.location, &key))
		return false;
	for (uint64_t back = 1; !earlier.line && back <= min_u64(reply->answer.location.offset, MAX_LINE_ZERO_RUN);
	     back++)
		if (lookup_key(index, key - back, &location) == SYMQ_ERROR ||
		    symq_next_frame(index, &location, &earlier) == SYMQ_ERROR)
			return false;
	reply->is_approximate = earlier.line;
	if (earlier.line) {
		innermost->file = earlier.file;
		innermost->line = earlier.line;
		innermost->column = earlier.column;
	}
	return true;
}

static bool answer_address(const struct symbolizer *tool, struct target *target, uint64_t address, struct reply *reply)
{
	const struct symq_frame *innermost = reply->frames.list;

	if ((target && !look_up_number(target, address, &reply->answer)) ||
	    !read_llvm_frames(tool, &reply->answer, &reply->frames))
		return false;
	return !tool->skips_line_zero || !innermost->file || innermost->line || skip_line_zero(reply);
}

/* Each definition gives its innermost line, under the symbol's name. One without a line there gives nothing. */
static bool answer_symbol(struct target *target, const struct request *request, struct frames *frames)
{
	struct name_search search;
	struct symbol_info symbol;
	enum symq_status status = SYMQ_ABSENT;

	if (!name_search_begin(target->index, request->symbol, &search))
		return false;
	while (frames->count < ARRAY_COUNT(frames->list) &&
	       (status = name_search_next(target->index, &search, &symbol)) == SYMQ_FOUND) {
		struct symq_frame *frame = &frames->list[frames->count];
		struct answer answer = { .target = target };

		if (request->address && request->address >= symbol.size)
			continue;
		if (lookup_key(target->index, symbol.key + request->address, &answer.location) == SYMQ_ERROR ||
		    (status = symq_next_frame(target->index, &answer.location, frame)) == SYMQ_ERROR)
			return false;
		if (status == SYMQ_FOUND && !is_shared_code(&answer))
			frame->function = symbol.name;
		frames->count += status == SYMQ_FOUND && frame->file;
	}
	return status != SYMQ_ERROR;
}

/* A request that makes no sense gets a miss, since the client is waiting for a whole reply. */
static bool serve(void *context, char *line)
{
	struct symbolizer *tool = context;
	auto_free char *parts = must_copy(line);
	struct request request = { 0 };
	struct reply reply;

	request.is_valid = parse_request(tool, parts, &request);
	if (!request.is_valid && *line)
		say("'%.200s': expected %s", line, tool->path ? "an address" : "a file and an address");

	const struct opened_file *file = request.is_valid ? open_file(tool, request.path) : NULL;
	struct target *target = file ? file->target : NULL;

	/* The list of frames is too long to clear for each request. */
	reply.answer = (struct answer){ .location.status = SYMQ_ABSENT };
	reply.error = file ? file->error : "unable to parse arguments";
	reply.frames.count = 0;
	reply.is_approximate = false;
	if (request.symbol ? target && !answer_symbol(target, &request, &reply.frames)
			   : !answer_address(tool, target, request.address, &reply))
		return false;
	put_reply(tool, &request, &reply);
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
	tool->skips_line_zero |= code == 'Z';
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
		{ "skip-line-zero", no_argument, NULL, 'Z' },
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
