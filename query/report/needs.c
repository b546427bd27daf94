#include "query/report/needs.h"

#include "query/cache/local_files.h"
#include "query/output/json_list.h"
#include "query/report/hangs.h"
#include "query/trial/named_frames.h"

/* A crafted log could name a new object in each of a million frames. */
#define MAX_NEEDS 8192

void need_list_free(need_list *needs)
{
	vector_each (need, needs) {
		free(need->name);
		free(need->build_id);
		free(need->release);
		free(need->package);
		free(need->version);
	}
	vector_free(needs);
}

static char *copy_unless_empty(const char *string)
{
	return string && *string ? must_copy(string) : NULL;
}

static bool is_same_need(const struct need *a, const struct need *b)
{
	if (a->build || b->build)
		return a->build == b->build;
	return equal(a->name, b->name) && equal(or_empty(a->build_id), or_empty(b->build_id)) &&
	       equal(or_empty(a->release), or_empty(b->release));
}

/* Copies the strings. */
static void add_need(need_list *needs, struct need need)
{
	vector_each (known, needs)
		if (is_same_need(known, &need))
			return;
	if (needs->count == MAX_NEEDS)
		return;
	if (need.build && need.build->entry.flags & OBJECT_HAS_BUILD_ID)
		need.build_id = need.build->entry.id;
	need.name = must_copy(need.name);
	need.build_id = copy_unless_empty(need.build_id);
	need.release = copy_unless_empty(need.release);
	need.package = copy_unless_empty(need.package);
	need.version = copy_unless_empty(need.version);
	vector_push(needs, need);
}

/* The note is one flat object of JSON, and no package's name or version has an escape. */
static char *note_field(const char *note, const char *quoted_key)
{
	for (const char *at = note; (at = strstr(at, quoted_key));) {
		at = skip_blanks(at + strlen(quoted_key));
		if (scan_literal(&at, ":") && *(at = skip_blanks(at)) == '"')
			return must_copy_part(at + 1, strcspn(at + 1, "\""));
	}
	return NULL;
}

/* Only a file's first page is in a core. Empty if `.note.package` is not there, as with GNU ld 2.44 by default. */
static const char *read_package_note(const struct machine *memory, uint64_t start, char page[SMALLEST_PAGE + 1])
{
	static const char owner[] = "FDO\0{";
	const char *note = memory_read(memory, start, page, SMALLEST_PAGE)
				   ? memmem(page, SMALLEST_PAGE, owner, sizeof(owner) - 1)
				   : NULL;

	page[SMALLEST_PAGE] = 0;
	return note ? note + sizeof("FDO") : "";
}

static bool find_indexed_builds(struct symq_space *space, struct image *image, target_list *builds)
{
	if (image->build_id)
		return scope_find_build(space->scope, image->build_id, NULL, builds);
	if (!space_place(space, image, 0))
		return false;
	vector_each (candidate, &image->candidates)
		if (!candidate->contradiction && (!candidate->build->is_cached || image->kind == IMAGE_FILE))
			vector_push(builds, candidate->build);
	return true;
}

/* Where a core lacks the ELF headers, a mapped file may as well be data, such as a locale. The program is first. */
static bool is_object(const struct symq_space *space, const struct image *image)
{
	return image->kind != IMAGE_FILE || image == *space->images.items || image->has_bias || image->build_id ||
	       image->candidates.count || strstr(base_name(image->name), ".so");
}

static bool add_image(const struct machine *memory, struct symq_space *space, struct image *image, uint64_t start,
		      need_list *needs)
{
	auto_vector target_list builds = { 0 };
	char page[SMALLEST_PAGE + 1];
	const char *note = image->kind == IMAGE_FILE ? read_package_note(memory, start, page) : "";
	auto_free char *package = note_field(note, "\"name\"");
	auto_free char *version = note_field(note, "\"version\"");
	struct need need = { image_object_kind(image),
			     image->kind == IMAGE_KERNEL ? "vmlinux" : image->name,
			     image->build_id,
			     space->kernel ? space->kernel->name : NULL,
			     package,
			     version };

	/* The core itself holds the vDSO. */
	bool is_vdso = equal(image->name, "linux-vdso.so.1");

	if (is_vdso && !image->build_id)
		return true;
	if (!find_indexed_builds(space, image, &builds))
		return false;
	need.is_in_core = !space->kernel && !is_vdso;
	if (!builds.count && !is_vdso && is_object(space, image))
		add_need(needs, need);
	vector_each (build, &builds) {
		need.build = *build;
		add_need(needs, need);
	}
	return true;
}

bool list_dump_needs(const struct machine *memory, struct symq_space *space, need_list *needs)
{
	const struct image *previous = space->kernel;

	/* A kernel that is not indexed has no mapping. */
	if (space->kernel && !add_image(memory, space, space->kernel, 0, needs))
		return false;
	for (size_t i = 0; i < space->layers[LAYER_EXACT].count; i++) {
		struct mapping mapping = space->layers[LAYER_EXACT].items[i];

		if (mapping.image != previous && mapping.image->kind != IMAGE_MEMORY && *mapping.image->name &&
		    !add_image(memory, space, mapping.image, mapping.start, needs))
			return false;
		previous = mapping.image;
	}
	return true;
}

static const char *release_of_log(const struct report *report)
{
	vector_each (seen, &report->builds)
		if (seen->target ? seen->target->entry.kind == KIND_KERNEL : !!seen->release)
			return seen->target ? seen->target->entry.release : seen->release;
	return NULL;
}

void list_log_needs(const struct report *report, need_list *needs)
{
	vector_each (seen, &report->builds) {
		const struct location *frame = seen->frame;
		struct need need = { KIND_BINARY, frame->module ?: (char *)seen->name, frame->build_id,
				     .version = frame->version, .build = seen->target };

		if (!is_in_user_space(frame)) {
			need.kind = frame->module ? KIND_MODULE : KIND_KERNEL;
			need.release = (char *)release_of_log(report);
		}
		if (seen->target && !frame->module) {
			need.kind = seen->target->entry.kind;
			need.name = seen->target->entry.name;
		}
		if (seen->target || frame->kind != KERNEL_SYMBOL || is_in_a_file(frame))
			add_need(needs, need);
	}
}

bool is_missing(const struct need *need)
{
	return !need->build || (need->is_in_core && !(need->build->entry.flags & OBJECT_HAS_FILE_OFFSETS));
}

void put_need(text *buffer, const struct need *need)
{
	const char *const facts[][2] = { { "kernel ", need->release },
					 { "build ID ", need->build_id },
					 { "package ", need->package },
					 { "version ", need->version } };
	bool has_fact = false;

	put(buffer, need->kind == KIND_MODULE ? "module " : "");
	put_printable(buffer, need->name);
	array_each (fact, facts)
		if ((*fact)[1]) {
			put_format(buffer, "%s%s", has_fact ? ", " : " (", (*fact)[0]);
			put_printable(buffer, (*fact)[1]);
			has_fact = true;
		}
	put(buffer, has_fact ? ")" : "");
}

static bool lacks_build(const struct report *report)
{
	vector_each (build, &report->builds)
		if (!build->target || !(build->target->entry.flags & OBJECT_HAS_FILE_OFFSETS))
			return true;
	return false;
}

static bool is_missing_here(const struct need *need)
{
	return is_missing(need) &&
	       !(need->build_id && *need->name == '/' && is_file_of_build(need->name, need->build_id));
}

/* An index that cannot be read cuts the list short. That is an error only where a frame lies in it. */
static void list_core_needs(const struct report *report, need_list *needs)
{
	if (report->crash->kind == CRASH_IN_CORE && lacks_build(report))
		list_dump_needs(&report->scene.machine, report->scene.space, needs);
}

void put_text_missing(struct output *output, const struct report *report)
{
	CLEANUP(need_list_free) need_list needs = { 0 };
	const char *label = "Missing:";

	list_core_needs(report, &needs);
	vector_each (need, &needs)
		if (is_missing_here(need)) {
			put_label(output, label);
			put_need(&output->buffer, need);
			put_char(&output->buffer, '\n');
			label = "";
		}
}

void put_json_missing(text *buffer, const struct report *report)
{
	CLEANUP(need_list_free) need_list needs = { 0 };

	list_core_needs(report, &needs);
	open_json_list(buffer, "missing");
	vector_each (need, &needs)
		if (is_missing_here(need)) {
			open_json_item(buffer);
			put_json_field(buffer, "path", need->name);
			put_json_field(buffer, "build_id", need->build_id);
			put_json_field(buffer, "package", need->package);
			put_json_field(buffer, "version", need->version);
			put_char(buffer, '}');
		}
	put_char(buffer, ']');
}
