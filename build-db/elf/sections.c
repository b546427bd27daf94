/* Sections and load segments. */
#include "build-db/elf/code.h"
#include "build-db/read/source.h"

static void read_segments(struct source *source)
{
	GElf_Phdr header;

	for (int i = 0; i < source->file->header.e_phnum && gelf_getphdr(source->file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vector_push(&source->object->segments, (struct segment){ .address = header.p_vaddr,
										 .memory_size = header.p_memsz,
										 .file_offset = header.p_offset,
										 .file_size = header.p_filesz,
										 .executable = header.p_flags & PF_X });
}

static void invent_sections(struct object *object)
{
	vector_each (segment, &object->segments) {
		auto_free char *name = must_format("LOAD%zu", object->sections.count);

		vector_push(
			&object->sections,
			(struct section){ .name = object_string(object, name),
					  .address = segment->address,
					  .size = segment->memory_size,
					  .flags = SECTION_INVENTED | (segment->executable ? SECTION_EXECUTABLE : 0) });
	}
}

static void add_section(struct source *source, const struct elf_section *section)
{
	const GElf_Shdr *header = &section->header;
	struct object *object = source->object;
	bool has_no_address = is_relocatable(source) || (!header->sh_addr && equal(section->name, ".data..percpu"));

	vector_push(&object->sections,
		    (struct section){ .name = object_string(object, section->name) ?: "",
				      .address = has_no_address ? 0 : header->sh_addr,
				      .size = header->sh_size,
				      .alignment = header->sh_addralign,
				      .flags = (header->sh_flags & SHF_EXECINSTR ? SECTION_EXECUTABLE : 0) |
					       (has_no_address ? SECTION_NO_ADDRESS : 0) });
	source->section_numbers[section->index] = (uint32_t)object->sections.count;
	if (source->arch->has_descriptors && equal(section->name, ".opd"))
		object->flags |= OBJECT_HAS_DESCRIPTORS;
}

/* Recent x86-64 kernels keep kexec's trampoline in `.data`, which marks all their variables as code. */
static void unmark_kernel_data(struct source *source)
{
	vector_each (section, &source->object->sections)
		if (equal(section->name, ".data") && is_patched_by_kernel(source))
			section->flags &= ~(uint32_t)SECTION_EXECUTABLE;
}

bool read_sections(struct source *source)
{
	struct object *object = source->object;
	bool has_content = !source->file->section_count;

	read_segments(source);
	if (!source->file->section_count)
		invent_sections(object);
	for (struct elf_section section = { 0 }; elf_next_section(source->file, &section);) {
		const GElf_Shdr *header = &section.header;

		/* `.tbss` takes no room: the next section has its address. */
		if (!(header->sh_flags & SHF_ALLOC) || (header->sh_flags & SHF_TLS && equal(section.name, ".tbss")))
			continue;
		add_section(source, &section);
		has_content = has_content || (header->sh_type == SHT_PROGBITS && header->sh_size);
	}
	if (has_content)
		object->flags |= OBJECT_HAS_FILE_OFFSETS;
	if (!object->sections.count)
		return fail("holds no code or data that is loaded");
	unmark_kernel_data(source);
	return assign_section_keys(object);
}
