#include "query/resolve/choose.h"

#include "common/elf_file.h"
#include "schema/catalog.h"

static bool is_elf_file(const char *path)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;

	return elf_file_open(path, &file) || (file.size >= SELFMAG && memcmp(file.bytes, ELFMAG, SELFMAG) == 0);
}

/* An index outlives its source, whose path then still names it. */
static bool find_by_former_path(struct targets *targets, const char *path, target_list *found)
{
	auto_free char *folder = getcwd(NULL, 0);
	auto_free char *absolute =
		*path == '/' ? must_copy(path)
			     : must_format("%s/%s", or_empty(folder), path + (starts_with(path, "./") ? 2 : 0));

	return access(path, F_OK) != 0 &&
	       targets_search(targets, READ_FROM_PATH, (struct catalog_key){ .text = absolute }, found) && found->count;
}

static bool find_file(struct targets *targets, const char *path, target_list *found)
{
	if (find_by_former_path(targets, path, found))
		return true;

	struct target *target = targets->services.open_file(targets, path);

	return target && vector_add(found, target);
}

typedef bool finder(const struct symq_database *database, const char *word, struct catalog_entries *entries);

/* A vmlinux that came in no package still has the package's version in its banner. */
static bool banner_has_word(const struct symq_index *index, const char *word)
{
	const char *banner = index_text(index, OBJECT_BANNER);

	for (const char *at = banner; *word && (at = strstr(at, word)); at++)
		if (at > banner && at[-1] == ' ' && strchr(" \n", at[strlen(word)]) && strchr(word, '-'))
			return true;
	return false;
}

static bool keep_version(struct targets *targets, target_list *builds, const char *version)
{
	size_t kept = 0;
	bool has_it;

	vector_each (build, builds) {
		bool is_loose_kernel = (*build)->entry.kind == KIND_KERNEL && !*(*build)->entry.version;

		if (!target_has_version(targets, *build, version, &has_it) ||
		    (is_loose_kernel && !target_index(targets, *build)))
			return false;
		if (has_it || (is_loose_kernel && banner_has_word((*build)->index, version)))
			builds->items[kept++] = *build;
	}
	builds->count = kept;
	return true;
}

/* A word that nothing has as a whole may be NAME=VERSION. */
static bool find_versioned(struct targets *targets, finder *find, const char *word, target_list *found)
{
	auto_entries struct catalog_entries entries = { 0 };
	const char *equals = strrchr(word, '=');

	if (!targets_database(targets) || !find(targets->database, word, &entries) ||
	    !targets_adopt(targets, &entries, found))
		return false;
	if (found->count || !equals)
		return true;

	auto_free char *name = must_copy_part(word, (size_t)(equals - word));

	if (!find(targets->database, name, &entries) || !targets_adopt(targets, &entries, found))
		return false;
	if (!found->count)
		return true;

	size_t count = found->count;

	if (!keep_version(targets, found, equals + 1))
		return false;
	return found->count || fail("%s is indexed in %zu build%s, but not as version %s; `symdb list` shows the "
				    "versions, and `symdb add` takes its package",
				    name, count, count == 1 ? "" : "s", equals + 1);
}

static bool find_object(struct targets *targets, const char *object, target_list *found)
{
	if (strchr(object, '/') || is_elf_file(object))
		return find_file(targets, object, found);
	return find_versioned(targets, catalog_find_objects, object, found) &&
	       (found->count || fail("%s is not indexed; `symdb list` shows what is, and `symdb add PATH` adds it%s",
				     object, or_empty(unnamed_objects_hint(targets))));
}

static bool choose_kernel(struct scope *scope, const char *kernel)
{
	scope->with_modules = true;
	if (!find_versioned(scope->targets, catalog_find_kernels, kernel, &scope->chosen))
		return false;
	if (scope->chosen.count)
		return true;
	if (!targets_search(scope->targets, ALL_KERNELS, (struct catalog_key){ 0 }, &scope->chosen) ||
	    !keep_version(scope->targets, &scope->chosen, kernel))
		return false;
	if (scope->chosen.count)
		return true;
	scope->release = must_copy(kernel);
	return scope_all(scope) &&
	       (scope->all.targets.count || fail("kernel %s is not indexed; `symdb list --kernels` shows those that "
						 "are, and `symdb add` takes its debug package",
						 kernel));
}

/* What an object's word names among the kernels of the scope and their modules. */
static bool find_in_kernels(const struct scope *scope, const char *object, target_list *found)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	auto_entries struct catalog_entries entries = { 0 };
	char id[MAX_ID_LENGTH + 1];

	if (strchr(object, '/')) {
		if (!elf_file_open(object, &file))
			return fail_within("%s", object);
		elf_file_id(&file, id);
		object = id;
	}
	vector_each (kernel, &scope->chosen) {
		if (equal(object, "vmlinux") || equal(object, (*kernel)->entry.id))
			vector_push(found, *kernel);
		if (!catalog_find_modules(scope->targets->database, (*kernel)->entry.id, object, &entries))
			return false;
	}
	return (!scope->release || catalog_find_modules(scope->targets->database, scope->release, object, &entries)) &&
	       targets_adopt(scope->targets, &entries, found);
}

static bool add_object(const struct scope *scope, const struct choice *choice, const char *object, target_list *objects)
{
	auto_vector target_list found = { 0 };

	if (choice->kernel && !find_in_kernels(scope, object, &found))
		return false;
	if (choice->kernel && !found.count && !choice->only_pins)
		return fail("kernel %s has no module %s in the database; `symdb add` takes the module or its package",
			    choice->kernel, object);
	if (!found.count && !find_object(scope->targets, object, &found))
		return false;
	vector_each (target, &found)
		if (object == *choice->objects.items || !list_has(objects, *target))
			vector_push(objects, *target);
	return true;
}

/* Unlike one that is damaged or may not be read. */
static bool is_database_absent(const char *chosen)
{
	auto_free char *folder = chosen ? must_copy(chosen) : default_database_folder(true);
	auto_free char *catalog = must_format("%s/" CATALOG_FILE, or_empty(folder));
	auto_free char *objects = must_format("%s/" OBJECTS_FOLDER, or_empty(folder));

	return access(catalog, F_OK) != 0 && access(objects, F_OK) != 0 && errno == ENOENT;
}

bool choose_scope(struct scope *scope, struct targets *targets, const struct choice *choice)
{
	auto_vector target_list objects = { 0 };

	*scope = (struct scope){ .targets = targets,
				 .is_open = choice->only_pins,
				 .is_everything = !choice->objects.count && !choice->kernel };
	if (choice->kernel && !choose_kernel(scope, choice->kernel))
		return false;
	if (!choice->objects.count) {
		targets->lacks_database = !targets_database(targets);
		return targets->database || choice->may_lack_database ||
		       (choice->only_pins && is_database_absent(targets->folder));
	}
	vector_each (object, &choice->objects)
		if (!add_object(scope, choice, *object, &objects))
			return false;
	targets->lacks_database = !targets->database;
	scope->all.targets.count = scope->all.is_known = false;
	if (!choice->only_pins)
		scope->chosen.count = scope->with_modules = false;

	bool has_kernels = scope->chosen.count;

	vector_each (target, &objects)
		if (!has_kernels || !list_has(&scope->chosen, *target))
			vector_push(&scope->chosen, *target);
	return true;
}
