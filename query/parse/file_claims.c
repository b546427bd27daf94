#include "query/parse/file_claims.h"

#include "query/parse/lead.h"

/* Past this many of either kind, the earlier ones are forgotten, so that memory stays bounded. */
#define MAX_CLAIMS 1024

void forget_files(struct file_claims *claims)
{
	vector_each (file, &claims->files) {
		free(file->name);
		free(file->build_id);
		free(file->version);
	}
	vector_free(&claims->files);
}

static void forget_mappings(struct file_claims *claims)
{
	vector_each (mapping, &claims->mappings)
		free(mapping->path);
	vector_free(&claims->mappings);
}

void file_claims_deinit(struct file_claims *claims)
{
	forget_files(claims);
	forget_mappings(claims);
}

/* Of rpm and deb. A release may end in such a word too, as in `1.fc40`. */
static bool is_architecture(const char *word)
{
	static const char *const starts[] = { "x86", "amd64", "i386",  "i586", "i686",  "aarch64", "arm",
					      "ppc", "s390",  "riscv", "mips", "loong", "noarch",  NULL };

	return starts_with_any(word, starts);
}

/*
 * A package is given as NAME-VERSION, perhaps with .ARCH. Both the name and the version may hold hyphens and digits, as
 * in `gcc-14-14.2.0-4.amd64`, but a version has at most one hyphen in practice, and starts with a digit.
 */
static char *version_of_package(struct span package)
{
	const char *dot = memrchr(package.start, '.', package.length);
	const char *end = dot && is_architecture(dot + 1) ? dot : package.start + package.length;
	const char *last = memrchr(package.start, '-', (size_t)(end - package.start));

	if (!last)
		return NULL;

	const char *second_last = memrchr(package.start, '-', (size_t)(last - package.start));
	const char *hyphen = second_last && is_digit(second_last[1]) ? second_last : last;

	return is_digit(hyphen[1]) ? copy_span(between(hyphen + 1, end)) : NULL;
}

void claim_file(struct file_claims *claims, const struct match *match)
{
	if (claims->files.count == MAX_CLAIMS)
		forget_files(claims);
	vector_push(&claims->files,
		    (struct file_claim){ .name = copy_span(span_of(match, FIELD_PATH)),
					 .build_id = copy_span(span_of(match, FIELD_BUILD_ID)),
					 .version = version_of_package(span_of(match, FIELD_VERSION)) });
}

void apply_file_claims(const struct file_claims *claims, struct location *location)
{
	if (!location->module || !is_in_user_space(location))
		return;
	for (size_t i = claims->files.count; i--;) {
		const struct file_claim *file = &claims->files.items[i];

		if (!equal(base_name(file->name), base_name(location->module)))
			continue;
		if (file->build_id && !location->build_id)
			location->build_id = must_copy(file->build_id);
		if (file->version && !location->version)
			location->version = must_copy(file->version);
	}
}

void claim_mapping(struct file_claims *claims, const struct dialect *dialect, const struct match *match, uint64_t crash)
{
	struct lead path = { span_of(match, FIELD_PATH).start, match->whole.start + match->whole.length };
	struct mapping_claim mapping = { .kind = dialect->kind,
					 .start = value_of(match, FIELD_BASE),
					 .end = value_of(match, FIELD_END),
					 .file_offset = value_of(match, FIELD_FILE_OFFSET),
					 .crash = crash,
					 .has_file_offset = has_field(match, FIELD_FILE_OFFSET) };

	drop(&path, " (deleted)");
	if (!lead_contains(path, "/"))
		return;
	if (claims->mappings.count == MAX_CLAIMS)
		forget_mappings(claims);
	/* From version 17, gdb gives the bounds of the whole library in the place of its .text's. */
	if (mapping.kind == USER_FROM_TEXT && !((mapping.start | mapping.end) % SMALLEST_PAGE))
		mapping.kind = USER_FROM_BASE;
	mapping.path = copy_span(between(path.start, path.end));
	vector_push(&claims->mappings, mapping);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

void apply_mapping_claims(const struct file_claims *claims, struct location *location)
{
	const struct mapping_claim *best = NULL;

	if (!location->has_address ||
	    (location->kind != USER_ADDRESS && (location->kind != USER_SYMBOL || location->module)))
		return;
	/* Without address randomization, two processes of one log may have different files at one address. */
	vector_each (mapping, &claims->mappings)
		if (location->address >= mapping->start && location->address < mapping->end &&
		    (!best || distance(mapping->crash, location->crash) < distance(best->crash, location->crash)))
			best = mapping;
	if (!best)
		return;
	location->module = location->module ?: must_copy(best->path);
	location->kind = best->kind;
	location->offset = location->address - best->start;
	location->size = best->end - best->start;
	location->file_offset = best->file_offset + location->offset;
	location->has_file_offset = best->has_file_offset;
}
