/* The `.BTF` section of an ELF file. */
#include "build-db/read/source.h"
#include "build-db/types/btf.h"

static struct cursor section_bytes(const struct elf_file *file, const char *name)
{
	struct elf_section section;
	const uint8_t *bytes = elf_section_named(file, name, &section) ? elf_section_bytes(file, &section) : NULL;

	return cursor_over(bytes, bytes ? section.header.sh_size : 0, false);
}

void read_btf_section(struct source *source)
{
	struct cursor btf = section_bytes(source->file, ".BTF");
	/* What a module that was built outside its kernel's tree needs of the kernel's BTF, since Linux 6.11. */
	struct cursor base = section_bytes(source->file, ".BTF.base");

	if (source->request->is_lean || !cursor_left(&btf) || cold_blocks(source->object, CHUNK_TYPES)->list.count)
		return;
	/* Any other module's continues a BTF that is in another file. */
	if (source->object->kind == KIND_MODULE && !cursor_left(&base))
		return;
	if (!read_btf(btf, base, source->object, NULL))
		fall_short(source, error_message());
}
