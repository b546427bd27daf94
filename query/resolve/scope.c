#include "query/resolve/scope.h"

#include "common/elf_file.h"

#define MAX_REMEMBERED_MODULES 1024

static bool is_elf_file(const char *path)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;

	return elf_file_open(path, &file) || (file.size >= SELFMAG && memcmp(file.bytes, ELFMAG, SELFMAG) == 0);
}

/* An index outlives its source, whose path then still names it. */
static bool choose_by_former_path(struct scope *scope, const char *path)
{
	auto_free char *folder = getcwd(NULL, 0);
	auto_free char *absolute =
		*path == '/' ? must_copy(path)
			     : must_format("%s/%s", or_empty(folder), path + (starts_with(path, "./") ? 2 : 0));

	return access(path, F_OK) != 0 &&
	       targets_search(scope->targets, READ_FROM_PATH, (struct catalog_key){ .text = absolute },
			      &scope->chosen) &&
	       scope->chosen.count;
}

static bool choose_file(struct scope *scope, const char *path)
{
	if (choose_by_former_path(scope, path))
		return true;

	struct target *target = scope->targets->open_file(scope->targets, path);

	if (target)
		vector_push(&scope->chosen, target);
	return target;
}

static bool choose_object(struct scope *scope, const char *object)
{
	auto_entries struct catalog_entries found = { 0 };

	if (strchr(object, '/') || is_elf_file(object))
		return choose_file(scope, object);
	if (!targets_database(scope->targets) || !catalog_find_objects(scope->targets->database, object, &found))
		return false;
	targets_adopt(scope->targets, &found, &scope->chosen);
	return scope->chosen.count ||
	       fail("%s is not indexed; `symdb list` shows what is, and `symdb add PATH` adds it", object);
}

static bool choose_kernel(struct scope *scope, const char *kernel)
{
	auto_entries struct catalog_entries found = { 0 };

	if (!targets_database(scope->targets) || !catalog_find_kernels(scope->targets->database, kernel, &found))
		return false;
	targets_adopt(scope->targets, &found, &scope->chosen);
	scope->with_modules = true;
	if (scope->chosen.count)
		return true;
	scope->release = must_copy(kernel);
	return scope_all(scope) &&
	       (scope->all.targets.count || fail("kernel %s is not indexed; `symdb list --kernels` shows those that "
						 "are, and `symdb add` takes its debug package",
						 kernel));
}

/* -e with -k: what the one names among what the other does. */
static bool narrow_to_object(struct scope *scope, const char *object, const char *kernel)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	auto_entries struct catalog_entries found = { 0 };
	char id[MAX_ID_LENGTH + 1];
	const char *wanted = object;
	size_t kept = 0;

	if (strchr(object, '/')) {
		if (!elf_file_open(object, &file))
			return fail_within("%s", object);
		elf_file_id(&file, id);
		wanted = id;
	}
	vector_each (target, &scope->chosen)
		if (equal(wanted, "vmlinux") || equal(wanted, (*target)->entry.id))
			scope->chosen.items[kept++] = *target;
	scope->chosen.count = kept;
	scope->with_modules = false;
	scope->all.targets.count = scope->all.is_known = false;
	if (!catalog_find_modules(scope->targets->database, kernel, wanted, &found))
		return false;
	targets_adopt(scope->targets, &found, &scope->chosen);
	return scope->chosen.count ||
	       fail("kernel %s has no module %s in the database; `symdb add` takes the module or its package", kernel,
		    object);
}

bool scope_init(struct scope *scope, struct targets *targets, const char *object, const char *kernel)
{
	*scope = (struct scope){ .targets = targets, .is_everything = !object && !kernel };
	if (kernel)
		return choose_kernel(scope, kernel) && (!object || narrow_to_object(scope, object, kernel));
	return object ? choose_object(scope, object) : targets_database(targets) != NULL;
}

void scope_init_kernels(struct scope *scope, struct targets *targets, const target_list *kernels, const char *release)
{
	*scope = (struct scope){ .targets = targets,
				 .with_modules = true,
				 .release = release && !kernels->count ? must_copy(release) : NULL };
	vector_each (kernel, kernels)
		vector_push(&scope->chosen, *kernel);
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
	targets_adopt(scope->targets, &found, list);
	return true;
}

static const target_list *once_known(struct lazy_list *list, bool is_known)
{
	list->is_known = is_known;
	list->targets.count *= is_known;
	return is_known ? &list->targets : NULL;
}

const target_list *scope_all(struct scope *scope)
{
	target_list *all = &scope->all.targets;

	if (scope->all.is_known)
		return all;
	if (scope->is_everything)
		return once_known(&scope->all,
				  targets_search(scope->targets, ALL_OBJECTS, (struct catalog_key){ 0 }, all));
	vector_each (target, &scope->chosen)
		vector_push(all, *target);
	return once_known(&scope->all, !scope->with_modules || add_modules(scope, NULL, all));
}

const target_list *scope_linked(struct scope *scope)
{
	if (!scope->is_everything)
		return &scope->chosen;
	return once_known(&scope->linked,
			  scope->linked.is_known || targets_search(scope->targets, ALL_LINKED,
								   (struct catalog_key){ 0 }, &scope->linked.targets));
}

/* One address is a search of the catalog. For many, it is quicker to have every object's extent at hand. */
const target_list *scope_holding(struct scope *scope, uint64_t address)
{
	if (!scope->is_everything || scope->has_searched_address)
		return scope_linked(scope);
	scope->has_searched_address = true;
	return targets_search(scope->targets, HOLDING_ADDRESS, (struct catalog_key){ .number = address },
			      &scope->holding)
		       ? &scope->holding
		       : NULL;
}

static bool find_module(struct scope *scope, const char *name, target_list *list)
{
	auto_free char *spelled = must_copy(name);
	auto_targets target_list kernels = { 0 };

	spell_as_module(spelled);
	vector_each (target, &scope->chosen)
		if (equal((*target)->entry.name, name) || equal((*target)->entry.name, spelled))
			vector_push(list, *target);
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
		if (is_names_only(*kernel))
			vector_push(list, *kernel);
	return true;
}

const target_list *scope_module(struct scope *scope, const char *name)
{
	target_list list = { 0 };

	vector_each (module, &scope->modules)
		if (equal(module->name, name))
			return &module->targets;
	if (!find_module(scope, name, &list)) {
		vector_free(&list);
		return NULL;
	}
	if (scope->modules.count == MAX_REMEMBERED_MODULES)
		forget_modules(scope);
	vector_push(&scope->modules, (struct named_list){ must_copy(name), list });
	return &vector_last(&scope->modules)->targets;
}

const target_list *scope_hex_named(struct scope *scope, size_t length)
{
	length = min_u64(length, MAX_ADDRESS_DIGITS + 1);

	struct lazy_list *list = &scope->hex_named[length];

	if (list->is_known)
		return &list->targets;
	/* Asked first even for a kernel, because there is seldom one, and its modules then need not be listed. */
	if ((scope->is_everything || scope->with_modules) &&
	    !targets_search(scope->targets, WITH_HEX_NAME, (struct catalog_key){ .number = length }, &list->targets))
		return once_known(list, false);
	if (scope->is_everything || (scope->with_modules && !list->targets.count))
		return once_known(list, true);
	list->targets.count = 0;
	if (!scope_all(scope))
		return NULL;
	vector_each (target, &scope->all.targets)
		if ((*target)->entry.hex_name_length >= length)
			vector_push(&list->targets, *target);
	return once_known(list, true);
}
