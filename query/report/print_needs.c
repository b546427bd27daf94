#include "query/report/print_needs.h"

#include "common/shell.h"
#include "query/cache/local_files.h"
#include "query/log/log_crashes.h"
#include "query/report/files.h"
#include "query/report/formats.h"
#include "query/report/needs.h"
#include "schema/needs.h"

struct listing {
	const char *path; /* of the dump or log */
	need_list needs;
	bool has_crash;
	text records;
	char *release;            /* whose files were listed last */
	string_list kernel_files; /* those */
};

static void listing_deinit(struct listing *listing)
{
	need_list_free(&listing->needs);
	text_free(&listing->records);
	free(listing->release);
	string_list_free(&listing->kernel_files);
}

static void put_record(struct listing *listing, enum need_tag tag, const char *string)
{
	put_char(&listing->records, (char)tag);
	put_bytes(&listing->records, string, strlen(string) + 1);
}

/* Each folder above the crash counts as a root, so a mounted disk or a copy of a machine works as `/` does. */
static void list_kernel_files(struct listing *listing, const char *release)
{
	static const char *const places[] = { "usr/lib/debug/boot/vmlinux-", "usr/lib/debug/lib/modules/",
					      "boot/vmlinux-", "boot/vmlinuz-", "lib/modules/" };

	if (listing->release && equal(listing->release, release))
		return;
	free(listing->release);
	listing->release = must_copy(release);
	string_list_free(&listing->kernel_files);

	auto_free char *root = strchr(release, '/') || *release == '.' ? NULL : realpath(listing->path, NULL);

	for (char *slash; root && (slash = strrchr(root, '/'));) {
		*slash = 0;
		array_each (place, places) {
			auto_free char *path = must_format("%s/%s%s", root, *place, release);

			if (access(path, R_OK) == 0)
				list_files(path, &listing->kernel_files);
		}
	}
}

static bool has_name_of(const struct need *need, const char *path)
{
	auto_free char *name = must_copy(base_name(path));
	char *suffix = strstr(name, ".ko");

	if (need->kind == KIND_KERNEL)
		return starts_with(name, "vmlinux") || starts_with(name, "vmlinuz");
	if (!suffix)
		return false;
	*suffix = 0;
	spell_as_module(name);
	return equal(name, need->name);
}

static bool is_packed(const char *path)
{
	return starts_with(base_name(path), "vmlinuz") || ends_with(path, ".xz") || ends_with(path, ".gz") ||
	       ends_with(path, ".zst");
}

/*
 * Where no build ID can be compared, the release picks the file. If that is another build after all, it is indexed as
 * that build, and the crash refutes it.
 */
static void put_kernel_files(struct listing *listing, const struct need *need)
{
	list_kernel_files(listing, need->release);
	vector_each (file, &listing->kernel_files)
		if (has_name_of(need, *file) &&
		    (need->build_id && !is_packed(*file) ? is_file_of_build(*file, need->build_id) : !need->build))
			put_record(listing, NEED_FILE, *file);
}

static void put_sentence(struct listing *listing, enum need_tag tag, const struct need *need, const char *rest)
{
	auto_text text sentence = { 0 };

	put_format(&sentence, "%s: ", listing->path);
	put_need(&sentence, need);
	put(&sentence, rest);
	put_record(listing, tag, text_string(&sentence));
}

static void put_missing(struct listing *listing, const struct need *need, bool is_here)
{
	auto_free char *rest = NULL;

	if (is_here)
		rest = must_format(" is not indexed; `symdb add %s` takes it from this machine",
				   shell_word(listing->path).text);
	else if (need->build)
		rest = must_copy(" is missing but for its debug file, which has no unwind rules");
	else if (need->kind == KIND_BINARY && !need->build_id)
		rest = must_copy(" is missing: no build ID shows which file ran; `symdb add` the one that did");
	put_sentence(listing, NEED_MISSING, need, rest ?: " is missing");
}

static bool has_lines(const struct need *need)
{
	return need->build && need->build->entry.flags & OBJECT_HAS_LINES;
}

/* A vmcore's first need is its kernel. If that has no lines, the same goes without saying for its modules. */
static void put_records(struct listing *listing, const struct need *need)
{
	const struct need *first = listing->needs.items;
	auto_free char *local = need->build_id ? find_local_file(need->name, need->build_id) : NULL;

	if (local)
		put_record(listing, NEED_FILE, local);
	if (need->release)
		put_kernel_files(listing, need);
	if (need->build)
		put_record(listing, NEED_OBJECT, need->build->entry.id);
	if (is_missing(need))
		put_missing(listing, need, local && (!need->build || equal(local, need->name)));
	else if (!has_lines(need) && !(need->kind == KIND_MODULE && first->kind == KIND_KERNEL && !has_lines(first)))
		put_sentence(listing, NEED_LINES, need, " has no lines without its debug file");
}

static bool take_crash(void *context, struct crash *crash)
{
	struct listing *listing = context;
	CLEANUP(report_deinit) struct report report;

	listing->has_crash = true;
	report_init(&report, listing->path, crash, NULL);
	list_log_needs(&report, &listing->needs);
	return true;
}

static bool read_needs(struct resolver *resolver, struct input *input, struct listing *listing)
{
	if (input->kind == INPUT_LOG)
		return read_log_crashes(resolver, input, take_crash, listing, &(struct log_losses){ 0 });

	auto_dump struct dump *dump = open_dump(input, resolver);

	listing->has_crash = true;
	if (!dump || !list_dump_needs(dump->memory, dump->space, &listing->needs))
		return false;
	/* A core's notes are all of damage. A vmcore's also say what to add. */
	return dump->space->kernel || !dump->notes.count || fail("it may need more: %s", *dump->notes.items);
}

static void print_needs_of(struct resolver *resolver, const char *path)
{
	CLEANUP(listing_deinit) struct listing listing = { path };
	auto_input struct input input;

	if (!input_open(&input, path))
		return;

	auto_free char *error =
		read_needs(resolver, &input, &listing) ? NULL : must_format("%s: %s", path, error_message());

	if (!listing.has_crash)
		return;
	put_record(&listing, NEED_CRASH, path);
	if (error)
		put_record(&listing, NEED_MISSING, error);
	vector_each (need, &listing.needs)
		put_records(&listing, need);
	text_flush(&listing.records);
}

void print_needs(struct resolver *resolver, char *const *paths, size_t count)
{
	/* The question is what the database has, so no file of this machine may stand in. */
	resolver->targets.services.open_build = NULL;
	for (size_t i = 0; i < count; i++)
		print_needs_of(resolver, paths[i]);
}
