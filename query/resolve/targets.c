#include "query/resolve/targets.h"

#include <search.h>

#define MAX_OPEN_INDEXES 16384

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
		free((*target)->label);
		free(*target);
	}
	vector_free(&targets->all);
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

void targets_adopt(struct targets *targets, struct catalog_entries *entries, target_list *list)
{
	vector_each (entry, entries) {
		struct target *fresh = must_allocate(1, sizeof(*fresh));

		fresh->entry = *entry;

		struct target *const *known = tsearch(fresh, &targets->by_id, compare_ids);

		if (!known)
			out_of_memory();
		if (*known == fresh) {
			vector_push(&targets->all, fresh);
		} else {
			free(entry->id);
			free(fresh);
		}
		vector_push(list, *known);
	}
	entries->count = 0;
}

bool targets_search(struct targets *targets, enum catalog_search search, struct catalog_key key, target_list *list)
{
	auto_entries struct catalog_entries entries = { 0 };

	if (!targets_database(targets) || !catalog_search(targets->database, search, key, &entries))
		return false;
	targets_adopt(targets, &entries, list);
	return true;
}

struct target *targets_adopt_index(struct targets *targets, struct symq_index *index)
{
	struct target *target = must_allocate(1, sizeof(*target));
	char **strings = (char **)index->strings;

	*target = (struct target){ .index = index,
				   .is_cached = true,
				   .entry = { .id = strings[OBJECT_ID],
					      .name = strings[OBJECT_NAME],
					      .arch = strings[OBJECT_ARCH],
					      .release = strings[OBJECT_RELEASE],
					      .version = "",
					      .kind = index->kind,
					      .flags = index->flags,
					      .hex_name_length = UINT32_MAX,
					      .low = !index_is_linked(index),
					      .high = index_is_linked(index) ? UINT64_MAX : 0 } };
	vector_push(&targets->all, target);
	return target;
}

const struct symq_index *open_target(struct targets *targets, struct target *target)
{
	target->index = catalog_open_index(targets->database, &target->entry);
	targets->open_count += target->index != NULL;
	return target->index;
}

void target_release(struct targets *targets, struct target *target)
{
	if (targets->open_count <= MAX_OPEN_INDEXES || !target->index || target->is_cached)
		return;
	symq_index_close(target->index);
	targets->foresight.index = target->index = NULL;
	targets->open_count--;
}

bool list_has(const target_list *list, const struct target *target)
{
	vector_each (item, list)
		if (*item == target)
			return true;
	return false;
}

void prefer_full_kernels(target_list *kernels)
{
	size_t kept = 0;

	vector_each (kernel, kernels)
		if (!is_names_only(*kernel))
			kernels->items[kept++] = *kernel;
	kernels->count = kept ?: kernels->count;
}
