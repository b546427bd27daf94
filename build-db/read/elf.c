#include "build-db/model/component.h"
#include "build-db/read/source.h"
#include "common/version.h"

static bool runs_linux(unsigned machine)
{
	static const unsigned machines[] = { EM_386,   EM_X86_64, EM_ARM,  EM_AARCH64, EM_PPC,     EM_PPC64,
					     EM_S390,  EM_RISCV,  EM_MIPS, EM_SPARC,   EM_SPARCV9, EM_SPARC32PLUS,
					     EM_ALPHA, EM_IA_64,  EM_68K,  EM_PARISC,  EM_SH,      EM_LOONGARCH };

	array_each (known, machines)
		if (*known == machine)
			return true;
	return false;
}

static enum elf_role classify_relocatable(const struct elf_file *file)
{
	enum elf_role role = ELF_SUPPLEMENT;

	for (struct elf_section section = { 0 }; elf_next_section(file, &section);) {
		if (equal(section.name, ".gnu.linkonce.this_module") || equal(section.name, ".modinfo"))
			return ELF_OBJECT;
		if (section.header.sh_flags & SHF_ALLOC)
			role = ELF_UNLINKED;
	}
	return role;
}

enum elf_role classify_elf(const struct elf_file *file, const char *name)
{
	unsigned type = file->header.e_type;
	enum elf_role role = type == ET_REL ? classify_relocatable(file) : ELF_OBJECT;

	if (type != ET_REL && type != ET_EXEC && type != ET_DYN)
		return ELF_UNUSABLE;
	if (role == ELF_SUPPLEMENT)
		return role;
	if (!runs_linux(file->header.e_machine) || strstr(name, "lib/firmware/"))
		return ELF_FIRMWARE;
	/* The parts of a module, in a kernel's build tree, have its sections too. */
	return type == ET_REL && ends_with(name, ".o") ? ELF_UNLINKED : role;
}

bool read_elf(const struct read_request *request, struct object *object, struct shortfall *shortfall)
{
	const struct elf_file *file = request->file;
	auto_free uint32_t *section_numbers = must_allocate(file->section_count, sizeof(uint32_t));
	struct source source = { .request = request,
				 .file = file,
				 .arch = arch_of_elf(file),
				 .object = object,
				 .shortfall = shortfall,
				 .section_numbers = section_numbers };

	object->revision = INDEXER_REVISION;
	if (!read_sections(&source))
		return false;
	read_identity(&source);
	read_symbols(&source);
	read_stripped_kernel(&source);
	read_plt(&source);
	if (!names_are_within_limit(&source))
		return fail("its symbol names are damaged, or add up to more than the limit");
	read_facts(&source);
	read_lines(&source);
	read_btf_section(&source);
	read_go_table(&source);
	each_component (component)
		if (component->read)
			component->read(&source);
	return true;
}
