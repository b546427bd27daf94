/* GNU addr2line. */
#include <getopt.h>
#include <inttypes.h>

#include "common/version.h"
#include "query/dropin/dropin.h"
#include "query/output/demangle.h"
#include "query/resolve/loose_file.h"
#include "query/resolve/names.h"

static const char help[] = "Usage: addr2line [OPTION]... [ADDRESS | SYMBOL+OFFSET]...\n"
			   "symq's stand-in for GNU addr2line. Without an address, it reads them from stdin.\n"
			   "  -e, --exe=FILE          the program or library (default: a.out)\n"
			   "  -a, --addresses         show each address\n"
			   "  -f, --functions         show function names\n"
			   "  -i, --inlines           show the functions that the code was inlined into\n"
			   "  -p, --pretty-print      one line for each frame\n"
			   "  -s, --basenames         show files without their folders\n"
			   "  -C, --demangle[=STYLE]  auto, gnu-v3, rust or none\n"
			   "  -j, --section=NAME      numbers are offsets in this section\n"
			   "  -b, --target=NAME       any ELF target\n"
			   "  -R, --recurse-limit; -r, --no-recurse-limit\n"
			   "  -h, --help; -v, --version\n";

struct addr2line {
	struct dropin dropin;
	const char *path, *section;
	struct target *target;
};

static bool is_symbol_request(const char *request)
{
	return *request && !is_digit(*request) && ((*request & ~0x20) > 'F' || strchr(request, '+'));
}

/* `*address` is left alone where no symbol, or more than one, has the name. */
static bool look_up_symbol(struct addr2line *tool, char *request, uint64_t *address, struct answer *answer)
{
	char *end = request + strcspn(request, " \t+");
	const char *plus = skip_blanks(end);
	uint64_t offset = *plus == '+' ? strtoull(plus + 1, NULL, 0) : 0;
	struct section_info section;
	struct symbol_info symbol;

	*end = 0;

	enum symq_status status = only_symbol_named(tool->target->index, request, &symbol);

	if (status == SYMQ_AMBIGUOUS)
		say("%s: several symbols have this name; `symq -e %s %s` lists them", request, tool->path, request);
	if (status != SYMQ_FOUND)
		return status != SYMQ_ERROR;
	if (!index_section(tool->target->index, symbol.section, &section))
		return false;
	*address = symbol.key - section.key + section.address + offset;
	if (!(section.flags & SECTION_NO_ADDRESS))
		return look_up_number(tool->target, *address, answer);
	return *address >= section.size ||
	       lookup_key(tool->target->index, symbol.key + offset, &answer->location) != SYMQ_ERROR;
}

static bool look_up(struct addr2line *tool, char *request, uint64_t *address, struct answer *answer)
{
	const char *cursor = request;

	*answer = (struct answer){ .target = tool->target, .location.status = SYMQ_ABSENT };
	if (is_symbol_request(request))
		return look_up_symbol(tool, request, address, answer);
	/* Clients end a request with what is no number, or with the highest one. Neither may resolve. */
	if (!scan_hex(&cursor, address) || *address == UINT64_MAX)
		return true;
	if (tool->section)
		return symq_lookup_section(tool->target->index, tool->section, *address, &answer->location) !=
		       SYMQ_ERROR;
	return look_up_number(tool->target, wrap_address(tool->target, *address), answer);
}

static void put_frame(struct dropin *dropin, const struct symq_frame *frame)
{
	if (dropin->with_functions) {
		put_function(dropin, frame->function);
		put(&dropin->output, dropin->is_pretty ? " at " : "\n");
	}
	put_file(dropin, frame->file);
	put_char(&dropin->output, ':');
	if (frame->line)
		put_decimal(&dropin->output, frame->line);
	put(&dropin->output, frame->line ? "\n" : "?\n");
}

static bool serve(void *context, char *request)
{
	struct addr2line *tool = context;
	struct dropin *dropin = &tool->dropin;
	struct answer answer;
	struct frames frames;
	uint64_t address = 0;

	if (!look_up(tool, request, &address, &answer) || !read_frames_or_symbol(&answer, &frames))
		return false;
	if (dropin->with_addresses)
		put_format(&dropin->output, "0x%0*" PRIx64 "%s", tool->target->entry.flags & OBJECT_IS_64_BIT ? 16 : 8,
			   wrap_address(tool->target, address), dropin->is_pretty ? ": " : "\n");
	if (!frames.count)
		put(&dropin->output, !dropin->with_functions ? "??:0\n"
				     : dropin->is_pretty     ? "?? ??:0\n"
							     : "??\n??:0\n");
	for (size_t i = 0; i < frames.count && (!i || dropin->with_inlines); i++) {
		put(&dropin->output, i && dropin->is_pretty ? " (inlined by) " : "");
		put_frame(dropin, &frames.list[i]);
	}
	return true;
}

static bool take_option(int code, struct addr2line *tool)
{
	struct dropin *dropin = &tool->dropin;

	dropin->with_addresses |= code == 'a';
	dropin->with_functions |= code == 'f';
	dropin->with_inlines |= code == 'i';
	dropin->is_pretty |= code == 'p';
	dropin->with_base_names |= code == 's';
	switch (code) {
	case 'e':
		tool->path = optarg;
		return true;
	case 'j':
		tool->section = optarg;
		return true;
	case 'b':
		return starts_with(optarg, "elf") || fail("target %s is not supported: only ELF files are", optarg);
	case 'C':
		dropin->demangle = !optarg || !equal(optarg, "none");
		return !optarg || !dropin->demangle || equal(optarg, "auto") || equal(optarg, "gnu-v3") ||
		       equal(optarg, "rust") || fail("demangling style %s is not supported", optarg);
	default:
		return code != '?' || fail("see `addr2line --help` for the options that this stand-in takes");
	}
}

static bool open_file(struct addr2line *tool)
{
	struct section_info section;
	uint32_t number = 0;

	tool->target = target_of_file(&tool->dropin.targets, tool->path);
	if (!tool->target || !target_index(&tool->dropin.targets, tool->target))
		return false;

	enum symq_status status =
		tool->section ? next_section_named(tool->target->index, tool->section, &number, &section) : SYMQ_FOUND;

	return status == SYMQ_FOUND ||
	       (status == SYMQ_ABSENT && fail("%s: cannot find section %s", tool->path, tool->section));
}

static int run(struct addr2line *tool, int argc, char **argv)
{
	static const struct option options[] = {
		{ "addresses", no_argument, NULL, 'a' },
		{ "basenames", no_argument, NULL, 's' },
		{ "demangle", optional_argument, NULL, 'C' },
		{ "exe", required_argument, NULL, 'e' },
		{ "functions", no_argument, NULL, 'f' },
		{ "inlines", no_argument, NULL, 'i' },
		{ "pretty-print", no_argument, NULL, 'p' },
		{ "section", required_argument, NULL, 'j' },
		{ "target", required_argument, NULL, 'b' },
		{ "recurse-limit", no_argument, NULL, 'R' },
		{ "recursion-limit", no_argument, NULL, 'R' },
		{ "no-recurse-limit", no_argument, NULL, 'r' },
		{ "no-recursion-limit", no_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{ 0 },
	};
	bool is_ready = true;

	for (int code; is_ready && (code = getopt_long(argc, argv, "ab:Ce:fij:psrRhHvV", options, NULL)) != -1;) {
		if (strchr("hHvV", code)) {
			put(&tool->dropin.output,
			    strchr("hH", code) ? help : "GNU addr2line stand-in (symq) " SYMQ_VERSION "\n");
			text_flush(&tool->dropin.output);
			return EXIT_SUCCESS;
		}
		is_ready = take_option(code, tool);
	}
	if (is_ready && open_file(tool))
		return serve_requests(&tool->dropin, argv + optind, argc - optind, serve, tool);
	say("%s", error_message());
	return EXIT_FAILURE;
}

int addr2line_main(int argc, char **argv)
{
	struct addr2line tool = { .path = "a.out" };
	int status = run(&tool, argc, argv);

	text_free(&tool.dropin.output);
	targets_deinit(&tool.dropin.targets);
	return status;
}
