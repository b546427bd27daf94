#include "query/cli/options.h"

#include <getopt.h>
#include <sys/stat.h>

#include "common/scan.h"

const char symq_help[] =
	"Usage: symq [OPTION]... [QUERY]...       without a QUERY, one a line from stdin\n"
	"       symq --decode [OPTION]... [FILE]   annotate a crash log, or a vmcore's log\n"
	"       symq --report [OPTION]... FILE...  each crash in logs, cores, vmcores and folders of them\n"
	"       symq --group [OPTION]... FILE...   the same crashes, counted by signature\n"
	"       symq --type NAME[+OFFSET]...       a type's layout, or its member at an offset\n"
	"       symq --core FILE --print EXPR...   globals and memory of a dump, as in 'the_dev->queue[2]->stats'\n"
	"Gives the symbol, file, line and inline chain of an address, from the database that symdb builds.\n"
	"\n"
	"A QUERY is a hex address, NAME, NAME+0xOFF, NAME+0xOFF/0xSIZE, .SECTION+0xOFF or FILE:LINE,\n"
	"and may end in [MODULE]. A NAME may be demangled, or that of a cloned or inlined function.\n"
	"\n"
	"Where to look (default: every object):\n"
	"  -e OBJECT        a file, a build ID or its start, a name such as libc.so.6 or xfs, or NAME=VERSION; "
	"repeatable\n"
	"  -k KERNEL        a release, package version or vmlinux build ID: that kernel and its modules\n"
	"  --db DIR         default: $SYMQ_DB, else ~/.local/share/symq, else /var/lib/symq\n"
	"What a number is (default: a link address, as nm shows it):\n"
	"  --slide HEX      a runtime address, HEX above the link address\n"
	"  --kallsyms FILE  a runtime address in the kernel or a module, by a copy of /proc/kallsyms\n"
	"  --modules FILE   a runtime address in a module, by a copy of /proc/modules\n"
	"  --maps FILE      a runtime address in a process, by a copy of /proc/PID/maps\n"
	"  --core FILE      a runtime address in this core or vmcore\n"
	"  --file-offset    an offset in the file\n"
	"  --return         a return address: answer for the call before it\n"
	"  --explain        unknown: list every reading\n"
	"  --decimal        an offset without 0x is decimal, as gdb and bpftrace print it\n"
	"Output:\n"
	"  --json           one line for each query\n"
	"  --no-demangle    raw names\n"
	"  --source DIR     show the source lines, from this tree\n"
	"  --all            with --report: every task of a vmcore, not only the running ones\n"
	"  --full           with --report: locals, registers and strings too, which may be secret\n"
	"Other jobs:\n"
	"  --search GLOB    list the symbols whose raw or demangled name matches\n"
	"  --shim-dir       print the folder of the addr2line and llvm-symbolizer drop-ins\n"
	"  --help, --version\n"
	"\n"
	"Examples:\n"
	"  symq ffffffff818990f6\n"
	"  symq -k 6.1.0-50-cloud-amd64 'xfs_trans_commit+0x8 [xfs]'\n"
	"  symq -e libc.so.6 qsort+0x4\n"
	"  symq -k 6.1.0-50-cloud-amd64 fs/read_write.c:582\n"
	"  dmesg | symq --decode\n"
	"  symq --report /var/crash/vmcore\n"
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
	OPTION_DECIMAL,
	OPTION_JSON,
	OPTION_NO_DEMANGLE,
	OPTION_SOURCE,
	OPTION_SEARCH,
	OPTION_TYPE,
	OPTION_PRINT,
	OPTION_DECODE,
	OPTION_REPORT,
	OPTION_GROUP,
	OPTION_ALL,
	OPTION_FULL,
	OPTION_CORE,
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
	{ "decimal", no_argument, NULL, OPTION_DECIMAL },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "no-demangle", no_argument, NULL, OPTION_NO_DEMANGLE },
	{ "source", required_argument, NULL, OPTION_SOURCE },
	{ "search", required_argument, NULL, OPTION_SEARCH },
	{ "type", no_argument, NULL, OPTION_TYPE },
	{ "print", no_argument, NULL, OPTION_PRINT },
	{ "decode", no_argument, NULL, OPTION_DECODE },
	{ "report", no_argument, NULL, OPTION_REPORT },
	{ "group", no_argument, NULL, OPTION_GROUP },
	{ "all", no_argument, NULL, OPTION_ALL },
	{ "full", no_argument, NULL, OPTION_FULL },
	{ "core", required_argument, NULL, OPTION_CORE },
	{ "shim-dir", no_argument, NULL, OPTION_SHIM_DIR },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static bool take_slide(struct resolver_options *space)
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
		{ OPTION_DB, &invocation->options.folder },
		{ 'k', &invocation->options.choice.kernel },
		{ OPTION_SEARCH, &invocation->glob },
		{ OPTION_KALLSYMS, &invocation->options.kallsyms },
		{ OPTION_MODULES, &invocation->options.modules },
		{ OPTION_MAPS, &invocation->options.maps },
		{ OPTION_CORE, &invocation->core },
		{ OPTION_SOURCE, &invocation->output.source_tree },
		{ OPTION_FILE_OFFSET, NULL, &invocation->options.file_offset },
		{ OPTION_EXPLAIN, NULL, &invocation->options.explain },
		{ OPTION_DECIMAL, NULL, &invocation->options.decimal },
		{ OPTION_RETURN, NULL, &invocation->is_return },
		{ OPTION_JSON, NULL, &invocation->output.json },
		{ OPTION_NO_DEMANGLE, NULL, &invocation->no_demangle },
		{ OPTION_TYPE, NULL, &invocation->asks_types },
		{ OPTION_PRINT, NULL, &invocation->prints },
		{ OPTION_DECODE, NULL, &invocation->decode },
		{ OPTION_REPORT, NULL, &invocation->report },
		{ OPTION_GROUP, NULL, &invocation->group },
		{ OPTION_ALL, NULL, &invocation->all_tasks },
		{ OPTION_FULL, NULL, &invocation->output.is_full },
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
	if (code == 'e') {
		vector_push(&invocation->options.choice.objects, optarg);
		return *optarg || fail("an option's value is empty");
	}
	if (code == OPTION_SLIDE)
		return take_slide(&invocation->options);
	invocation->information = code == OPTION_SHIM_DIR  ? SHOW_SHIM_DIR
				  : code == OPTION_VERSION ? SHOW_VERSION
							   : SHOW_HELP;
	return true;
}

static bool check_job(const struct invocation *invocation)
{
	const struct resolver_options *space = &invocation->options;
	bool reads_crashes = invocation->decode || invocation->report || invocation->group;

	if (invocation->glob && (invocation->argument_count || reads_crashes))
		return fail("--search takes one glob and no query; quote the glob");
	if (invocation->decode + invocation->report + invocation->group > 1)
		return fail("--decode, --report and --group are different jobs; give one");
	if (invocation->asks_types + invocation->prints + (reads_crashes || invocation->glob) > 1)
		return fail("%s is a job of its own", invocation->prints ? "--print" : "--type");
	if (invocation->prints && (!invocation->core || !invocation->argument_count))
		return fail("--print needs --core FILE and an expression, such as init_task.comm");
	if (invocation->asks_types && !invocation->argument_count)
		return fail("--type needs the name of a type, such as 'struct inode'");
	if (invocation->decode && invocation->argument_count > 1)
		return fail("--decode takes one log");
	if (reads_crashes && (space->file_offset || space->explain || invocation->is_return))
		return fail("a log says what its numbers are, so --%s takes no --file-offset, --explain or --return",
			    invocation->decode   ? "decode"
			    : invocation->report ? "report"
						 : "group");
	if (reads_crashes && invocation->core)
		return fail("--core is for queries; --decode, --report and --group take the dump as their argument");
	if (invocation->output.is_full && !invocation->report)
		return fail("--full goes with --report");
	return !invocation->all_tasks || invocation->report || fail("--all goes with --report");
}

static bool check_usage(const struct invocation *invocation)
{
	const struct resolver_options *space = &invocation->options;
	const char *tree = invocation->output.source_tree;
	bool moves_kernel = space->has_slide || (space->modules && !space->kallsyms);
	struct stat status;

	if (space->file_offset + !!space->maps + !!space->kallsyms + !!invocation->core + moves_kernel > 1)
		return fail(
			"--file-offset, --maps, --kallsyms, --core and --slide each say what a number is; give one");
	if (tree && (stat(tree, &status) != 0 || !S_ISDIR(status.st_mode)))
		return fail("--source %s: not a folder", tree);
	return check_job(invocation);
}

static void choose_output_form(struct invocation *invocation)
{
	struct output *output = &invocation->output;

	/* JSON has both forms of a name in any case. */
	output->demangle = output->json || !invocation->no_demangle;
	output->colour = !output->json && !*or_empty(getenv("NO_COLOR")) && !equal(or_empty(getenv("TERM")), "dumb") &&
			 isatty(STDOUT_FILENO);
}

bool parse_options(int argc, char **argv, struct invocation *invocation)
{
	bool is_valid = true;

	for (int code; is_valid && (code = getopt_long(argc, argv, ":e:k:h", options, NULL)) != -1;)
		is_valid = take_option(code, argv[optind - 1], invocation);
	invocation->arguments = argv + optind;
	invocation->argument_count = (size_t)(argc - optind);
	invocation->options.choice.only_pins =
		invocation->decode || invocation->report || invocation->group || invocation->core;
	choose_output_form(invocation);
	if (is_valid && (invocation->information || check_usage(invocation)))
		return true;
	say("%s; see `symq --help`", error_message());
	return false;
}

void invocation_deinit(struct invocation *invocation)
{
	text_free(&invocation->output.buffer);
	vector_free(&invocation->options.choice.objects);
}
