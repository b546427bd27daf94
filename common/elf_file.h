/* An ELF file, opened far enough to say which object it is a source of. */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "common/bounds.h"
#include "common/util.h"

struct elf_file {
	int descriptor;
	struct stat status;
	Elf *elf;
	GElf_Ehdr header;
	const uint8_t *bytes; /* the whole file */
	size_t size;
	bool is_mapped;
	size_t section_count, section_names;
	char build_id[MAX_ID_LENGTH + 1]; /* in hex; empty if it has none */
	const char *debuglink;            /* NULL if it has none */
	uint32_t debuglink_crc;
	bool has_dwarf;
};

#define ELF_FILE_CLOSED                                                                                                \
	{                                                                                                              \
		.descriptor = -1                                                                                       \
	}

/* Refuses a file that is cut short. Errors do not name the file. Close it even after a failure. */
bool elf_file_open(const char *path, struct elf_file *file);
/* The same for bytes that outlive the file. */
bool elf_file_open_memory(void *bytes, size_t size, struct elf_file *file);
/* Lets the kernel take back the pages read so far, which would otherwise count as our memory. */
void elf_file_release_pages(const struct elf_file *file);
void elf_file_close(struct elf_file *file);

struct elf_section {
	Elf_Scn *handle; /* NULL before the first */
	size_t index;
	GElf_Shdr header;
	const char *name;
};

/* Steps through the sections, from a zeroed `section`. */
bool elf_next_section(const struct elf_file *file, struct elf_section *section);
bool elf_section_at(const struct elf_file *file, size_t index, struct elf_section *section);
bool elf_section_named(const struct elf_file *file, const char *name, struct elf_section *section);
/* `size` bytes at `offset`, or NULL if the file does not hold them. */
const uint8_t *elf_bytes(const struct elf_file *file, uint64_t offset, uint64_t size);
/* NULL for a section without content, as most are in a debug file. */
const uint8_t *elf_section_bytes(const struct elf_file *file, const struct elf_section *section);

static inline bool elf_is_big_endian(const struct elf_file *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static inline unsigned elf_address_size(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
}

/* The file that dwz moved shared DWARF to. That of `dwz -5` has a checksum, which serves as its build ID. */
struct supplement_link {
	const char *path; /* NULL if there is none */
	char id[MAX_ID_LENGTH + 1];
	bool is_damaged;
	bool is_self; /* this is that file */
};

struct supplement_link elf_supplement_link(const struct elf_file *file);

uint32_t elf_file_crc(const struct elf_file *file);
/* The build ID, else a hash at which a stripped file and its debug file both arrive. */
void elf_file_id(const struct elf_file *file, char id[MAX_ID_LENGTH + 1]);
