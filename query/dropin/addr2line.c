/* GNU addr2line. */
#include <getopt.h>
#include <libiberty/demangle.h>
#undef hex_value /* libiberty has one too */

#include "common/shell.h"
#include "common/version.h"
#include "query/dropin/dropin.h"
#include "query/output/demangle.h"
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
			   "  @FILE                   read more arguments from FILE\n"
			   "  -h, --help; -v, --version\n";

struct addr2line {
	struct dropin dropin;
	const char *path, *section;
	struct target *target;
	int only_language; /* DMGL_GNU_V3 or DMGL_RUST; 0 to demangle both */
};

/* As in binutils, `count` is the number 0xc, and `count+0` is a symbol. */
static bool is_symbol_request(const char *request)
{
	return *request && !is_digit(*request) && ((*request & ~0x20) > 'F' || strchr(request, '+'));
}

/* Reads every symbol, as the name table has only raw names. */
static enum symq_status only_symbol_demangled_as(const struct symq_index *index, const char *name,
						 struct symbol_info *found)
{
	enum symq_status status = SYMQ_ABSENT;
	struct symbol_info symbol;

	for (uint32_t number = 1; number <= index_symbol_count(index); number++) {
		if (!index_symbol(index, number, &symbol))
			return SYMQ_ERROR;
		if (symbol.origin == ORIGIN_PLT || !equal(shown_name(symbol.name, true), name))
			continue;
		if (status == SYMQ_FOUND && symbol.key != found->key)
			return SYMQ_AMBIGUOUS;
		status = SYMQ_FOUND;
		*found = symbol;
	}
	return status;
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

	if (status == SYMQ_ABSENT && strpbrk(request, "(:"))
		status = only_symbol_demangled_as(tool->target->index, request, &symbol);
	if (status == SYMQ_AMBIGUOUS)
		say("%s: several symbols have this name; `symq -e %s %s` lists them", request,
		    shell_word(tool->path).text, shell_word(request).text);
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
	char *end;

	*answer = (struct answer){ .target = tool->target, .location.status = SYMQ_ABSENT };
	if (is_symbol_request(request))
		return look_up_symbol(tool, request, address, answer);
	/* Clients end a request with what is no number, or with the highest one. Neither may resolve. */
	if (hex_value(*request) < 0 || (*address = strtoull(request, &end, 16)) == UINT64_MAX || *end == 'x')
		return true;
	if (tool->section)
		return symq_lookup_section(tool->target->index, tool->section, *address, &answer->location) !=
		       SYMQ_ERROR;
	return look_up_number(tool->target, wrap_address(tool->target, *address), answer);
}

/* binutils has no name for a variable or a PLT stub. */
static bool read_binutils_frames(const struct answer *answer, struct frames *frames)
{
	const struct symq_index *index = answer->target->index;
	struct section_info section;
	struct symbol_info symbol;

	if (!read_frames_or_symbol(answer, frames))
		return false;
	if (!is_found(answer) || frames->list->file)
		return true;
	if (!index_symbol(index, location_symbol(&answer->location), &symbol) ||
	    !index_section(index, symbol.section, &section))
		return false;
	if (symbol.origin == ORIGIN_PLT || !(section.flags & SECTION_EXECUTABLE || symbol.flags & SYMBOL_FUNCTION))
		frames->count = 0;
	return true;
}

static void put_address(struct addr2line *tool, uint64_t address)
{
	text *output = &tool->dropin.output;

	put(output, "0x");
	for (int shift = tool->target->entry.flags & OBJECT_IS_64_BIT ? 60 : 28; shift >= 0; shift -= 4)
		put_char(output, "0123456789abcdef"[address >> shift & 15]);
	put(output, tool->dropin.is_pretty ? ": " : "\n");
}

static void put_function(struct addr2line *tool, const char *name)
{
	const char *plain = tool->dropin.demangle ? demangle(name) : NULL;
	/* Only a name that demangle() took: it refuses those that expand without end. */
	auto_free char *in_one_language = plain && tool->only_language
						  ? cplus_demangle(name, DMGL_PARAMS | DMGL_ANSI | tool->only_language)
						  : NULL;

	put_printable(&tool->dropin.output, (tool->only_language ? in_one_language : plain) ?: name);
}

static void put_frame(struct addr2line *tool, const struct symq_frame *frame)
{
	struct dropin *dropin = &tool->dropin;

	if (dropin->with_functions) {
		put_function(tool, frame->function ?: "??");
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

	if (!look_up(tool, request, &address, &answer) || !read_binutils_frames(&answer, &frames))
		return false;
	if (dropin->with_addresses)
		put_address(tool, address);
	if (!frames.count)
		put(&dropin->output, !dropin->with_functions ? "??:0\n"
				     : dropin->is_pretty     ? "?? ??:0\n"
							     : "??\n??:0\n");
	for (size_t i = 0; i < frames.count && (!i || dropin->with_inlines); i++) {
		put(&dropin->output, i && dropin->is_pretty ? " (inlined by) " : "");
		put_frame(tool, &frames.list[i]);
	}
	return true;
}

static bool take_demangling_style(struct addr2line *tool, const char *style)
{
	tool->dropin.demangle = !equal(style, "none");
	tool->only_language = equal(style, "gnu-v3") ? DMGL_GNU_V3 : equal(style, "rust") ? DMGL_RUST : 0;
	return !tool->dropin.demangle || tool->only_language || equal(style, "auto") ||
	       fail("demangling style %s is not supported", style);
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
		return take_demangling_style(tool, optarg ?: "auto");
	default:
		return code != '?' || fail("see `addr2line --help` for the options that this stand-in takes");
	}
}

static bool open_file(struct addr2line *tool)
{
	struct section_info section;
	uint32_t number = 0;

	tool->target = dropin_open(&tool->dropin, tool->path);
	if (!tool->target)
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

	for (int code; (code = getopt_long(argc, argv, "ab:Ce:fij:psrRhHvV", options, NULL)) != -1;) {
		if (code == 'h' || code == 'H')
			return dropin_print(&tool->dropin, help);
		if (code == 'v' || code == 'V')
			return dropin_print(&tool->dropin, "GNU addr2line stand-in (symq) " SYMQ_VERSION "\n");
		if (!take_option(code, tool))
			return dropin_fail();
	}
	if (!open_file(tool))
		return dropin_fail();
	return serve_requests(&tool->dropin, argv + optind, argc - optind, serve, tool);
}

int addr2line_main(int argc, char **argv)
{
	struct addr2line tool = { .path = "a.out" };

	dropin_expand_arguments(&tool.dropin, &argc, &argv);

	int status = run(&tool, argc, argv);

	dropin_deinit(&tool.dropin);
	return status;
}
