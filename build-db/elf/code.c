#include "build-db/elf/code.h"

#include "build-db/elf/dynamic.h"

static bool add_code(const struct source *source, const struct section *section, const uint8_t *bytes, uint64_t size,
		     bool may_change, code_sections *sections)
{
	if (!size || !(section->flags & SECTION_EXECUTABLE))
		return true;
	if (bytes)
		vector_push(sections, (struct code_section){ section->key,
							     cursor_over(bytes, size, elf_is_big_endian(source->file)),
							     may_change });
	return bytes;
}

static bool list_code_of_segments(const struct source *source, code_sections *sections)
{
	const struct object *object = source->object;

	for (size_t i = 0; i < object->segments.count; i++) {
		const struct segment *segment = &object->segments.items[i];
		uint64_t size = min_u64(segment->file_size, segment->memory_size);

		/* The first segment holds the file's header, which is not the same once it is stripped. */
		if (!add_code(source, &object->sections.items[i], elf_bytes(source->file, segment->file_offset, size),
			      size, !segment->file_offset, sections))
			return false;
	}
	return true;
}

static bool list_code_of_sections(const struct source *source, code_sections *sections)
{
	for (struct elf_section section = { 0 }; elf_next_section(source->file, &section);) {
		const struct section *loaded = loaded_section(source, section.index);

		if (loaded && !add_code(source, loaded, elf_section_bytes(source->file, &section), loaded->size,
					section.header.sh_flags & SHF_WRITE, sections))
			return false;
	}
	return true;
}

bool list_code(const struct source *source, code_sections *sections)
{
	bool is_whole = source->object->flags & OBJECT_HAS_FILE_OFFSETS &&
			(source->file->section_count ? list_code_of_sections(source, sections)
						     : list_code_of_segments(source, sections));
	uint64_t size = 0;

	vector_each (section, sections)
		size += cursor_left(&section->bytes);
	vector_sort_by_key(sections);
	if (is_whole && size / MAX_OVERLAP <= source->file->size)
		return true;
	vector_free(sections);
	return false;
}

bool is_patched_by_kernel(const struct source *source)
{
	static const char *const signs[] = { ".init.text", "__ex_table", ".altinstructions", ".alternative",
					     "__ftr_fixup" };

	vector_each (section, &source->object->sections)
		array_each (sign, signs)
			if (equal(section->name, *sign))
				return true;
	return source->object->kind == KIND_MODULE;
}

bool has_text_relocations(const struct source *source)
{
	uint64_t flags;

	return dynamic_value(source->file, DT_TEXTREL, &flags) ||
	       (dynamic_value(source->file, DT_FLAGS, &flags) && flags & DF_TEXTREL);
}
