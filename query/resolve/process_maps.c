#include "query/resolve/process_maps.h"

#include "common/line_reader.h"
#include "common/scan.h"

#define DELETED " (deleted)"

static bool add_line(void *context, const char *line)
{
	struct process_maps *maps = context;
	struct mapping mapping = { 0 };
	struct span permissions;
	struct span device;
	uint64_t inode;

	if (!scan_hex(&line, &mapping.start) || !scan_literal(&line, "-") || !scan_hex(&line, &mapping.end) ||
	    !scan_word(&line, &permissions) || permissions.length != 4 || !scan_blanks(&line) ||
	    !scan_hex(&line, &mapping.offset) || !scan_word(&line, &device) || !scan_blanks(&line) ||
	    !scan_decimal(&line, &inode) || mapping.end < mapping.start)
		return fail("not `START-END PERMISSIONS OFFSET DEVICE INODE PATH`, as in /proc/PID/maps");
	line = skip_blanks(line);
	mapping.executable = permissions.start[2] == 'x';
	mapping.path = equal(line, "[vdso]")
			       ? must_copy("linux-vdso.so.1")
			       : must_copy_part(line, strlen(line) - (ends_with(line, DELETED) ? strlen(DELETED) : 0));
	vector_push(&maps->mappings, mapping);
	return true;
}

bool process_maps_read(const char *path, struct process_maps *maps)
{
	return (read_text_file(path, add_line, maps) && (maps->mappings.count || fail("lists no mappings"))) ||
	       fail_within("%s", path);
}

void process_maps_deinit(struct process_maps *maps)
{
	vector_each (mapping, &maps->mappings)
		free(mapping->path);
	vector_free(&maps->mappings);
}

bool find_builds_named(struct scope *scope, const char *path, target_list *builds)
{
	const char *name = base_name(path);
	auto_targets target_list named = { 0 };
	bool is_open = scope->is_everything || scope->with_modules;

	if (scope->targets->database &&
	    !targets_search(scope->targets, WITH_NAME, (struct catalog_key){ .text = name }, &named))
		return false;
	vector_each (target, is_open ? &named : &scope->chosen) {
		const char *own = (*target)->entry.name;
		/* libfoo.so.1 is mapped as libfoo.so.1.2.3. */
		bool has_name = starts_with(name, own) &&
				(!name[strlen(own)] || (name[strlen(own)] == '.' && is_digit(name[strlen(own) + 1])));

		if ((*target)->entry.kind == KIND_BINARY && (has_name || list_has(&named, *target)))
			vector_push(builds, *target);
	}
	return true;
}

/* The mappings of one load of a file. */
struct image {
	const struct mapping *first, *last;
};

static struct image image_around(const struct process_maps *maps, const struct mapping *mapping)
{
	struct image image = { mapping, mapping };

	while (image.first > maps->mappings.items && equal(image.first[-1].path, mapping->path) &&
	       image.first[-1].end <= image.first->start)
		image.first--;
	while (image.last < vector_last(&maps->mappings) && equal(image.last[1].path, mapping->path) &&
	       image.last->end <= image.last[1].start)
		image.last++;
	return image;
}

/* The length of its code tells most builds of a library apart, and gives the load bias. */
static enum symq_status find_bias(const struct symq_index *index, struct image image, uint64_t *bias)
{
	const struct mapping *code = image.first;
	uint32_t number = 0;
	uint64_t address;

	while (code <= image.last && !code->executable)
		code++;
	if (code > image.last)
		return SYMQ_AMBIGUOUS;

	const struct mapping *end = code;

	while (end < image.last && end[1].executable && end[1].start == end->end)
		end++;

	enum symq_status status = next_code_mapping(index, end->end - code->start, &number, &address);

	if (status == SYMQ_FOUND)
		*bias = code->start - address;
	return status;
}

static bool answer_in_build(struct targets *targets, struct target *build, struct image image,
			    const struct mapping *mapping, struct probe probe, struct answers *answers)
{
	uint64_t bias = 0;

	switch (target_index(targets, build) ? find_bias(build->index, image, &bias) : SYMQ_ERROR) {
	case SYMQ_FOUND:
		probe.number -= bias;
		return answer_link_address(targets, build, probe, answers);
	case SYMQ_ABSENT:
		answers_add_mismatch(answers, build, "the mapped code has another length than this build's");
		return true;
	case SYMQ_AMBIGUOUS:
		probe.number += mapping->offset - mapping->start;
		return !*mapping->path || answer_file_offset(targets, build, probe, answers);
	default:
		return false;
	}
}

static bool answer_in_mapping(const struct process_maps *maps, struct scope *scope, const struct mapping *mapping,
			      struct probe probe, struct answers *answers)
{
	/* A file's .bss goes on in a nameless mapping right after it. */
	bool is_bss = !*mapping->path && mapping > maps->mappings.items && mapping[-1].end == mapping->start;
	const struct mapping *file = mapping - is_bss;
	auto_targets target_list builds = { 0 };

	if (!*file->path || *file->path == '[') {
		answers_note(answers, "it is in %s, which is no file",
			     *mapping->path ? mapping->path : "an anonymous mapping");
		return true;
	}
	if (!find_builds_named(scope, file->path, &builds))
		return false;
	if (!builds.count)
		answers_note(answers, "it is in %s, which is not %s; `symdb add` takes that build of it", file->path,
			     scope->is_everything ? "indexed" : "in scope");
	vector_each (build, &builds)
		if (!answer_in_build(scope->targets, *build, image_around(maps, file), mapping, probe, answers))
			return false;
	return true;
}

bool answer_in_process(const struct process_maps *maps, struct scope *scope, struct probe probe,
		       struct answers *answers)
{
	uint64_t address = probe.number - probe.is_return;

	vector_each (mapping, &maps->mappings)
		if (address - mapping->start < mapping->end - mapping->start &&
		    !answer_in_mapping(maps, scope, mapping, probe, answers))
			return false;
	drop_needless_mismatches(answers);
	if (!answers->list.count)
		answers_note(answers, "the maps place no indexed code or data there");
	return true;
}
