/* Finds a file's unwind tables. */
#include "build-db/elf/code.h"
#include "build-db/elf/inflate.h"
#include "build-db/elf/relocate.h"
#include "build-db/unwind/cfi.h"
#include "build-db/unwind/exidx.h"
#include "build-db/unwind/orc.h"
#include "build-db/unwind/orc_registers.h"

/* In a lazy x86 stub, the jump through the GOT and the push of the slot's number end here. */
#define X86_STUB_PUSH_END 11

static void read_table(struct source *source, const char *name, const struct cfi_section *table)
{
	if (read_cfi(table, &source->object->unwind))
		return;
	error_prefix("some unwind rules are missing: %s", name);
	fall_short(source, error_message());
}

/* Leaves the copy empty if the file's own bytes will do. */
static bool prepare_section(const struct source *source, const struct elf_section *section, text *copy)
{
	if (is_compressed(section)) {
		if (!inflate_section(source->file, section, copy))
			return false;
	} else if (is_relocatable(source)) {
		put_bytes(copy, elf_section_bytes(source->file, section), section->header.sh_size);
	}
	return !is_relocatable(source) || relocate_section(source, section, copy);
}

static void read_section(struct source *source, const struct elf_section *section, struct cfi_section table)
{
	const uint8_t *bytes = elf_section_bytes(source->file, section);
	bool is_big_endian = elf_is_big_endian(source->file);
	auto_text text copy = { 0 };

	if (!bytes)
		return;
	if (!prepare_section(source, section, &copy)) {
		error_prefix("some unwind rules are missing: %s", section->name);
		fall_short(source, error_message());
		return;
	}
	table.bytes = copy.items ? cursor_over(copy.items, copy.count, is_big_endian)
				 : cursor_over(bytes, section->header.sh_size, is_big_endian);
	table.address = is_relocatable(source) ? 0 : section->header.sh_addr;
	read_table(source, section->name, &table);
}

/* The file's bytes from an address to the end of its segment. */
static struct cursor bytes_from(const struct source *source, uint64_t address)
{
	vector_each (segment, &source->object->segments) {
		const uint8_t *bytes = elf_bytes(source->file, segment->file_offset, segment->file_size);

		if (bytes && address - segment->address < segment->file_size)
			return cursor_at(cursor_over(bytes, segment->file_size, elf_is_big_endian(source->file)),
					 address - segment->address);
	}
	return (struct cursor){ 0 };
}

/* Without section headers, PT_GNU_EH_FRAME leads to the entries, and one of length 0 ends them. */
static void read_through_segment(struct source *source, struct cfi_section table)
{
	GElf_Phdr header;

	for (int i = 0; i < source->file->header.e_phnum && gelf_getphdr(source->file->elf, i, &header); i++) {
		if (header.p_type != PT_GNU_EH_FRAME)
			continue;
		struct cursor cursor = table.bytes = bytes_from(source, table.address = header.p_vaddr);
		unsigned version = cursor_byte(&cursor);
		unsigned encoding = cursor_byte(&cursor);

		cursor_bytes(&cursor, 2);
		table.address = read_encoded_address(&table, &cursor, encoding);
		if (version != 1 || cursor.has_overrun)
			return;
		cursor = table.bytes = bytes_from(source, table.address);
		for (uint64_t length; (length = cursor_unsigned(&cursor, 4)) && cursor_bytes(&cursor, length);)
			table.bytes.end = cursor.next;
		read_table(source, "PT_GNU_EH_FRAME", &table);
		return;
	}
}

/* GNU ld describes its stubs on x86 only, and lld nowhere. */
static void describe_stubs(struct object *object, const struct architecture *architecture)
{
	bool is_x86 = architecture->link_register == REGISTER_NONE;
	struct unwind_rule rule;

	rule_at_entry(architecture, &rule);
	vector_each (symbol, &object->symbols) {
		if (symbol->origin != ORIGIN_PLT)
			continue;
		bool pushes = is_x86 && equal(object_section(object, symbol->section)->name, ".plt");
		uint64_t end = symbol->key + symbol->size;
		uint64_t pushed = pushes ? min_u64(symbol->key + X86_STUB_PUSH_END, end) : end;
		struct unwind_rule deeper = rule;

		unwind_rules_cover(&object->unwind, symbol->key, pushed,
				   unwind_rules_intern(&object->unwind, &rule, FROM_PLT));
		deeper.clauses[0].offset += (int32_t)architecture->address_size;
		if (pushed < end)
			unwind_rules_cover(&object->unwind, pushed, end,
					   unwind_rules_intern(&object->unwind, &deeper, FROM_PLT));
	}
}

void read_unwind_rules(struct source *source)
{
	struct object *object = source->object;
	interval_list code = { 0 };
	interval_list functions = { 0 };
	struct cfi_section eh_frame = { .origin = FROM_EH_FRAME,
					.architecture = source->arch->architecture,
					.code = &code };
	struct cfi_section debug_frame = eh_frame;
	struct elf_section section;

	if (!source->arch->architecture)
		return;
	vector_each (loaded, &object->sections)
		if (loaded->flags & SECTION_EXECUTABLE)
			vector_push(&code, (struct interval){ loaded->key, section_end(loaded), 1 });
	flatten_intervals(&code);
	eh_frame.functions = &functions;
	if (!source->file->section_count)
		read_through_segment(source, eh_frame);
	if (elf_section_named(source->file, ".eh_frame", &section))
		read_section(source, &section, eh_frame);
	debug_frame.origin = FROM_DEBUG_FRAME;
	if (elf_section_named(source->file, ".debug_frame", &section) ||
	    elf_section_named(source->file, ".zdebug_frame", &section))
		read_section(source, &section, debug_frame);
	/* ORC wins where it has a rule, but it leaves out a few functions, and __crash_kexec() is one. */
	read_orc(source, &object->unwind);
	if (!source->request->is_lean)
		add_registers_to_orc(&object->unwind);
	read_exidx_sections(source);
	describe_stubs(object, source->arch->architecture);
	flatten_intervals(&object->unwind.ranges);
	flatten_intervals(&functions);
	read_function_facts(source, &functions);
	vector_free(&functions);
	vector_free(&code);
}
