#include "build-db/read/debug_sections.h"

#include <dwarf.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "build-db/read/inflate.h"
#include "build-db/read/relocate.h"
#include "build-db/read/threads.h"

/* Packed bytes that are worth a second thread. */
#define PARALLEL_INFLATE_SIZE (1U << 20)

static const char *const kind_names[DEBUG_KIND_COUNT] = {
	"debug_info",   "debug_str",      "debug_line", "debug_abbrev",      "debug_line_str",
	"debug_ranges", "debug_rnglists", "debug_addr", "debug_str_offsets",
};

static void use_copy(struct debug_section *section)
{
	section->bytes = (const uint8_t *)section->copy.items;
	section->size = section->copy.count;
}

static uint8_t *make_writable(struct debug_section *section)
{
	if (!section->copy.items) {
		put_bytes(&section->copy, section->bytes, section->size);
		use_copy(section);
	}
	return (uint8_t *)section->copy.items;
}

struct inflation {
	struct debug_sections *debug;
	atomic_uint next;
	char *errors[DEBUG_KIND_COUNT];
};

static void *inflate_sections(void *context)
{
	struct inflation *inflation = context;

	for (unsigned kind; (kind = inflation->next++) < DEBUG_KIND_COUNT;) {
		struct debug_section *section = &inflation->debug->sections[kind];

		if (!section->bytes || !is_compressed(&section->section))
			continue;
		if (!inflate_section(inflation->debug->file, &section->section, &section->copy))
			inflation->errors[kind] = must_copy(error_message());
		use_copy(section);
	}
	return NULL;
}

static void find_sections(const struct elf_file *file, struct debug_sections *debug)
{
	for (struct elf_section section = { 0 }; elf_next_section(file, &section);) {
		const uint8_t *bytes = elf_section_bytes(file, &section);
		const char *name = section.name + strspn(section.name, ".z");

		for (unsigned kind = 0; bytes && !(section.header.sh_flags & SHF_GROUP) && kind < DEBUG_KIND_COUNT;
		     kind++)
			if (equal(name, kind_names[kind]) && !debug->sections[kind].bytes)
				debug->sections[kind] = (struct debug_section){ .section = section,
										.bytes = bytes,
										.size = section.header.sh_size };
	}
}

/* Before 0.189, libdw hands out a string that does not end inside its section. */
static void end_at_last_string(struct debug_section *section)
{
	const uint8_t *last = section->bytes ? memrchr(section->bytes, 0, section->size) : NULL;

	section->size = last ? (size_t)(last + 1 - section->bytes) : 0;
}

bool debug_sections_load(const struct elf_file *file, unsigned threads, struct debug_sections *debug)
{
	struct inflation inflation = { .debug = debug };
	bool done = true;

	*debug = (struct debug_sections){ .file = file };
	find_sections(file, debug);
	run_on_threads(debug->sections[DEBUG_INFO].size > PARALLEL_INFLATE_SIZE ? min_u64(threads, 3) : 1,
		       inflate_sections, &inflation);
	for (unsigned kind = 0; kind < DEBUG_KIND_COUNT; free(inflation.errors[kind++]))
		if (done && inflation.errors[kind])
			done = fail("section %s: %s", debug->sections[kind].section.name, inflation.errors[kind]);
	end_at_last_string(&debug->sections[DEBUG_STR]);
	end_at_last_string(&debug->sections[DEBUG_LINE_STR]);
	return done;
}

bool debug_sections_relocate(struct debug_sections *debug, const struct source *source)
{
	array_each (section, debug->sections) {
		if (!section->bytes || section->section.header.sh_flags & SHF_STRINGS)
			continue;
		make_writable(section);
		if (!relocate_section(source, &section->section, &section->copy))
			return fail_within("section %s", section->section.name);
	}
	return true;
}

/* Finds the opcodes of the line table at `*offset`, and moves on to the next table. */
static bool next_line_program(const struct debug_sections *debug, uint64_t *offset, uint64_t *start)
{
	const struct debug_section *lines = &debug->sections[DEBUG_LINE];
	bool big_endian = elf_is_big_endian(debug->file);

	if (*offset > lines->size || lines->size - *offset < 24)
		return false;
	unsigned word = load_le32(lines->bytes + *offset) == UINT32_MAX ? 8 : 4;
	uint64_t content = *offset + (word == 8 ? 12 : 4);
	uint64_t header_length = content + (load_integer(lines->bytes + content, 2, big_endian) >= 5 ? 4 : 2);

	*offset =
		content + min_u64(load_integer(lines->bytes + content - word, word, big_endian), lines->size - content);
	*start = header_length + word +
		 min_u64(load_integer(lines->bytes + header_length, word, big_endian), lines->size);
	return true;
}

static void move_sequences_at(struct debug_sections *debug, uint8_t address_byte)
{
	struct debug_section *lines = &debug->sections[DEBUG_LINE];
	unsigned word = elf_address_size(debug->file);
	uint8_t opcode[11] = { 0, (uint8_t)(word + 1), DW_LNE_set_address };

	memset(opcode + 3, address_byte, word);
	for (uint64_t end = 0, at; next_line_program(debug, &end, &at);)
		for (const uint8_t *found; at < end && (found = memmem(lines->bytes + at, end - at, opcode, 3 + word));
		     at += word) {
			at = (uint64_t)(found - lines->bytes) + 3;
			/* libdw counts in 64 bits, so neither place wraps around into code. */
			store_integer(make_writable(lines) + at, word, elf_is_big_endian(debug->file),
				      word == 8 ? 0xdeadULL << 48 : UINT32_MAX);
		}
}

void debug_sections_move_dead_lines(struct debug_sections *debug, bool zero_is_code)
{
	if (!zero_is_code)
		move_sequences_at(debug, 0);
	move_sequences_at(debug, 0xff);
}

void debug_sections_release_pages(const struct debug_sections *debug)
{
	const struct elf_file *file = debug->file;

	if (file->is_mapped)
		madvise((void *)file->bytes, file->size, MADV_DONTNEED);
}

void debug_sections_deinit(struct debug_sections *debug)
{
	array_each (section, debug->sections)
		text_free(&section->copy);
}

/* libelf is told that the section is empty, so that it reads nothing, and is then given our bytes. */
static bool substitute(Elf_Scn *handle, GElf_Shdr header, const struct debug_section *section)
{
	header.sh_size = 0;
	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	header.sh_type = section ? SHT_PROGBITS : SHT_NOBITS;
	if (!gelf_update_shdr(handle, &header))
		return false;
	/* Which of the two libdw asks for depends on its version. */
	Elf_Data *views[] = { elf_rawdata(handle, NULL), elf_getdata(handle, NULL) };

	array_each (view, views) {
		if (!*view)
			return false;
		(*view)->d_buf = section ? (void *)section->bytes : NULL;
		(*view)->d_size = section ? section->size : 0;
	}
	return true;
}

static bool substitute_all(const struct debug_sections *debug, Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *handle = NULL; (handle = elf_nextscn(elf, handle));) {
		const struct debug_section *ours = NULL;

		array_each (section, debug->sections)
			if (section->bytes && section->section.index == elf_ndxscn(handle))
				ours = section;
		if (!gelf_getshdr(handle, &header) ||
		    (elf_ndxscn(handle) != debug->file->section_names && !substitute(handle, header, ours)))
			return false;
	}
	return true;
}

bool dwarf_handle_open(const struct debug_sections *debug, struct dwarf_handle *handle)
{
	*handle = (struct dwarf_handle){ .elf = elf_begin(debug->file->descriptor, ELF_C_READ, NULL) };
	if (!handle->elf || !substitute_all(debug, handle->elf))
		return fail("%s", elf_errmsg(-1));
	handle->dwarf = dwarf_begin_elf(handle->elf, DWARF_C_READ, NULL);
	return handle->dwarf || fail("%s", dwarf_errmsg(-1));
}

void dwarf_handle_close(struct dwarf_handle *handle)
{
	dwarf_end(handle->dwarf);
	elf_end(handle->elf);
	*handle = (struct dwarf_handle){ 0 };
}
