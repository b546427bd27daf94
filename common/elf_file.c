#include "common/elf_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <zlib.h>

#include "common/cursor.h"
#include "common/error.h"
#include "common/hash.h"
#include "common/text.h"

/* Linkers make two or three. libelf keeps a copy of each, in a list. */
#define MAX_NOTE_SEGMENTS 16

const uint8_t *elf_bytes(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

const uint8_t *elf_section_bytes(const struct elf_file *file, const struct elf_section *section)
{
	if (section->header.sh_type == SHT_NOBITS || section->header.sh_type == SHT_NULL)
		return NULL;
	return elf_bytes(file, section->header.sh_offset, section->header.sh_size);
}

bool elf_section_at(const struct elf_file *file, size_t index, struct elf_section *section)
{
	section->index = index;
	section->handle = index < file->section_count ? elf_getscn(file->elf, index) : NULL;
	if (!section->handle || !gelf_getshdr(section->handle, &section->header))
		return false;
	section->name = or_empty(elf_strptr(file->elf, file->section_names, section->header.sh_name));
	return true;
}

bool elf_next_section(const struct elf_file *file, struct elf_section *section)
{
	return elf_section_at(file, section->index + 1, section);
}

bool elf_section_named(const struct elf_file *file, const char *name, struct elf_section *section)
{
	for (*section = (struct elf_section){ 0 }; elf_next_section(file, section);)
		if (equal(section->name, name))
			return true;
	return false;
}

static void find_build_id(struct elf_file *file, Elf_Data *notes)
{
	GElf_Nhdr note;
	size_t name;
	size_t value;

	for (size_t next = 0; notes && !*file->build_id && (next = gelf_getnote(notes, next, &note, &name, &value));) {
		const uint8_t *bytes = notes->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && memcmp(bytes + name, "GNU", 4) == 0 &&
		    note.n_descsz <= MAX_BUILD_ID_SIZE)
			bytes_to_hex(bytes + value, note.n_descsz, file->build_id);
	}
}

static void read_debuglink(struct elf_file *file, const char *link, size_t size)
{
	size_t crc_offset = align_up(strnlen(link, size) + 1, 4);

	if (crc_offset + 4 <= size && *link && !strchr(link, '/')) {
		file->debuglink = link;
		file->debuglink_crc =
			(uint32_t)load_integer((const uint8_t *)link + crc_offset, 4, elf_is_big_endian(file));
	}
}

struct supplement_link elf_supplement_link(const struct elf_file *file)
{
	struct supplement_link link = { 0 };
	struct elf_section section;
	bool is_standard = elf_section_named(file, ".debug_sup", &section);

	if (!is_standard && !elf_section_named(file, ".gnu_debugaltlink", &section))
		return link;

	const uint8_t *bytes = elf_section_bytes(file, &section);
	struct cursor cursor = cursor_over(bytes, bytes ? section.header.sh_size : 0, elf_is_big_endian(file));

	if (is_standard) {
		cursor_bytes(&cursor, 2); /* the version */
		link.is_self = cursor_byte(&cursor);
	}
	const char *path = cursor_string(&cursor);
	uint64_t id_size = is_standard ? cursor_uleb128(&cursor) : cursor_left(&cursor);
	const uint8_t *id = cursor_bytes(&cursor, id_size);

	link.is_damaged = cursor.has_overrun || !id_size || id_size > MAX_BUILD_ID_SIZE;
	if (!link.is_damaged)
		bytes_to_hex(id, id_size, link.id);
	link.path = link.is_damaged || link.is_self ? NULL : path;
	return link;
}

static void identify_supplement(struct elf_file *file)
{
	struct supplement_link link = elf_supplement_link(file);

	if (link.is_self)
		memcpy(file->build_id, link.id, sizeof(link.id));
}

static bool inspect_sections(struct elf_file *file)
{
	struct elf_section section = { 0 };
	uint64_t content_size = 0;
	uint64_t names_size = 0;

	while (elf_next_section(file, &section)) {
		const uint8_t *bytes = elf_section_bytes(file, &section);

		/* Headers that share their content or their names would multiply all later work. */
		content_size += bytes ? section.header.sh_size : 0;
		names_size += strlen(section.name);
		if (content_size / MAX_OVERLAP > file->size || !is_within_expansion(file->size, names_size))
			return fail("damaged: its sections, or their names, overlap more than the limit allows");
		if (!bytes && section.header.sh_size && section.header.sh_type != SHT_NOBITS &&
		    section.header.sh_type != SHT_NULL)
			return fail("cut short or damaged: section %zu (%s) ends past the file's %zu bytes",
				    section.index, section.name, file->size);
		if (!bytes)
			continue;
		if (section.header.sh_type == SHT_NOTE)
			find_build_id(file, elf_getdata(section.handle, NULL));
		else if (equal(section.name, ".gnu_debuglink"))
			read_debuglink(file, (const char *)bytes, section.header.sh_size);
		else if (equal(section.name, ".debug_info") || equal(section.name, ".zdebug_info"))
			file->has_dwarf = true;
	}
	if (!*file->build_id && file->header.e_type == ET_REL)
		identify_supplement(file);
	return true;
}

/* Only for a file without section headers: a debug file's program headers describe another file. */
static bool inspect_segments(struct elf_file *file)
{
	GElf_Phdr segment;
	unsigned notes_left = MAX_NOTE_SEGMENTS;

	if (!file->header.e_phnum || !gelf_getphdr(file->elf, file->header.e_phnum - 1, &segment))
		return fail("cut short or damaged: it has neither section nor program headers");
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && !elf_bytes(file, segment.p_offset, segment.p_filesz))
			return fail("cut short: a segment ends past the file's %zu bytes", file->size);
		if (segment.p_type != PT_NOTE || !notes_left)
			continue;
		notes_left--;
		find_build_id(file, elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset, segment.p_filesz,
							 segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
	}
	return true;
}

/* Unless the table ends in a NUL, libelf searches it anew for each name. */
static bool find_section_names(struct elf_file *file)
{
	struct elf_section names;

	return elf_getshdrstrndx(file->elf, &file->section_names) == 0 &&
	       elf_section_at(file, file->section_names, &names) &&
	       elf_strptr(file->elf, file->section_names, names.header.sh_size - 1);
}

static bool inspect(struct elf_file *file, void *bytes, size_t size)
{
	file->bytes = bytes;
	file->size = size;
	if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0)
		return fail("not an ELF file");
	elf_version(EV_CURRENT);
	file->elf = elf_memory(bytes, size);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return fail("cut short or damaged: the ELF header cannot be read");
	/* libelf takes a section table that is cut off for an empty one. */
	if (elf_getshdrnum(file->elf, &file->section_count) != 0 || (file->header.e_shoff && !file->section_count))
		return fail("cut short: the section headers lie past the file's %zu bytes", file->size);
	if (!file->section_count)
		return inspect_segments(file);
	if (!find_section_names(file))
		return fail("damaged: the section names cannot be read");
	return inspect_sections(file);
}

bool elf_file_open(const char *path, struct elf_file *file)
{
	/* Without O_NONBLOCK a FIFO in a debug file's place would hang us. */
	*file = (struct elf_file){ .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	if (file->descriptor < 0 || fstat(file->descriptor, &file->status) != 0)
		return fail_errno("cannot open");
	if (!S_ISREG(file->status.st_mode) || file->status.st_size < SELFMAG)
		return fail("not an ELF file");
	/* Mapped here, since libelf does not say whether it mapped a file or read it. */
	void *map = mmap(NULL, (size_t)file->status.st_size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);

	if (map == MAP_FAILED)
		return fail_errno("cannot map");
	file->is_mapped = true;
	return inspect(file, map, (size_t)file->status.st_size);
}

bool elf_file_open_memory(void *bytes, size_t size, struct elf_file *file)
{
	*file = (struct elf_file)ELF_FILE_CLOSED;
	return inspect(file, bytes, size);
}

void elf_file_release_pages(const struct elf_file *file)
{
	if (file->is_mapped)
		madvise((void *)file->bytes, file->size, MADV_DONTNEED);
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->is_mapped)
		munmap((void *)file->bytes, file->size);
	cleanup_descriptor(&file->descriptor);
	*file = (struct elf_file)ELF_FILE_CLOSED;
}

uint32_t elf_file_crc(const struct elf_file *file)
{
	return (uint32_t)crc32_z(0, file->bytes, file->size);
}

void elf_file_id(const struct elf_file *file, char id[MAX_ID_LENGTH + 1])
{
	auto_text text facts = { 0 };
	struct elf_section section = { 0 };

	if (*file->build_id) {
		memcpy(id, file->build_id, sizeof(file->build_id));
		return;
	}
	/* The CRC is all that the two halves share, and is short; their layout makes up for it. */
	put_hex(&facts, file->header.e_machine);
	put_hex(&facts, file->debuglink && !file->has_dwarf ? file->debuglink_crc : elf_file_crc(file));
	while (elf_next_section(file, &section))
		if (section.header.sh_flags & SHF_ALLOC) {
			put_hex(&facts, section.header.sh_addr);
			put_hex(&facts, section.header.sh_size);
		}
	hash_to_id(facts.items, facts.count, id);
}
