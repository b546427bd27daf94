#include "query/scope/targets.h"

#include <search.h>

/* Linux allows 65,530 mappings. Past the first limit unused indexes are closed, and past the second any. */
#define MAX_OPEN_INDEXES 16384
#define MAX_HELD_INDEXES 24576

static void keep_node(void *target)
{
	(void)target;
}

void targets_deinit(struct targets *targets)
{
	tdestroy(targets->by_id, keep_node);
	vector_each (target, &targets->all) {
		if (!(*target)->is_cached)
			free((*target)->entry.id);
		symq_index_close((*target)->index);
		string_list_free(&(*target)->renamed);
		free((*target)->label);
		free((*target)->local_file);
		free(*target);
	}
	vector_free(&targets->all);
	vector_free(&targets->cached);
	vector_free(&targets->snapshots);
	name_filter_close(targets->filter);
	symq_database_close(targets->database);
}

struct symq_database *targets_database(struct targets *targets)
{
	if (!targets->database)
		targets->database = symq_database_open(targets->folder);
	return targets->database;
}

static int compare_ids(const void *left, const void *right)
{
	return strcmp(((const struct target *)left)->entry.id, ((const struct target *)right)->entry.id);
}

/* The new target is the list's to free. */
static struct target *add_target(struct targets *targets, struct target model)
{
	struct target *target = allocated(malloc(sizeof(*target)));

	if (!target || !vector_add(&targets->all, target)) {
		free(target);
		return NULL;
	}
	*target = model;
	target->owner = targets;
	return target;
}

static struct target *adopt_entry(struct targets *targets, struct catalog_entry *entry)
{
	struct target model = { .entry = *entry };
	struct target *const *known = tfind(&model, &targets->by_id, compare_ids);
	struct target *target = known ? *known : add_target(targets, model);

	if (known || !target)
		return target;
	entry->id = NULL;
	return allocated(tsearch(target, &targets->by_id, compare_ids)) ? target : NULL;
}

bool targets_adopt(struct targets *targets, struct catalog_entries *entries, target_list *list)
{
	vector_each (entry, entries) {
		struct target *target = adopt_entry(targets, entry);

		if (!target || !vector_add(list, target))
			return false;
	}
	catalog_entries_free(entries);
	return true;
}

bool targets_search(struct targets *targets, enum catalog_search search, struct catalog_key key, target_list *list)
{
	auto_entries struct catalog_entries entries = { 0 };

	if (targets->lacks_database && !targets->database)
		return true;
	return targets_database(targets) && catalog_search(targets->database, search, key, &entries) &&
	       targets_adopt(targets, &entries, list);
}

const char *unnamed_objects_hint(struct targets *targets)
{
	if (targets->database && !targets->has_sought_unnamed) {
		targets->has_unnamed = catalog_has_unnamed(targets->database);
		targets->has_sought_unnamed = true;
	}
	return targets->has_unnamed
		       ? ". Debug files that are indexed alone have no names: if its own is among them, only "
			 "the runtime file or package is missing"
		       : NULL;
}

static struct target *add_index(struct targets *targets, struct symq_index *index)
{
	struct catalog_entry entry = { .id = (char *)index_text(index, OBJECT_ID),
				       .name = (char *)index_text(index, OBJECT_NAME),
				       .arch = (char *)index_text(index, OBJECT_ARCH),
				       .release = (char *)index_text(index, OBJECT_RELEASE),
				       .version = "",
				       .kind = index_kind(index),
				       .flags = index_flags(index),
				       .hex_name_length = UINT32_MAX,
				       .low = !index_is_linked(index),
				       .high = index_is_linked(index) ? UINT64_MAX : 0 };
	struct target *target =
		add_target(targets, (struct target){ .entry = entry, .index = index, .is_cached = true });

	if (!target)
		symq_index_close(index);
	return target;
}

struct target *targets_adopt_index(struct targets *targets, struct symq_index *index)
{
	struct target *target = add_index(targets, index);

	return target && vector_add(&targets->cached, target) ? target : NULL;
}

struct target *targets_adopt_snapshot(struct targets *targets, struct symq_index *index, uint64_t key)
{
	struct target *target = add_index(targets, index);

	return target && (!key || vector_add(&targets->snapshots, (struct known_snapshot){ key, target })) ? target
													   : NULL;
}

const struct symq_index *open_target(struct targets *targets, struct target *target)
{
	struct target *latest = targets->latest_opened;

	if (targets->may_evict && targets->open_count >= MAX_HELD_INDEXES && latest && latest->index) {
		latest->evicted_from = targets;
		latest->evicted_hash = index_content_hash(latest->index);
		target_release(targets, latest);
	}
	targets->latest_opened = target;
	target->index = catalog_open_index(targets->database, &target->entry);
	targets->open_count += target->index != NULL;
	return target->index;
}

void target_release(struct targets *targets, struct target *target)
{
	if (targets->open_count <= MAX_OPEN_INDEXES || !target->index || target->is_cached)
		return;
	symq_index_close(target->index);
	target->index = NULL;
	targets->open_count--;
}

bool has_build_id(const struct target *build, const char *stated)
{
	size_t length = strlen(build->entry.id);

	return strncasecmp(stated, build->entry.id, length) == 0 && !stated[length + strspn(stated + length, "0")];
}

static const char *without_epoch(const char *version)
{
	size_t digits = strspn(version, "0123456789");

	return version[digits] == ':' ? version + digits + 1 : version;
}

bool target_has_version(struct targets *targets, const struct target *build, const char *version, bool *has_it)
{
	auto_entries struct catalog_entries found = { 0 };
	struct catalog_key key = { .text = build->entry.id, .name = without_epoch(version) };

	*has_it = *version && equal(without_epoch(build->entry.version), key.name);
	if (*has_it || !*version || !*build->entry.version)
		return true;

	bool done = catalog_search(targets->database, WITH_ID_AND_VERSION, key, &found);

	*has_it = found.count;
	return done;
}

bool list_has(const target_list *list, const struct target *target)
{
	vector_each (item, list)
		if (*item == target)
			return true;
	return false;
}
