/* symdb: its options and commands. */
#include <getopt.h>
#include <locale.h>
#include <signal.h>

#include "build-db/commands/commands.h"
#include "build-db/commands/crashes.h"
#include "common/scan.h"
#include "common/threads.h"
#include "common/version.h"
#include "query/lib/catalog.h"

#define MAX_JOBS 256

static const char help[] =
	"Usage: symdb [--db DIR] COMMAND [OPTION]... [ARGUMENT]...\n"
	"Indexes kernels, modules, programs and libraries into the database that symq reads.\n"
	"\n"
	"  add PATH...           index ELF files, vmlinuz, folders, packages, a System.map or a kallsyms copy\n"
	"                        or, for a core, vmcore or log, the files of this machine that it needs\n"
	"    -j N                  use N cores (default: all)\n"
	"    --exclude GLOB        leave out the files and folders that match; can be repeated\n"
	"    --dry-run             only show what would be read\n"
	"    --force               read unchanged inputs too\n"
	"    --lean                leave out types, variables and calls (index takes it too)\n"
	"    --release RELEASE     the kernel release of a System.map or kallsyms copy\n"
	"    --time-limit SECONDS  give up on a file after this long (default: grows with its size)\n"
	"  list [GLOB]           show the objects whose name, release or ID matches\n"
	"    --kernels             only kernels\n"
	"    --failures            the files that could not be read, and why\n"
	"  verify                check every checksum, and the catalog against the files\n"
	"  remove OBJECT...      remove an object, or a kernel with its modules\n"
	"  prune --keep-days N   remove the objects whose sources were last seen over N days ago\n"
	"    --force               also those of a folder that has lost all its inputs\n"
	"    --dry-run             only show what prune or remove would remove\n"
	"  merge DIR...          take in other databases\n"
	"  export --to DIR OBJECT...\n"
	"                        copy objects, packages or kernels into the database DIR\n"
	"                        an OBJECT is an ID, a path, or NAME[:ARCH][=VERSION];\n"
	"                        a core, vmcore or log stands for all that it needs\n"
	"  rebuild               make a new catalog from the index files\n"
	"  index FILE OUTPUT [INDEX]\n"
	"                        write one file's index, with no database; add what INDEX holds\n"
	"\n"
	"  --db DIR              default: $SYMQ_DB, else ~/.local/share/symq\n"
	"  --json                print JSON (add, list, merge, export, rebuild)\n"
	"  --help, --version\n"
	"\n"
	"Examples:\n"
	"  symdb add linux-image-6.1.0-50-amd64-dbg_6.1.176-1_amd64.deb\n"
	"  symdb add /usr/lib/x86_64-linux-gnu/libc.so.6\n"
	"  symdb list --kernels\n"
	"\n"
	"Exit status: 0 done; 1 some input failed, or verify found damage; 2 could not run.\n";

struct command {
	const char *name;
	int (*run)(const struct invocation *invocation);
	size_t least_arguments, most_arguments;
	const char *options; /* the codes in options[] of those that it takes */
	bool only_reads;     /* the database that --db names */
};

static const struct command commands[] = {
	{ "add", add_with_crashes, 1, SIZE_MAX, "jfJrtxnl" },
	{ "list", list_command, 0, 1, "kFJ", .only_reads = true },
	{ "verify", verify_command, 0, 0, "", .only_reads = true },
	{ "remove", remove_command, 1, SIZE_MAX, "n" },
	{ "prune", prune_command, 0, 0, "Knf" },
	{ "merge", merge_command, 1, SIZE_MAX, "J" },
	{ "export", export_command, 1, SIZE_MAX, "oJ", .only_reads = true },
	{ "rebuild", rebuild_command, 0, 0, "J" },
	{ "index", index_command, 2, 3, "jtl" },
};

static const struct option options[] = {
	{ "db", required_argument, NULL, 'd' },
	{ "jobs", required_argument, NULL, 'j' },
	{ "force", no_argument, NULL, 'f' },
	{ "lean", no_argument, NULL, 'l' },
	{ "json", no_argument, NULL, 'J' },
	{ "release", required_argument, NULL, 'r' },
	{ "time-limit", required_argument, NULL, 't' },
	{ "kernels", no_argument, NULL, 'k' },
	{ "failures", no_argument, NULL, 'F' },
	{ "dry-run", no_argument, NULL, 'n' },
	{ "keep-days", required_argument, NULL, 'K' },
	{ "exclude", required_argument, NULL, 'x' },
	{ "to", required_argument, NULL, 'o' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

static const char *option_name(int code)
{
	const struct option *option = options;

	while (option->val != code)
		option++;
	return option->name;
}

static bool parse_number(int code, uint64_t least, uint64_t most, uint64_t *number)
{
	return (parse_decimal(optarg, number) && *number >= least && *number <= most) ||
	       fail("--%s takes a number from %zu to %zu, not '%s'", option_name(code), (size_t)least, (size_t)most,
		    optarg);
}

/* In a cluster such as `-vv`, getopt has not yet passed the word, so only the letter is known. */
static bool is_known_option(int code, const char *word)
{
	if (code == ':')
		return fail("%s needs a value", word);
	if (code == '?' && optopt && !(starts_with(word, "--") && strchr(word, '=')))
		return fail("no option '-%c'", optopt);
	return code != '?' || fail("no option '%s'", word);
}

static bool take_option(int code, struct invocation *invocation)
{
	uint64_t number = 0;
	bool is_valid = true;

	switch (code) {
	case 'd':
		invocation->folder = optarg;
		return *optarg || fail("--db takes a folder");
	case 'j':
		is_valid = parse_number(code, 1, UINT16_MAX, &number);
		invocation->add.jobs = (unsigned)min_u64(number, MAX_JOBS);
		break;
	case 't':
		is_valid = parse_number(code, 1, INT32_MAX, &number);
		invocation->add.time_limit = (unsigned)number;
		break;
	case 'K':
		is_valid = parse_number(code, 0, INT32_MAX, &number);
		invocation->keep_days = (int64_t)number;
		break;
	case 'o':
		invocation->destination = optarg;
		return *optarg || fail("--to takes a folder");
	case 'x':
		/* The paths of a walk have no `./`, and a shell completes a folder's name with a slash. */
		optarg += starts_with(optarg, "./") ? strlen("./") : 0;
		vector_push(&invocation->excluded, must_copy_part(optarg, strlen(optarg) - ends_with(optarg, "/")));
		break;
	case 'r':
		invocation->add.release = optarg;
		break;
	default:
		invocation->add.force |= code == 'f';
		invocation->add.is_lean |= code == 'l';
		invocation->json |= code == 'J';
		invocation->kernels |= code == 'k';
		invocation->failures |= code == 'F';
		invocation->dry_run |= code == 'n';
	}
	return is_valid;
}

static bool check_usage(const struct command *command, const bool given[], const struct invocation *invocation)
{
	for (const struct option *option = options; option->name; option++)
		if (given[option->val] && option->val != 'd' && !strchr(command->options, option->val))
			return fail("%s does not take --%s", command->name, option->name);
	if (invocation->argument_count < command->least_arguments)
		return fail("%s needs more arguments", command->name);
	if (invocation->argument_count > command->most_arguments)
		return fail("too many arguments for %s", command->name);
	if (invocation->kernels && invocation->failures)
		return fail("give --kernels or --failures, not both");
	if (command->run == export_command && !invocation->destination)
		return fail("export needs --to, the folder of the new database");
	if (command->run == prune_command && invocation->keep_days < 0)
		return fail("prune needs --keep-days; it has no default, as an index may be the only copy left");
	return true;
}

static int usage_error(void)
{
	say("%s; see `symdb --help`", error_message());
	return EXIT_CANNOT_RUN;
}

static int print(const char *string)
{
	auto_text text output = { 0 };

	put(&output, string);
	text_flush(&output);
	return EXIT_DONE;
}

static int run_command(const char *name, const bool given[], struct invocation *invocation)
{
	array_each (command, commands) {
		if (!equal(command->name, name))
			continue;
		if (!check_usage(command, given, invocation))
			return usage_error();

		auto_free char *folder = invocation->folder ? must_copy(invocation->folder)
							    : default_database_folder(command->only_reads);

		invocation->folder = folder;
		return folder ? command->run(invocation) : cannot_run();
	}
	error_set(0, "no command '%s'", name);
	return usage_error();
}

static void invocation_deinit(struct invocation *invocation)
{
	string_list_free(&invocation->excluded);
}

int main(int argc, char **argv)
{
	CLEANUP(invocation_deinit)
	struct invocation invocation = { .add.jobs = (unsigned)min_u64(core_count(), MAX_JOBS), .keep_days = -1 };
	bool given[UINT8_MAX + 1] = { 0 };

	/* For libarchive, which otherwise loses the names of members that are not ASCII. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* A file size limit is then an error of one write, like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	for (int code; (code = getopt_long(argc, argv, ":j:h", options, NULL)) != -1; given[code] = true) {
		if (code == 'h' || code == 'V')
			return print(code == 'h' ? help : "symdb " SYMQ_VERSION "\n");
		if (!is_known_option(code, argv[optind - 1]) || !take_option(code, &invocation))
			return usage_error();
	}
	if (optind == argc) {
		error_set(0, "no command given");
		return usage_error();
	}
	invocation.arguments = argv + optind + 1;
	invocation.argument_count = (size_t)(argc - optind - 1);
	return run_command(argv[optind], given, &invocation);
}
