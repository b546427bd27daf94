#include "query/scope/scope.h"

#include <ctype.h>

#include "common/scan.h"

/* Up to this many objects that span one address are all looked into. */
#define MAX_UNSAMPLED_OBJECTS 1000
/* A word of hex digits that is this long, or that starts with a digit, is seldom a name. */
#define LONG_HEX_WORD 8
#define MAX_REMEMBERED_MODULES 1024

static bool add_all(target_list *list, const target_list *more)
{
	vector_each (target, more)
		if (!vector_add(list, *target))
			return false;
	return true;
}

bool scope_init_kernels(struct scope *scope, struct targets *targets, const char *release)
{
	*scope = (struct scope){ .targets = targets, .with_modules = true };
	return !release || !targets->database || (scope->release = allocated(strdup(release)));
}

static void forget_modules(struct scope *scope)
{
	vector_each (module, &scope->modules) {
		free(module->name);
		vector_free(&module->targets);
	}
	vector_free(&scope->modules);
}

void scope_deinit(struct scope *scope)
{
	forget_modules(scope);
	array_each (list, scope->hex_named)
		vector_free(&list->targets);
	vector_free(&scope->chosen);
	vector_free(&scope->all.targets);
	vector_free(&scope->linked.targets);
	vector_free(&scope->holding);
	vector_free(&scope->filtered);
	free(scope->release);
	*scope = (struct scope){ 0 };
}

static bool add_modules(struct scope *scope, const char *name, target_list *list)
{
	auto_entries struct catalog_entries found = { 0 };
	struct symq_database *database = scope->targets->database;

	if (scope->release &&
	    !catalog_search(database, MODULES_OF_RELEASE, (struct catalog_key){ scope->release, name, 0 }, &found))
		return false;
	vector_each (kernel, &scope->chosen)
		if (database && !catalog_search(database, name ? MODULE_OF_KERNEL : MODULES_OF_KERNEL,
						(struct catalog_key){ (*kernel)->entry.id, name, 0 }, &found))
			return false;
	return targets_adopt(scope->targets, &found, list);
}

/* A search that failed leaves the list empty, to be made again. */
static const target_list *finish_list(struct lazy_list *list, bool is_known)
{
	list->is_known = is_known;
	if (is_known)
		return &list->targets;
	list->targets.count = 0;
	return NULL;
}

const target_list *scope_all(struct scope *scope)
{
	target_list *all = &scope->all.targets;

	if (scope->all.is_known)
		return all;
	if (scope->is_everything)
		return finish_list(&scope->all,
				   targets_search(scope->targets, ALL_OBJECTS, (struct catalog_key){ 0 }, all));
	return finish_list(&scope->all,
			   add_all(all, &scope->chosen) && (!scope->with_modules || add_modules(scope, NULL, all)));
}

const target_list *scope_linked(struct scope *scope)
{
	if (!scope->is_everything)
		return &scope->chosen;
	return finish_list(&scope->linked,
			   scope->linked.is_known || targets_search(scope->targets, ALL_LINKED,
								    (struct catalog_key){ 0 }, &scope->linked.targets));
}

/* One address is a search of the catalog. For many, it is quicker to have every object's extent at hand. */
const target_list *scope_holding(struct scope *scope, uint64_t address)
{
	if (!scope->is_everything || scope->has_searched_address)
		return scope_linked(scope);
	scope->has_searched_address = true;
	scope->holding.count = 0;
	return targets_search(scope->targets, HOLDING_ADDRESS, (struct catalog_key){ .number = address },
			      &scope->holding)
		       ? &scope->holding
		       : NULL;
}

const target_list *scope_sample_holding(struct scope *scope, uint64_t address, unsigned limit, uint64_t *others)
{
	struct catalog_key key = { .number = address, .limit = limit };
	uint64_t total = 0;
	uint64_t count = 0;

	if (!scope->is_everything || scope->is_never_crowded || !targets_database(scope->targets))
		return NULL;
	scope->is_never_crowded = !count_objects_spanning(scope->targets->database, address, &count, &total) ||
				  total <= MAX_UNSAMPLED_OBJECTS;
	scope->holding.count = 0;
	if (count <= MAX_UNSAMPLED_OBJECTS || !targets_search(scope->targets, HOLDING_ADDRESS, key, &scope->holding))
		return NULL;
	*others = count - scope->holding.count;
	return &scope->holding;
}

/* Of the whole database. NULL if the filter of names cannot tell, or finds more than `limit`, which is no error. */
static const target_list *ask_filter(struct scope *scope, const char *name, const char *word, size_t limit)
{
	auto_entries struct catalog_entries found = { 0 };
	struct targets *targets = scope->targets;

	if ((word && !*word) || !targets_database(targets))
		return NULL;
	if (!targets->has_sought_filter)
		targets->filter = name_filter_open(targets->database);
	targets->has_sought_filter = true;
	scope->filtered.count = 0;
	if (!targets->filter || !name_filter_search(targets->filter, name, limit, &found) ||
	    (word && !name_filter_search(targets->filter, word, limit, &found)))
		return NULL;
	return targets_adopt(targets, &found, &scope->filtered) ? &scope->filtered : NULL;
}

const target_list *scope_with_name(struct scope *scope, const char *name, const char *word)
{
	if (scope->is_everything)
		return ask_filter(scope, name, word, SIZE_MAX) ?: scope_all(scope);

	const target_list *all = scope_all(scope);

	/* A name that every kernel of a large database has would cost more to list than to try in these modules. */
	if (!all || all->count == scope->chosen.count || !ask_filter(scope, name, word, all->count))
		return all;

	auto_vector target_list anywhere = scope->filtered;

	scope->filtered = (target_list){ 0 };
	vector_each (target, all)
		if ((list_has(&scope->chosen, *target) || list_has(&anywhere, *target)) &&
		    !vector_add(&scope->filtered, *target))
			return NULL;
	return &scope->filtered;
}

static bool find_module(struct scope *scope, const char *name, target_list *list)
{
	auto_free char *spelled = allocated(strdup(name));
	auto_vector target_list kernels = { 0 };

	if (!spelled)
		return false;
	spell_as_module(spelled);
	vector_each (target, &scope->chosen)
		if ((equal((*target)->entry.name, name) || equal((*target)->entry.name, spelled)) &&
		    !vector_add(list, *target))
			return false;
	if (scope->with_modules && !add_modules(scope, name, list))
		return false;
	if (scope->is_everything &&
	    (!targets_search(scope->targets, WITH_NAME, (struct catalog_key){ .text = spelled }, list) ||
	     (!list->count && !targets_search(scope->targets, WITH_NAME, (struct catalog_key){ .text = name }, list)) ||
	     (!list->count && !targets_search(scope->targets, ALL_KERNELS, (struct catalog_key){ 0 }, &kernels))))
		return false;
	if (list->count)
		return true;
	/* A kallsyms copy has its modules' names too. */
	vector_each (kernel, scope->is_everything ? &kernels : &scope->chosen)
		if (is_names_only(*kernel) && !vector_add(list, *kernel))
			return false;
	return true;
}

const target_list *scope_module(struct scope *scope, const char *name)
{
	vector_each (module, &scope->modules)
		if (equal(module->name, name))
			return &module->targets;
	if (scope->modules.count == MAX_REMEMBERED_MODULES)
		forget_modules(scope);

	struct named_list module = { allocated(strdup(name)) };

	if (module.name && find_module(scope, name, &module.targets) && vector_add(&scope->modules, module))
		return &vector_last(&scope->modules)->targets;
	free(module.name);
	vector_free(&module.targets);
	return NULL;
}

static const target_list *with_hex_name_of(struct scope *scope, size_t length)
{
	length = min_u64(length, MAX_ADDRESS_DIGITS + 1);

	struct lazy_list *list = &scope->hex_named[length];

	if (list->is_known)
		return &list->targets;
	/* Asked first even for a kernel, because there is seldom one, and its modules then need not be listed. */
	if ((scope->is_everything || scope->with_modules) &&
	    !targets_search(scope->targets, WITH_HEX_NAME, (struct catalog_key){ .number = length }, &list->targets))
		return finish_list(list, false);
	if (scope->is_everything || (scope->with_modules && !list->targets.count))
		return finish_list(list, true);
	list->targets.count = 0;
	if (!scope_all(scope))
		return NULL;
	vector_each (target, &scope->all.targets)
		if ((*target)->entry.hex_name_length >= length && !vector_add(&list->targets, *target))
			return NULL;
	return finish_list(list, true);
}

/* libfoo.so.1 is mapped as libfoo.so.1.2.3. */
static bool is_file_name_of(const struct target *target, const char *name)
{
	return scan_literal(&name, target->entry.name) && (!*name || (name[0] == '.' && is_digit(name[1])));
}

static bool add_files_named(const target_list *candidates, const char *name, const target_list *named,
			    target_list *builds)
{
	vector_each (target, candidates)
		if ((*target)->entry.kind == KIND_BINARY &&
		    (candidates == named || is_file_name_of(*target, name) || list_has(named, *target)) &&
		    !vector_add(builds, *target))
			return false;
	return true;
}

bool scope_find_file(struct scope *scope, const char *path, target_list *builds)
{
	const char *name = base_name(path);
	auto_vector target_list named = { 0 };
	size_t before = builds->count;

	if (!targets_search(scope->targets, WITH_NAME, (struct catalog_key){ .text = name }, &named))
		return false;
	if (!add_files_named(&scope->chosen, name, &named, builds))
		return false;
	return builds->count > before || !(scope->is_everything || scope->with_modules || scope->is_open) ||
	       add_files_named(&named, name, &named, builds);
}

static struct target *pick_by_build_id(const target_list *candidates, const char *build_id)
{
	vector_each (target, candidates)
		if (has_build_id(*target, build_id))
			return *target;
	return NULL;
}

bool scope_find_build(struct scope *scope, const char *build_id, const char *path, target_list *builds)
{
	struct targets *targets = scope->targets;
	auto_vector target_list found = { 0 };
	struct target *build =
		pick_by_build_id(&scope->chosen, build_id) ?: pick_by_build_id(&targets->cached, build_id);

	if (!build && path && *path == '/' && targets->services.open_build)
		build = targets->services.open_build(targets, path, build_id);
	if (!build && !targets_search(targets, WITH_ID_PREFIX, (struct catalog_key){ .text = build_id }, &found))
		return false;
	build = build ?: pick_by_build_id(&found, build_id);
	return !build || vector_add(builds, build);
}

/* A batch may have millions of addresses, so they share one cached list for each length, which is usually empty. */
const target_list *scope_hex_named(struct scope *scope, const char *name)
{
	bool is_likely_address = isdigit((unsigned char)*name) || strlen(name) >= LONG_HEX_WORD;

	return (is_likely_address || !scope->is_everything ? NULL : ask_filter(scope, name, NULL, SIZE_MAX))
		       ?: with_hex_name_of(scope, strlen(name));
}
