#include "query/parse/matched_frames.h"

#include "query/parse/lead.h"

/* perf's call chains give a file offset for a frame in a file; older ones gave its address. */
#define MAX_FILE_OFFSET (1ULL << 32)
#define RUST_HASH_DIGITS 16
#define MIN_CRATE_HASH_DIGITS 12

/* What tools print where they know no function or no file. */
static const char *const placeholders[] = { "??",           "???",       "?",           "n/a",     "<null>",
					    "<unknown>",    "[unknown]", "(unknown)",   "unknown", "(null)",
					    "(below main)", "UNKNOWN",   "(not found)", NULL };

static struct span trimmed(struct span span)
{
	struct lead rest = { skip_blanks(span.start), span.start + span.length };

	drop(&rest, "(deleted)");
	drop_blanks(&rest);
	span = between(rest.start, rest.end);
	return rest.end <= rest.start || is_among(span, placeholders) ? (struct span){ "", 0 } : span;
}

/* Only C++ puts blanks in a name, and it closes the brackets that it opens. */
static bool is_plausible(struct span name)
{
	bool has_brackets = false;
	int64_t depth = 0;

	if (memmem(name.start, name.length, "operator", strlen("operator")))
		return true;
	for (const char *next = name.start; depth >= 0 && next < name.start + name.length; next++) {
		depth += (*next == '(' || *next == '<') -
			 (*next == ')' || (*next == '>' && (next == name.start || next[-1] != '-')));
		has_brackets |= depth;
	}
	return !depth && (has_brackets || !memchr(name.start, ' ', name.length));
}

/* Rust's full traces have hashes: in brackets after each crate's name, or as the last part of a function's. */
static char *drop_rust_hashes(char *name)
{
	char *last = name ? strrchr(name, ':') : NULL;
	char *out = name;

	if (last && last > name && last[1] == 'h' && is_hex_word(last + 2) && strlen(last + 2) == RUST_HASH_DIGITS)
		last[-1] = 0;
	for (const char *next = name; next && (*out = *next); out++, next++)
		if (is_word_character(*next) && next[1] == '[' && hex_length(next + 2) >= MIN_CRATE_HASH_DIGITS &&
		    next[2 + hex_length(next + 2)] == ']')
			next += 2 + hex_length(next + 2);
	return name;
}

/* A name is held against the build, so one that is in doubt is left out. */
static char *copy_name(struct span name)
{
	name = trimmed(name);

	const char *version = memchr(name.start, '@', name.length);
	struct lead rest = { name.start, version ?: name.start + name.length };

	/* Ceph gives C functions parentheses too. */
	if (!memchr(name.start, ':', name.length))
		drop(&rest, "()");
	/* Xorg marks a name that was too long for it. */
	if ((version && starts_with(version, "@plt")) || drop(&rest, "...") || !is_plausible(name))
		return NULL;
	return drop_rust_hashes(copy_span(between(rest.start, rest.end)));
}

struct logged_call call_of_match(const struct match *match)
{
	struct span source = trimmed(span_of(match, FIELD_SOURCE));
	struct lead file = { source.start, source.start + source.length };
	uint64_t line = value_of(match, FIELD_LINE);
	const char *number = drop_name(&file).start;

	/* What was taken for the line may be the column. */
	if (!is_digit(*number) || !drop(&file, ":") || !scan_decimal(&number, &line))
		file.end = source.start + source.length;
	return (struct logged_call){ copy_name(span_of(match, FIELD_NAME)), copy_span(between(file.start, file.end)),
				     line };
}

/* Redis writes what it listens on, and its mode, over the arguments that follow its name. */
static bool is_part_of_title(struct span word)
{
	struct lead rest = { word.start, word.start + word.length };

	if (*word.start == '[' || starts_with(word.start, "unixsocket:"))
		return true;
	while (is_digit(last_of(rest)))
		rest.end--;
	return rest.end < word.start + word.length && last_of(rest) == ':';
}

static struct span file_before_title(const char *line, struct span file)
{
	while (is_part_of_title(file) && file.start - line >= 2 && file.start[-1] == ' ' && file.start[-2] != ' ') {
		const char *end = file.start - 1;
		const char *blank = memrchr(line, ' ', (size_t)(end - line));

		file = between(blank ? blank + 1 : line, end);
	}
	return file;
}

/* `[kernel.kallsyms]`, `[xfs]`, `xfs.ko.xz` or `vmlinux`, as profilers name them. Leaves only a module's name. */
static bool take_as_kernel_file(struct location *location)
{
	static const char *const others[] = { "[vdso]", "[vsyscall]", "[heap]", "[stack]", "[anon]", "[JIT]", NULL };
	const char *file = base_name(or_empty(location->module));
	const char *extension = strstr(file, ".ko");
	bool is_vmlinux = starts_with(file, "[kernel.") || starts_with(file, "[guest.") || starts_with(file, "vmlinux");
	char *module = NULL;

	if (extension && (!extension[strlen(".ko")] || extension[strlen(".ko")] == '.'))
		module = copy_span(between(file, extension));
	else if (!is_vmlinux && *file == '[' && ends_with(file, "]") && !is_among(span_of_name(file), others))
		module = copy_span(between(file + 1, file + strlen(file) - 1));
	else if (!is_vmlinux)
		return false;
	if (module)
		spell_as_module(module);
	free(location->module);
	location->module = module;
	return true;
}

static bool is_symbol(const char *name)
{
	while (name && is_name_character(*name))
		name++;
	return name && !*name;
}

/* Profilers print one shape for the kernel, files and unknown code, with and without a name. */
static enum location_kind kind_of_sample(const struct match *match, bool is_in_chain, struct location *location)
{
	bool has_symbol = has_field(match, FIELD_OFFSET) && is_symbol(location->name);

	if (take_as_kernel_file(location))
		return has_symbol ? KERNEL_SYMBOL : KERNEL_ADDRESS;
	if (!location->module)
		return USER_ADDRESS;
	if (has_symbol)
		return USER_SYMBOL;
	location->offset = location->address;
	return is_in_chain && location->address < MAX_FILE_OFFSET ? USER_FILE_OFFSET : USER_ADDRESS;
}

static void settle_kind(const struct dialect *dialect, const struct match *match, struct location *location)
{
	if (dialect->flags & IS_SAMPLE) {
		location->kind = kind_of_sample(match, dialect->kind == USER_FILE_OFFSET, location);
	} else if (location->kind == USER_FROM_MAPPING) {
		location->offset = location->address - value_of(match, FIELD_BASE);
	} else if (location->kind == USER_LINK_ADDRESS && !has_field(match, FIELD_OFFSET)) {
		location->offset = location->address;
	} else if (location->kind == KERNEL_SYMBOL && location->module && equal(location->module, "kernel")) {
		free(location->module);
		location->module = NULL;
	} else if (location->kind == KERNEL_SYMBOL && location->module && strchr(location->module, '.')) {
		/* bcc puts a library in the same brackets as a module. */
		location->kind = USER_SYMBOL;
	}
	if (!location->name && (location->kind == USER_SYMBOL || location->kind == KERNEL_SYMBOL))
		location->kind = location->kind == USER_SYMBOL ? USER_ADDRESS : KERNEL_ADDRESS;
	if (!location->module && location->kind != USER_SYMBOL && is_in_user_space(location))
		location->kind = USER_ADDRESS;
	/* valgrind shows its own replacements under the names of the functions that they replace. */
	if (location->module && starts_with(base_name(location->module), "vgpreload_"))
		location->has_source = true;
}

const struct dialect *refine_dialect(const struct dialect *dialect, struct match *match)
{
	static const struct dialect chromium = { "", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_LINK_ADDRESS };

	/* A sanitizer moves a frame's address and its offset back by a byte. Chromium moves only the offset. */
	if (!dialect || !(dialect->flags & MOVED_BACK) || !has_field(match, FIELD_OFFSET) ||
	    !has_field(match, FIELD_ADDRESS) ||
	    (value_of(match, FIELD_ADDRESS) - value_of(match, FIELD_OFFSET)) % SMALLEST_PAGE != 1)
		return dialect;
	match->values[FIELD_OFFSET]++;
	return &chromium;
}

static bool only_looks_like_frame(const struct dialect *dialect, const struct match *match)
{
	/* glog prints this where it cannot read the registers. */
	if (dialect->meaning == STOP && dialect->flags & BY_PROGRAM)
		return has_field(match, FIELD_ADDRESS) && !value_of(match, FIELD_ADDRESS);
	/* The kernel's own lines end in small numbers, such as `lint[0x1]`. */
	if (dialect->kind == USER_LINK_ADDRESS && !has_field(match, FIELD_OFFSET))
		return value_of(match, FIELD_ADDRESS) < SMALLEST_PAGE;
	return dialect->kind == KERNEL_SYMBOL && is_digit(*span_of(match, FIELD_NAME).start);
}

bool location_of_match(const struct dialect *dialect, const struct match *match, const char *line,
		       struct location *location)
{
	if (only_looks_like_frame(dialect, match))
		return false;

	const char *trail = match->text.start + match->text.length;
	const char *build_id = or_empty(after(trail, "(BuildId: "));
	/* An ID that was cut would be another build's. */
	size_t id_length = build_id[hex_length(build_id)] == ')' ? hex_length(build_id) : 0;
	struct span path = trimmed(span_of(match, FIELD_PATH));
	struct span whole = match->text;

	if (dialect->flags & IS_TITLED) {
		path = (struct span){ whole.start, strcspn(whole.start, ":") };
	} else if (path.length && path.start == match->whole.start) {
		path = file_before_title(line, path);
		whole = between(path.start, whole.start + whole.length);
	}
	*location = (struct location){
		.kind = dialect->kind,
		.text = copy_span(whole),
		.name = copy_name(span_of(match, FIELD_NAME)),
		.module = copy_span(path),
		.build_id = copy_span((struct span){ build_id, id_length }),
		.address = value_of(match, FIELD_ADDRESS),
		.offset = value_of(match, FIELD_OFFSET),
		.size = value_of(match, FIELD_SIZE),
		.file_offset = value_of(match, FIELD_FILE_OFFSET),
		.has_address = has_field(match, FIELD_ADDRESS),
		.has_file_offset = has_field(match, FIELD_FILE_OFFSET),
		.is_unreliable = dialect->kind == KERNEL_ADDRESS && strstr(trail, "(unreliable)"),
		.is_address_unsure = dialect->flags & ADDRESS_IS_UNSURE,
		.has_source = dialect->flags & HAS_SOURCE,
		.is_moved_back = dialect->flags & MOVED_BACK &&
				 (!has_field(match, FIELD_NUMBER) || value_of(match, FIELD_NUMBER)),
	};
	settle_kind(dialect, match, location);
	if (has_field(match, FIELD_SOURCE))
		vector_push(&location->logged, call_of_match(match));
	return true;
}
