/* symq: its options, and which of its jobs they ask for. */
#include <getopt.h>
#include <sys/stat.h>

#include "common/version.h"
#include "query/cli/ask.h"
#include "query/decode/decode.h"
#include "query/dropin/dropin.h"
#include "query/resolve/loose_file.h"

static const char help[] =
	"Usage: symq [OPTION]... [QUERY]...      without a QUERY, one a line from stdin\n"
	"       symq --decode [OPTION]... [FILE]  annotate a crash log\n"
	"Gives the symbol, file, line and inline chain of an address, from the database that symdb builds.\n"
	"\n"
	"A QUERY is a hex address, NAME, NAME+0xOFF, NAME+0xOFF/0xSIZE or .SECTION+0xOFF, and may end in [MODULE].\n"
	"\n"
	"Where to look (default: every object):\n"
	"  -e OBJECT        a file, a build ID or its start, or a name such as libc.so.6 or xfs\n"
	"  -k KERNEL        a release or vmlinux build ID: that kernel and its modules\n"
	"  --db DIR         default: $SYMQ_DB, else ~/.local/share/symq, else /var/lib/symq\n"
	"What a number is (default: a link address, as nm shows it):\n"
	"  --slide HEX      a runtime address, HEX above the link address\n"
	"  --kallsyms FILE  a runtime address in the kernel or a module, by a copy of /proc/kallsyms\n"
	"  --modules FILE   a runtime address in a module, by a copy of /proc/modules\n"
	"  --maps FILE      a runtime address in a process, by a copy of /proc/PID/maps\n"
	"  --file-offset    an offset in the file\n"
	"  --return         a return address: answer for the call before it\n"
	"  --explain        unknown: list every reading\n"
	"Output:\n"
	"  --json           one line for each query\n"
	"  --no-demangle    raw names\n"
	"  --source DIR     show the source lines, from this tree\n"
	"Other jobs:\n"
	"  --search GLOB    list the symbols whose raw or demangled name matches\n"
	"  --shim-dir       print the folder of the addr2line and llvm-symbolizer drop-ins\n"
	"  --help, --version\n"
	"\n"
	"Examples:\n"
	"  symq ffffffff818990f6\n"
	"  symq -k 6.1.0-50-cloud-amd64 'xfs_trans_commit+0x8 [xfs]'\n"
	"  symq -e libc.so.6 qsort+0x4\n"
	"  dmesg | symq --decode\n"
	"\n"
	"Exit status: 0 every query was found; 1 some were not; 2 could not run, or met a damaged index.\n";

enum option_code {
	OPTION_DB = 256,
	OPTION_SLIDE,
	OPTION_KALLSYMS,
	OPTION_MODULES,
	OPTION_MAPS,
	OPTION_FILE_OFFSET,
	OPTION_RETURN,
	OPTION_EXPLAIN,
	OPTION_JSON,
	OPTION_NO_DEMANGLE,
	OPTION_SOURCE,
	OPTION_SEARCH,
	OPTION_DECODE,
	OPTION_SHIM_DIR,
	OPTION_VERSION,
};

static const struct option options[] = {
	{ "db", required_argument, NULL, OPTION_DB },
	{ "slide", required_argument, NULL, OPTION_SLIDE },
	{ "kallsyms", required_argument, NULL, OPTION_KALLSYMS },
	{ "modules", required_argument, NULL, OPTION_MODULES },
	{ "maps", required_argument, NULL, OPTION_MAPS },
	{ "file-offset", no_argument, NULL, OPTION_FILE_OFFSET },
	{ "return", no_argument, NULL, OPTION_RETURN },
	{ "explain", no_argument, NULL, OPTION_EXPLAIN },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "no-demangle", no_argument, NULL, OPTION_NO_DEMANGLE },
	{ "source", required_argument, NULL, OPTION_SOURCE },
	{ "search", required_argument, NULL, OPTION_SEARCH },
	{ "decode", no_argument, NULL, OPTION_DECODE },
	{ "shim-dir", no_argument, NULL, OPTION_SHIM_DIR },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct invocation {
	const char *folder, *object, *kernel, *glob;
	struct space_options space;
	struct output output;
	bool is_return, decode, no_demangle;
	int information; /* the option that asks only for that */
};

static bool take_slide(struct space_options *space)
{
	bool is_negative = *optarg == '-';

	space->has_slide = parse_hex(optarg + is_negative, &space->slide);
	space->slide = is_negative ? -space->slide : space->slide;
	return space->has_slide || fail("--slide takes a hex number, not '%s'", optarg);
}

static bool take_option(int code, const char *typed, struct invocation *invocation)
{
	const struct {
		int code;
		const char **string;
		bool *flag;
	} settings[] = {
		{ OPTION_DB, &invocation->folder },
		{ 'e', &invocation->object },
		{ 'k', &invocation->kernel },
		{ OPTION_SEARCH, &invocation->glob },
		{ OPTION_KALLSYMS, &invocation->space.kallsyms },
		{ OPTION_MODULES, &invocation->space.modules },
		{ OPTION_MAPS, &invocation->space.maps },
		{ OPTION_SOURCE, &invocation->output.source_tree },
		{ OPTION_FILE_OFFSET, NULL, &invocation->space.file_offset },
		{ OPTION_EXPLAIN, NULL, &invocation->space.explain },
		{ OPTION_RETURN, NULL, &invocation->is_return },
		{ OPTION_JSON, NULL, &invocation->output.json },
		{ OPTION_NO_DEMANGLE, NULL, &invocation->no_demangle },
		{ OPTION_DECODE, NULL, &invocation->decode },
	};

	array_each (setting, settings) {
		if (setting->code != code)
			continue;
		if (setting->flag)
			return *setting->flag = true;
		if (*setting->string && !equal(*setting->string, optarg))
			return fail("'%s' and '%s' were given for one option", *setting->string, optarg);
		*setting->string = optarg;
		return *optarg || fail("an option's value is empty");
	}
	if (code == '?' || code == ':')
		return fail(code == '?' ? "no option '%s'" : "%s needs a value", typed);
	if (code == OPTION_SLIDE)
		return take_slide(&invocation->space);
	invocation->information = code;
	return true;
}

static bool check_usage(const struct invocation *invocation, size_t argument_count)
{
	const struct space_options *space = &invocation->space;
	const char *tree = invocation->output.source_tree;
	struct stat status;

	if (space->file_offset + !!space->maps + !!space->kallsyms +
		    (space->has_slide || (space->modules && !space->kallsyms)) >
	    1)
		return fail("--file-offset, --maps, --kallsyms and --slide each say what a number is; give one");
	if (invocation->glob && (argument_count || invocation->decode))
		return fail("--search takes one glob and no query; quote the glob");
	if (invocation->decode && argument_count > 1)
		return fail("--decode takes one log");
	if (invocation->decode && (space->file_offset || space->explain || invocation->is_return))
		return fail(
			"a log says what its numbers are, so --decode takes no --file-offset, --explain or --return");
	return !tree || (stat(tree, &status) == 0 && S_ISDIR(status.st_mode)) ||
	       fail("--source %s: not a folder", tree);
}

static int inform(int code, text *buffer)
{
	if (code == OPTION_SHIM_DIR) {
		auto_free char *expected = beside_program("../libexec/symq");
		auto_free char *folder = realpath(expected, NULL);

		if (!folder) {
			say("%s: %s; the drop-ins are not installed", expected, strerror(errno));
			return EXIT_TROUBLE;
		}
		put_format(buffer, "%s\n", folder);
	} else {
		put(buffer, code == OPTION_VERSION ? "symq " SYMQ_VERSION "\n" : help);
	}
	text_flush(buffer);
	return EXIT_SUCCESS;
}

static int run(struct invocation *invocation, char **arguments, size_t count)
{
	CLEANUP(resolver_deinit) struct resolver resolver;
	struct output *output = &invocation->output;

	if (!resolver_init(&resolver, invocation->folder, invocation->object, invocation->kernel, &invocation->space)) {
		say("%s", error_message());
		return EXIT_TROUBLE;
	}
	/* JSON has both forms of a name in any case. */
	output->demangle = output->json || !invocation->no_demangle;
	output->colour = !output->json && !*or_empty(getenv("NO_COLOR")) && !equal(or_empty(getenv("TERM")), "dumb") &&
			 isatty(STDOUT_FILENO);
	if (invocation->decode)
		return decode_log(&resolver, output, count && !equal(*arguments, "-") ? *arguments : NULL);
	if (invocation->glob)
		return ask_glob(&resolver, output, invocation->glob);
	return count ? ask_arguments(&resolver, output, invocation->is_return, arguments, count)
		     : ask_stdin(&resolver, output, invocation->is_return);
}

int main(int argc, char **argv)
{
	struct invocation invocation = { 0 };
	bool is_valid = true;

	if (ends_with(program_invocation_short_name, "addr2line"))
		return addr2line_main(argc, argv);
	if (starts_with(program_invocation_short_name, "llvm-symbolizer"))
		return llvm_symbolizer_main(argc, argv);
	for (int code; is_valid && (code = getopt_long(argc, argv, ":e:k:h", options, NULL)) != -1;)
		is_valid = take_option(code, argv[optind - 1], &invocation);
	if (!is_valid || (!invocation.information && !check_usage(&invocation, (size_t)(argc - optind)))) {
		say("%s; see `symq --help`", error_message());
		return EXIT_TROUBLE;
	}
	int status = invocation.information ? inform(invocation.information, &invocation.output.buffer)
					    : run(&invocation, argv + optind, (size_t)(argc - optind));

	text_free(&invocation.output.buffer);
	return status;
}
