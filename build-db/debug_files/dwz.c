#include "build-db/debug_files/dwz.h"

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
	struct supplement_link link = elf_supplement_link(source->file);

	if (link.is_damaged)
		return fail("its link to a dwz file is damaged");
	if (!link.path || open_first_match(source->request, link.id, link.path, dwz))
		return true;
	source->shortfall->lacks_file = true;
	memcpy(source->shortfall->dwz_id, link.id, sizeof(link.id));
	return fail("its dwz file %s (build ID %s) is missing, or is from another build", link.path, link.id);
}
