/* What an ELF file is, and what it is called. */
#include "build-db/elf/dynamic.h"
#include "build-db/read/source.h"
#include "common/scan.h"

static void name_after_file(struct source *source)
{
	struct object *object = source->object;
	auto_free char *name = must_copy(base_name(source->request->name));
	bool is_debug_file = !(object->flags & OBJECT_HAS_FILE_OFFSETS) || ends_with(name, ".debug");
	char *suffix = object->kind == KIND_MODULE ? strstr(name, ".ko") : NULL;

	if (ends_with(name, ".debug") && strlen(name) > strlen(".debug"))
		name[strlen(name) - strlen(".debug")] = 0;
	if (suffix && suffix != name)
		*suffix = 0;
	if (object->kind == KIND_MODULE)
		spell_as_module(name);
	object->strings[OBJECT_NAME] = object_string(object, name);
	object->name_rank = is_debug_file ? NAMED_BY_DEBUG_FILE : NAMED_BY_FILE;
	if (*source->file->build_id && equal(name, source->file->build_id + 2)) {
		object->strings[OBJECT_NAME] = object_string(object, source->file->build_id);
		object->name_rank = NAMED_BY_BUILD_ID;
	}
}

/* For a debug file whose own record of the release was stripped with the content. */
static void take_release_from_path(struct source *source)
{
	static const char *const suffixes[] = { ".gz", ".xz", ".zst", ".debug" };
	const char *name = source->request->name;
	const char *folder = strstr(name, "lib/modules/");
	const char *release = folder ? folder + strlen("lib/modules/") : base_name(name);

	if (folder ? !strchr(release, '/') : !scan_literal(&release, "vmlinux-"))
		return;

	size_t length = strcspn(release, "/");

	/* SUSE has `vmlinux-RELEASE.debug` and `vmlinux-RELEASE.gz`. */
	array_each (suffix, suffixes)
		if (!folder && length > strlen(*suffix) && starts_with(release + length - strlen(*suffix), *suffix))
			length -= strlen(*suffix);
	source->object->strings[OBJECT_RELEASE] = string_pool_add(source->object->pool, release, length);
}

static void read_module_info(struct source *source)
{
	struct object *object = source->object;
	struct elf_section section;
	const Elf_Data *info =
		elf_section_named(source->file, ".modinfo", &section) ? elf_rawdata(section.handle, NULL) : NULL;
	const char *entry;
	struct span release;

	for (uint64_t offset = 0; (entry = string_in(info, offset));) {
		offset += strlen(entry) + 1;
		if (scan_literal(&entry, "name=") && *entry) {
			object->strings[OBJECT_NAME] = object_string(object, entry);
			object->name_rank = NAMED_BY_CONTENT;
		} else if (scan_literal(&entry, "vermagic=") && scan_word(&entry, &release)) {
			object->strings[OBJECT_RELEASE] = string_pool_add(object->pool, release.start, release.length);
		}
	}
}

static void read_soname(struct source *source)
{
	uint64_t offset;

	if (!(source->object->flags & OBJECT_HAS_FILE_OFFSETS) || !dynamic_value(source->file, DT_SONAME, &offset))
		return;
	const char *name = object_string(source->object, string_in(dynamic_strings(source->file), offset));

	if (name) {
		source->object->strings[OBJECT_NAME] = name;
		source->object->name_rank = NAMED_BY_CONTENT;
	}
}

void read_identity(struct source *source)
{
	const struct elf_file *file = source->file;
	struct object *object = source->object;
	auto_free char *machine = must_format("elf-machine-%u", file->header.e_machine);
	char id[MAX_ID_LENGTH + 1];

	elf_file_id(file, id);
	object->strings[OBJECT_ID] = object_string(object, id);
	object->strings[OBJECT_ARCH] =
		object_string(object, source->arch->architecture ? source->arch->architecture->name : machine);
	object->flags |=
		(*file->build_id ? OBJECT_HAS_BUILD_ID : 0) | (elf_address_size(file) == 8 ? OBJECT_IS_64_BIT : 0);
	if (is_relocatable(source))
		object->kind = classify_elf(file, "") == ELF_OBJECT ? KIND_MODULE : KIND_RELOCATABLE;
	name_after_file(source);
	take_release_from_path(source);
	if (object->kind == KIND_MODULE)
		read_module_info(source);
	else
		read_soname(source);
}
