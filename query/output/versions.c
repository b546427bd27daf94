#include "query/output/versions.h"

#include "common/package_version.h"
#include "query/output/json_list.h"

static void add_version(void *versions, const char *version, bool is_first)
{
	(void)is_first;
	vector_push((string_list *)versions, must_copy(version));
}

static int compare_versions(const void *a, const void *b)
{
	return compare_package_versions(*(char *const *)a, *(char *const *)b);
}

static void find_versions(const struct target *build, string_list *versions)
{
	if (!build || !*build->entry.version)
		return;
	if (build->owner->database)
		catalog_each_version(build->owner->database, build->entry.id, add_version, versions);
	if (!versions->count)
		vector_push(versions, must_copy(build->entry.version));
	vector_sort(versions, compare_versions);
}

void put_text_versions(text *buffer, const struct target *build)
{
	CLEANUP(string_list_free) string_list versions = { 0 };

	find_versions(build, &versions);
	if (!versions.count)
		return;
	if (versions.count > 2)
		put_format(buffer, " one of %zu versions from", versions.count);
	put_char(buffer, ' ');
	put_printable(buffer, versions.items[0]);
	if (versions.count > 1) {
		put(buffer, versions.count > 2 ? " to " : " or ");
		put_printable(buffer, *vector_last(&versions));
	}
}

void put_json_versions(text *buffer, const struct target *build)
{
	CLEANUP(string_list_free) string_list versions = { 0 };

	find_versions(build, &versions);
	put_json_field(buffer, "version", versions.count ? *vector_last(&versions) : NULL);
	open_json_list(buffer, "versions");
	vector_each (version, &versions) {
		separate_json_item(buffer);
		put_json_string(buffer, *version);
	}
	put_char(buffer, ']');
}
