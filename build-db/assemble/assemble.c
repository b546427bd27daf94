#include "build-db/assemble/assemble.h"

#include <inttypes.h>

#include "build-db/kernel/flat_image.h"
#include "build-db/normalize/normalize.h"
#include "build-db/walk/boot_image.h"
#include "build-db/write/write.h"
#include "common/debug_search.h"
#include "common/error.h"
#include "common/shell.h"

void assembly_init(struct assembly *assembly)
{
	*assembly = (struct assembly){ .object.pool = &assembly->pool };
}

void assembly_deinit(struct assembly *assembly)
{
	object_deinit(&assembly->object);
	string_pool_deinit(&assembly->pool);
	free(assembly->debug_file);
}

static bool take_source(struct assembly *assembly, struct object *source)
{
	if (assembly->object.strings[OBJECT_ID])
		return merge_source(&assembly->object, source);
	assembly->object = *source;
	*source = (struct object){ 0 };
	return true;
}

static bool add_elf(struct assembly *assembly, const struct read_request *request)
{
	auto_object struct object source = { .pool = &assembly->pool };

	if (!read_elf(request, &source, &assembly->shortfall))
		return false;
	/* A debug file is that of the stripped file, whatever it would be on its own. */
	source.strings[OBJECT_ID] = assembly->object.strings[OBJECT_ID] ?: source.strings[OBJECT_ID];
	return take_source(assembly, &source);
}

static bool is_debug_file_of(const struct elf_file *debug, const struct read_request *request)
{
	const struct elf_file *file = request->file;

	if (*file->build_id)
		return equal(file->build_id, debug->build_id) ||
		       fail("build ID %s does not match %s (%s)", *debug->build_id ? debug->build_id : "(none)",
			    base_name(request->name), file->build_id);
	uint32_t crc = elf_file_crc(debug);

	return crc == file->debuglink_crc ||
	       fail("CRC %08" PRIx32 " does not match the debuglink of %s (%08" PRIx32 ")", crc,
		    base_name(request->name), file->debuglink_crc);
}

static void add_debug_file(struct assembly *assembly, const struct read_request *request, const struct walk *walk)
{
	CLEANUP(string_list_free) string_list candidates = { 0 };

	find_debug_files(request->path, request->file->build_id, request->file->debuglink, &candidates);
	vector_each (path, &candidates) {
		CLEANUP(elf_file_close) struct elf_file debug = ELF_FILE_CLOSED;
		struct read_request debug_request = { &debug,           *path,           *path, request->dwz_folder,
						      request->threads, request->is_lean };

		if (elf_file_open(*path, &debug) && is_debug_file_of(&debug, request)) {
			if (walk && walk_covers(walk, *path))
				return;
			if (add_elf(assembly, &debug_request)) {
				assembly->debug_file = must_copy(*path);
				return;
			}
		}
		say("%s: %s; indexed without it", *path, error_message());
	}
}

bool assemble_elf(struct assembly *assembly, const struct read_request *request, const struct walk *walk)
{
	if (!add_elf(assembly, request))
		return false;
	if (request->path && !request->file->has_dwarf)
		add_debug_file(assembly, request, walk);
	return true;
}

bool assemble_boot_image(struct assembly *assembly, const char *path, struct read_request request, bool *is_other)
{
	struct unpacked_kernel kernel;
	bool is_unpacked = unpack_boot_image(path, &kernel);
	auto_text text bytes = kernel.bytes;
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;

	*is_other = is_unpacked && kernel.form == KERNEL_OTHER;
	if (!is_unpacked)
		return false;
	if (*is_other)
		return fail(UNREAD_BOOT_IMAGE);
	if (kernel.form == KERNEL_ARM64_IMAGE)
		return read_arm64_image(cursor_over(bytes.items, bytes.count, false), request.is_lean,
					&assembly->object, &assembly->shortfall);
	request.file = &file;
	request.path = NULL;
	request.is_boot_image = true;
	return (elf_file_open_memory(bytes.items, bytes.count, &file) || fail_within("the kernel in it")) &&
	       add_elf(assembly, &request);
}

/*
 * A damaged copy has the build ID of the sound file. A later indexer may rightly make less of the same file, but of
 * one that has changed only a little less.
 */
static void guard_old_index(struct assembly *assembly, const struct object *old)
{
	bool is_older = old->revision < assembly->object.revision;

	if (is_older && assembly->is_unchanged)
		return;

	struct extent had = measure_extent(old);

	if (is_older)
		relax_extent(&had);
	if (!assembly->shortfall.reason)
		assembly->loss = find_poorer_copy(&assembly->object, old, &had);
	if (is_older || assembly->is_read_again)
		assembly->least = had;
}

bool assemble_index(struct assembly *assembly, const struct symq_index *index)
{
	auto_object struct object source = { .pool = &assembly->pool };

	assembly->object.is_read_again = assembly->is_read_again;
	if (!can_rewrite_index(index) || !read_index(index, &source))
		return false;
	if (assembly->guards_old_index)
		guard_old_index(assembly, &source);
	return take_source(assembly, &source);
}

void assemble_file_name(struct assembly *assembly, const char *path)
{
	struct object *object = &assembly->object;
	bool is_debug_file = ends_with(path, ".debug");
	auto_free char *name =
		must_copy_part(base_name(path), strlen(base_name(path)) - is_debug_file * strlen(".debug"));
	bool is_as_good =
		object->name_rank == NAMED_BY_DEBUG_FILE || (object->name_rank == NAMED_BY_FILE && !is_debug_file);

	if (is_as_good && *name && strcmp(name, object->strings[OBJECT_NAME]) < 0)
		object->strings[OBJECT_NAME] = object_string(object, name);
}

bool finish_assembly(struct assembly *assembly, text *bytes)
{
	normalize(&assembly->object);
	assembly->loss = assembly->loss ?: find_loss(&assembly->object, &assembly->least);
	if (assembly->loss)
		return fail("it gives less than the index of its build has (%s), as a damaged copy does; the index is "
			    "kept. To replace it all the same, first run `symdb remove %s`",
			    assembly->loss, shell_word(assembly->object.strings[OBJECT_ID]).text);
	return encode_index(&assembly->object, bytes);
}
