#include "build-db/read/dwz.h"

#include "common/debug_search.h"

static bool open_first_match(const struct read_request *request, const char *id, const char *link, struct elf_file *dwz)
{
	CLEANUP(string_list_free) string_list candidates = { 0 };

	if (request->dwz_folder)
		vector_push(&candidates, must_format("%s/%s", request->dwz_folder, id));
	if (request->path)
		find_dwz_files(request->path, id, link, &candidates);
	vector_each (path, &candidates) {
		if (elf_file_open(*path, dwz) && equal(dwz->build_id, id))
			return true;
		elf_file_close(dwz);
	}
	return false;
}

bool open_dwz_file(const struct source *source, struct elf_file *dwz)
{
	struct elf_section section;
	char id[MAX_ID_LENGTH + 1];

	if (elf_section_named(source->file, ".debug_sup", &section))
		return fail("it needs a DWARF 5 supplementary file (`dwz -5`), which is not supported");
	if (!elf_section_named(source->file, ".gnu_debugaltlink", &section))
		return true;

	const char *link = (const char *)elf_section_bytes(source->file, &section);
	size_t id_offset = link ? strnlen(link, section.header.sh_size) + 1 : 0;

	if (!link || id_offset >= section.header.sh_size || section.header.sh_size - id_offset > MAX_BUILD_ID_SIZE)
		return fail("its link to a dwz file is damaged");
	bytes_to_hex((const uint8_t *)link + id_offset, section.header.sh_size - id_offset, id);
	if (open_first_match(source->request, id, link, dwz))
		return true;
	source->shortfall->may_pass = true;
	memcpy(source->shortfall->dwz_id, id, sizeof(id));
	return fail("its dwz file %s (build ID %s) is missing, or is from another build", link, id);
}
