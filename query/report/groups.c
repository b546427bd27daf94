#include "query/report/groups.h"

#include <inttypes.h>
#include <search.h>

#include "query/output/colour.h"
#include "query/output/json_list.h"

#define MAX_SHOWN_BUILDS 8
#define MAX_SHOWN_FILES 3
#define MARGIN "        "
#define VAGUE_NOTE "the function at fault or its caller is not known, so the group may hold several bugs"

struct counted_build {
	struct seen_build build; /* owns its strings */
	uint64_t count;
};

struct group {
	char *signature; /* first, so that a pointer to one finds its group */
	char *title;     /* the first that any of its crashes had */
	uint64_t count;
	bool is_vague;
	VECTOR(const char *) files;
	VECTOR(struct counted_build) builds;
};

static int compare_signatures(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static struct group *group_of(struct groups *groups, const struct report *report)
{
	const char *signature = report_signature(report);
	struct group **known = tfind(&signature, &groups->by_signature, compare_signatures);

	if (known)
		return *known;

	struct group *group = must_allocate(1, sizeof(*group));

	group->signature = must_copy(signature);
	group->is_vague = report->signature.is_vague;
	if (!tsearch(group, &groups->by_signature, compare_signatures))
		out_of_memory();
	vector_push(&groups->list, group);
	return group;
}

static void count_build(struct group *group, struct seen_build build)
{
	vector_each (known, &group->builds)
		if (is_same_build(&known->build, &build)) {
			known->count++;
			return;
		}
	build.name = build.name ? must_copy(build.name) : NULL;
	build.build_id = build.build_id ? must_copy(build.build_id) : NULL;
	build.release = build.release ? must_copy(build.release) : NULL;
	vector_push(&group->builds, (struct counted_build){ build, 1 });
}

void groups_add(struct groups *groups, const struct report *report)
{
	struct group *group = group_of(groups, report);

	group->count++;
	if (!group->title && report->crash->title)
		group->title = must_copy(report->crash->title);
	if (!group->files.count || *vector_last(&group->files) != report->file)
		vector_push(&group->files, report->file);
	vector_each (build, &report->builds)
		if (build->is_in_crashed_stack)
			count_build(group, *build);
}

static void put_json_group(struct output *output, const struct group *group)
{
	text *buffer = &output->buffer;

	put_char(buffer, '{');
	put_json_field(buffer, "signature", group->signature);
	put_json_number(buffer, "count", group->count);
	put_json_field(buffer, "title", group->title);
	if (group->is_vague)
		put_json_field(buffer, "note", VAGUE_NOTE);
	open_json_list(buffer, "builds");
	vector_each (counted, &group->builds) {
		open_json_item(buffer);
		put_json_build(buffer, &counted->build);
		put_json_number(buffer, "count", counted->count);
		put_char(buffer, '}');
	}
	put_char(buffer, ']');
	open_json_list(buffer, "files");
	vector_each (file, &group->files)
		put_json_item(buffer, *file);
	put(buffer, "]}\n");
}

static void put_text_group(struct output *output, const struct group *group)
{
	text *buffer = &output->buffer;

	set_colour(output, BOLD);
	put_format(buffer, "%6" PRIu64 "  ", group->count);
	put_printable(buffer, group->signature);
	set_colour(output, PLAIN);
	put(buffer, "\n" MARGIN);
	put_printable(buffer, group->title ?: "a stack trace");
	put(buffer, group->is_vague ? "\n" MARGIN "(" VAGUE_NOTE ")\n" : "\n");
	for (size_t i = 0; i < min_u64(group->builds.count, MAX_SHOWN_BUILDS); i++) {
		const struct counted_build *counted = &group->builds.items[i];

		put_format(buffer, MARGIN "%" PRIu64 " in ", counted->count);
		put_text_build(buffer, &counted->build);
		put(buffer, counted->build.target ? "\n" : " (not indexed)\n");
	}
	if (group->builds.count > MAX_SHOWN_BUILDS)
		put_format(buffer, MARGIN "and in %zu more builds\n", group->builds.count - MAX_SHOWN_BUILDS);
	set_colour(output, DIM);
	for (size_t i = 0; i < min_u64(group->files.count, MAX_SHOWN_FILES); i++) {
		put(buffer, i ? ", " : MARGIN);
		put_printable(buffer, group->files.items[i]);
	}
	if (group->files.count > MAX_SHOWN_FILES)
		put_format(buffer, " and %zu more", group->files.count - MAX_SHOWN_FILES);
	set_colour(output, PLAIN);
	put_char(buffer, '\n');
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = *(const struct group *const *)left;
	const struct group *b = *(const struct group *const *)right;

	ORDER_BY(b->count, a->count);
	return strcmp(a->signature, b->signature);
}

static int compare_builds(const void *left, const void *right)
{
	const struct counted_build *a = left;
	const struct counted_build *b = right;
	const struct target *first = a->build.target;
	const struct target *second = b->build.target;

	ORDER_BY(b->count, a->count);
	ORDER_BY(!first, !second);
	if (!first)
		return strcmp(a->build.name, b->build.name)
			       ?: strverscmp(or_empty(a->build.release), or_empty(b->build.release))
			       ?: strcmp(or_empty(a->build.build_id), or_empty(b->build.build_id));
	return strcmp(first->entry.name, second->entry.name) ?: strverscmp(first->entry.release, second->entry.release)
								    ?: strcmp(first->entry.id, second->entry.id);
}

void put_groups(struct output *output, struct groups *groups)
{
	vector_sort(&groups->list, compare_groups);
	vector_each (group, &groups->list) {
		vector_sort(&(*group)->builds, compare_builds);
		if (!output->json && group != groups->list.items)
			put_char(&output->buffer, '\n');
		(output->json ? put_json_group : put_text_group)(output, *group);
		flush_if_full(output);
	}
}

static void free_group(void *node)
{
	struct group *group = node;

	vector_each (counted, &group->builds) {
		free((char *)counted->build.name);
		free((char *)counted->build.build_id);
		free((char *)counted->build.release);
	}
	vector_free(&group->builds);
	vector_free(&group->files);
	free(group->signature);
	free(group->title);
	free(group);
}

void groups_deinit(struct groups *groups)
{
	tdestroy(groups->by_signature, free_group);
	vector_free(&groups->list);
}
