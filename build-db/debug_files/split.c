#include "build-db/debug_files/split.h"

static bool open_split_file(const char *path, bool is_lean, struct split_file *file, struct dwarf_file *dwarf)
{
	if (!elf_file_open(path, &file->elf) || !debug_sections_load_split(&file->elf, is_lean, &file->sections))
		return false;
	*dwarf = debug_sections_view(&file->sections);
	return true;
}

static void split_file_close(struct split_file *file)
{
	debug_sections_deinit(&file->sections);
	elf_file_close(&file->elf);
}

/* The package of `prog`, and of its debug file `prog.debug`, is `prog.dwp`. */
static void open_package(struct split_search *search, const char *path, size_t stem_length)
{
	auto_free char *name = must_format("%.*s.dwp", (int)stem_length, path);

	if (search->package.elf.descriptor < 0 && access(name, F_OK) == 0 &&
	    !(open_split_file(name, search->is_lean, &search->package, &search->package_dwarf) &&
	      dwarf_list_package_types(&search->package_dwarf)) &&
	    !search->package_error)
		search->package_error = must_format("%s: %s", base_name(name), error_message());
}

void split_search_init(struct split_search *search, const char *path, bool is_lean)
{
	auto_free char *real = path ? realpath(path, NULL) : NULL;

	*search = (struct split_search){ .package.elf = ELF_FILE_CLOSED, .is_lean = is_lean };
	if (!real)
		return;
	search->folder = must_copy_part(real, (size_t)(base_name(real) - real));
	open_package(search, path, strlen(path));
	open_package(search, real, strlen(real));
	if (ends_with(real, ".debug"))
		open_package(search, real, strlen(real) - strlen(".debug"));
}

void split_search_deinit(struct split_search *search)
{
	dwarf_file_deinit(&search->package_dwarf);
	split_file_close(&search->package);
	free(search->folder);
	free(search->package_error);
}

void split_unit_close(struct split_unit *split)
{
	unit_cache_deinit(&split->cache);
	dwarf_file_deinit(&split->dwarf);
	split_file_close(&split->file);
	*split = SPLIT_UNIT_CLOSED;
}

static bool find_unit(const struct dwarf_unit *skeleton, struct split_unit *split)
{
	if (!dwarf_list_units(&split->dwarf))
		return false;
	vector_each (header, &split->dwarf.units) {
		if (is_type_unit(header))
			continue;
		split->unit = open_unit(&split->cache, &split->dwarf, header);
		if (!split->unit)
			return false;
		if (split_id_of(split->unit) == split_id_of(skeleton)) {
			join_skeleton(split->unit, skeleton);
			return true;
		}
	}
	return fail("it is from another build");
}

/* Where the compiler wrote it, and where it would be had the build been moved or the file been copied. */
static void list_candidates(const struct split_search *search, const char *folder, const char *name, string_list *paths)
{
	if (*name == '/')
		vector_push(paths, must_copy(name));
	else if (*folder == '/')
		vector_push(paths, must_format("%s/%s", folder, name));
	if (!search->folder)
		return;
	if (*name != '/' && *folder != '/')
		vector_push(paths, must_format("%s%s/%s", search->folder, folder, name));
	if (*name != '/' && name != base_name(name))
		vector_push(paths, must_format("%s%s", search->folder, name));
	vector_push(paths, must_format("%s%s", search->folder, base_name(name)));
}

bool open_split_unit(const struct split_search *search, const struct dwarf_unit *skeleton, struct split_unit *split)
{
	const char *name = or_empty(entry_string(skeleton, &skeleton->root, AT_SPLIT_NAME));
	CLEANUP(string_list_free) string_list paths = { 0 };
	auto_free char *cause = NULL;

	if (dwarf_find_in_package(&search->package_dwarf, split_id_of(skeleton), &split->dwarf) &&
	    find_unit(skeleton, split))
		return true;
	list_candidates(search, or_empty(entry_string(skeleton, &skeleton->root, AT_FOLDER)), name, &paths);
	vector_each (path, &paths) {
		split_unit_close(split);
		if (access(*path, F_OK) != 0)
			continue;
		if (open_split_file(*path, search->is_lean, &split->file, &split->dwarf) && find_unit(skeleton, split))
			return true;
		cause = cause ?: must_copy(error_message());
	}
	split_unit_close(split);
	if (cause)
		return fail("its split DWARF file %s cannot be used: %s", name, cause);
	if (search->package.elf.descriptor >= 0)
		return fail("its split DWARF file %s is missing (%s)", name,
			    search->package_error ?: "the .dwp file does not have it, and may be from another build");
	return fail("its split DWARF file %s is missing", name);
}
